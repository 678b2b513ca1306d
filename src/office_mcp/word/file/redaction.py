"""Taking a text out of a package for good."""

import itertools

from office_mcp.errors import Code, OfficeError
from office_mcp.model.app import on_file
from office_mcp.ooxml.cleaning import iter_links
from office_mcp.ooxml.orphans import unused_links
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.redaction import IN_NAMES, Finder, Redactor
from office_mcp.word.analysis.patterns import RegexPattern
from office_mcp.word.analysis.search import pattern_for
from office_mcp.word.package.runs import isolate_node, new_run
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import R, detach, parent_of, w
from office_mcp.word.primitives.redaction import Redact, RedactionMatches, RedactionState, RedactionTerms

# The ways in which addresses, file names and bookmarks spell the space in a name.
_JOINERS = (" ", "%20", "_", "-", "+", ".", "")


def _finder(terms: RedactionTerms) -> Finder:
    """Matches that overlap count as one. What an earlier redaction put in is not searched."""
    texts = [terms.find] if isinstance(terms.find, str) else terms.find
    if not terms.regex:
        texts = list(
            dict.fromkeys(
                joiner.join(text.split(" ")) if " " in text.strip() else text for text in texts for joiner in _JOINERS
            )
        )
    patterns = [
        RegexPattern(text, match_case=terms.match_case, whole_word=terms.whole_word)
        if terms.regex
        else pattern_for(text, terms.match_case, terms.whole_word)
        for text in texts
    ]
    if terms.replace != Redact.model_fields["replace"].default and any(each.search(terms.replace) for each in patterns):
        raise OfficeError(Code.INVALID_ARGUMENT, "`replace` contains what is to be redacted.", fix="Choose another.")
    known: dict[str, list[tuple[int, int]]] = {}

    def find(text: str) -> list[tuple[int, int]]:
        if text not in known:
            masked, spans = text.replace(IN_NAMES, "\ufffc" * len(IN_NAMES)), list[tuple[int, int]]()
            for start, end in sorted(found.span() for pattern in patterns for found in pattern.finditer(masked)):
                if spans and start < spans[-1][1]:
                    spans[-1] = spans[-1][0], max(end, spans[-1][1])
                elif masked[start:end].strip("\ufffc[]"):
                    spans.append((start, end))
            known[text] = spans
        return known[text]

    return find


def _remove_object(package: Package, part: str, replacement: str) -> None:
    """Remove a part, with the object that shows it and that object's picture."""
    for source, link in [each for each in iter_links(package) if each[1].target == part]:
        if source and source not in package:
            continue
        users = package.xml(source).xpath("//*[@* = $id]", id=link.id) if source.endswith(".xml") else []
        if users and not str(package.xml(source).tag).startswith(w("")):
            _remove_object(package, source, replacement)
            continue
        for user in users:
            package.edit(source)
            chain = itertools.pairwise([user, *user.iterancestors()])
            node = next((each for each, parent in chain if parent.tag == R), None)
            if node is None:
                detach(user)
            elif parent_of(node).getparent() is not None:
                run = isolate_node(node)
                parent_of(run).replace(run, new_run(replacement))
        package.unrelate(source, link.id, *unused_links(package, source))
    package.remove(part)


@on_file(RedactionMatches)
def _read_matches(file: WordFile, probe: RedactionMatches) -> RedactionState:
    return RedactionState(found=Redactor(file.package.copy(), _finder(probe), probe.replace).run())


@on_file(Redact)
def _redact(file: WordFile, edit: Redact) -> None:
    for part in Redactor(file.package, _finder(edit), edit.replace).run().objects:
        _remove_object(file.package, part, edit.replace)
    file.clear_caches()
