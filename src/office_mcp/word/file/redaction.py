"""Taking a text out of a package for good."""

import itertools
import re
from collections.abc import Iterator, Sequence

from office_mcp.common.matching import TextPattern
from office_mcp.errors import Code, OfficeError
from office_mcp.model.app import on_file
from office_mcp.ooxml.cleaning import iter_links
from office_mcp.ooxml.orphans import unused_links
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.redaction import STAND_IN, Redactor
from office_mcp.word.analysis.patterns import RegexPattern
from office_mcp.word.analysis.search import pattern_for
from office_mcp.word.package.runs import isolate_node, new_run
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import R, detach, parent_of, w
from office_mcp.word.primitives.redaction import Redact, RedactionMatches, RedactionState, RedactionTerms

# The ways in which addresses, file names and bookmarks spell the space in a name.
_JOINERS = (" ", "%20", "_", "-", "+", ".", "")
_WIDE_GAP = re.compile(r"\s\s|[\t\r\n]")


def _iter_forms(text: str, terms: RedactionTerms) -> Iterator[tuple[str, Sequence[int]]]:
    """The forms in which a text is searched, each with the offsets of its characters in the text and of its end."""
    forms = [text]
    if terms.whole_word and (parted := text.replace("_", " ").replace("%20", "   ")) != text:
        forms.append(parted)
    for form in forms:
        yield form, range(len(form) + 1)
        if _WIDE_GAP.search(form):
            yield re.sub(r"\s+", " ", form), [each.start() for each in re.finditer(r"\s+|\S|\Z", form)]


def _patterns_for(text: str, terms: RedactionTerms) -> list[TextPattern]:
    if terms.regex:
        return [RegexPattern(text, match_case=terms.match_case, whole_word=terms.whole_word)]
    spellings = [joiner.join(text.split()) for joiner in _JOINERS] if len(text.split()) > 1 else [text]
    return [pattern_for(each, terms.match_case, terms.whole_word) for each in spellings]


class _Finder:
    """Matches that overlap count as one. What an earlier redaction put in is not searched."""

    def __init__(self, terms: RedactionTerms) -> None:
        texts = [terms.find] if isinstance(terms.find, str) else terms.find
        self._terms = terms
        self._patterns = [(at, each) for at, text in enumerate(texts, 1) for each in _patterns_for(text, terms)]
        self._known: dict[str, list[tuple[int, int]]] = {}
        self.unmatched = set(range(1, len(texts) + 1))
        """The positions in `find` of the texts that have not been seen."""
        is_usual = terms.replace == Redact.model_fields["replace"].default
        if not is_usual and any(pattern.search(terms.replace) for _, pattern in self._patterns):
            message = "`replace` contains what is to be redacted."
            raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Choose another.")

    def _iter_spans(self, text: str) -> Iterator[tuple[int, int]]:
        for form, offsets in _iter_forms(text, self._terms):
            for position, pattern in self._patterns:
                for found in pattern.finditer(form):
                    if found[0].strip("\ufffc[]"):
                        self.unmatched.discard(position)
                        yield offsets[found.start()], offsets[found.end()]

    def __call__(self, text: str) -> list[tuple[int, int]]:
        if text not in self._known:
            spans: list[tuple[int, int]] = []
            for start, end in sorted(self._iter_spans(STAND_IN.sub(lambda found: "\ufffc" * len(found[0]), text))):
                if spans and start < spans[-1][1]:
                    spans[-1] = spans[-1][0], max(end, spans[-1][1])
                else:
                    spans.append((start, end))
            self._known[text] = spans
        return self._known[text]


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
    found = Redactor(file.package.copy(), finder := _Finder(probe), probe.replace).run()
    return RedactionState(found=found, unmatched=sorted(finder.unmatched))


@on_file(Redact)
def _redact(file: WordFile, edit: Redact) -> None:
    for part in Redactor(file.package, _Finder(edit), edit.replace).run().objects:
        _remove_object(file.package, part, edit.replace)
    file.clear_caches()
