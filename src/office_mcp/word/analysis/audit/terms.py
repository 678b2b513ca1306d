"""Defined terms that are never used, are defined twice, or are used without a definition. English only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from office_mcp.word.analysis.audit.findings import Finding
from office_mcp.word.analysis.audit.titles import parse_title
from office_mcp.word.package.clauses import CLAUSE_WORDS, SERIES_WORDS, NumberedLine, series_of
from office_mcp.word.package.stories import BODY, describe_location
from office_mcp.word.package.typed_references import ClauseIndex

_QUOTED = re.compile(r"(?<!\w)[“\"‘](?P<term>[A-Z][^“”\"‘\n]{0,60}?)[.,]?[”\"’](?!\w)")
_MEANS = r"(?:shall |will )?(?:means?|(?:has|have) the (?:same )?meanings?|refers? to|is defined as)\b"
_VERB_AFTER = re.compile(rf"(?:\s(?:or|and)\s[“\"‘][^”\"’]{{1,60}}[”\"’])?[:,]?\s+{_MEANS}")
_UNQUOTED = re.compile(rf"\s*(?P<term>[A-Z][\w-]*(?: (?:of |and )?[A-Z][\w-]*){{0,5}}):?\s+{_MEANS}")
_BRACKET_BEFORE = re.compile(r"(?:\(|\([^()]*\b(?:the|an?|this|each|collectively|together|hereinafter|as),?\s)$", re.I)
_EXAMPLE_BEFORE = re.compile(r"\b(?:e\.g\.|for example|such as),? (?:an? |the )?$")
_EXPLAINED = re.compile(rf"(?:\(s\))?,? (?:(?:\(?which )?{_MEANS}|\(as defined)")
_BRACKET_AFTER = re.compile(r"\)|,? and\b|;")
_POINTS_ELSEWHERE = re.compile(r"[^.]{0,30}\b(?:meanings?|as defined|defined in)\b")
_LOCAL = re.compile(r"(?:purposes? of|used in|in) this (?:section|clause|paragraph|article|definition)", re.I)
_DEFINED_ELSEWHERE = re.compile(
    r"capitali[sz]ed (?:terms?|words?)[^.]{0,200}\b(?:meanings?|defined in)|\bincorporat\w+[^.]{0,80}\bStandard Terms",
    re.I,
)
_PHRASE = re.compile(r"(?<![\w-])(?!(?:The|Any|An?|All|Such|Each|No) )[A-Z][\w-]*(?:[ \u00a0][A-Z][\w-]*)*")
_DETERMINER = re.compile(r"\b(?:[Tt]he|[Aa]ny|[Aa]n?|[Aa]ll|[Ss]uch|[Ee]ach|[Nn]o|its|their)\s$")
_AFTER_A_PLACE = (
    r"\s(?:corporation|company|limited|public|laws?|courts?|state|statut\w+|residents?|[Ii]nter-?bank|time)\b"
)
_NAME_GOES_ON = re.compile(
    rf"\s(?:(?:of|for|on|in|by|&)\s(?:the\s)?[A-Z]|\(?\d)|,\s(?:Inc|LLC|Ltd)|{_AFTER_A_PLACE}"
    r"|\sand\s(?:Restated|(?:[A-Z]\w+\s){0,4}(?:Act|Code|Commission)\b)"
)
_LABEL = re.compile(r"\s*([^.:\t\n]{1,100})(?:[.:\t\n]|$)")
_SENTENCE_WORD = re.compile(r"(?<![\w-])(?!(?:a|an|and|for|in|of|on|or|the|to)\b)[a-z]")
# Words that mark the name of a law, a body, a place or an office, which needs no definition.
_NAME_WORDS = f"""act code law regulation rule directive convention statute constitution court commission committee
appendices department
office bureau agency authority association board council government state united union kingdom european federal
national international internal interbank inter internet inc llc ltd
limited corporation university president secretary officer director
treasurer chair district county based english january february march april may june july august september october
november december monday tuesday wednesday thursday friday saturday sunday agreement party {CLAUSE_WORDS}
{SERIES_WORDS}"""
_FEWEST_DEFINITIONS = 3
_FEWEST_FOR_A_GLOSSARY = 15
_FEWEST_USES = 2
_LONGEST_TERM = 8


@dataclass(frozen=True)
class _Definition:
    line: NumberedLine
    start: int
    end: int
    part: int
    """Goes up with each schedule, which may define a term anew."""

    @property
    def term(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def has_synonym(self) -> bool:
        """Whether it is one of two names, as in `"European Economic Area" or "EEA" means`. One of them is enough."""
        return " or " in (self.line.text[self.end + 1 : self.end + 5], self.line.text[: self.start - 1][-4:])

    @property
    def is_general(self) -> bool:
        """False if it only points to another definition, or holds only in its own clause."""
        text = self.line.text
        return not _POINTS_ELSEWHERE.match(text, self.end) and not _LOCAL.search(text, 0, self.end + 60)


def _singular(word: str) -> str:
    return re.sub(r"(?<=ss)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"ies$", "y", word))


def _key(text: str) -> tuple[str, ...]:
    """The same for a term's singular, plural and possessive, in any case."""
    return tuple(map(_singular, re.findall(r"[^\W_]+", re.sub(r"\(s\)|['’]s\b", "", text.lower()))))


def _defines(quoted: re.Match[str], body_start: int) -> bool:
    text, start, end = quoted.string, quoted.start(), quoted.end()
    if _VERB_AFTER.match(text, end):
        return True
    if not text[body_start:start].strip():
        return re.match(r":|\s(?:is|are|includes?)\b", text[end:]) is not None
    if _EXAMPLE_BEFORE.search(text, max(start - 20, 0), start):
        return False
    return bool(_BRACKET_BEFORE.search(text, max(start - 200, 0), start) and _BRACKET_AFTER.match(text, end))


def _iter_definitions(index: ClauseIndex) -> Iterator[_Definition]:
    part = 0
    for position, line in enumerate(index.lines):
        clause = index.clauses.get(position)
        title = parse_title(line.text)
        series = clause.series if clause else series_of(title[0] if title else "")
        if series not in ("", "table", "figure"):
            part += 1
        body_start = len(line.text) - len(index.body_of(position))
        found = [each for each in _QUOTED.finditer(line.text) if _defines(each, body_start)]
        if (unquoted := _UNQUOTED.match(line.text, body_start)) and unquoted["term"] not in ("This", "That", "It"):
            found.append(unquoted)
        yield from (_Definition(line, *each.span("term"), part) for each in found)


class DefinedTerms:
    """A document's definitions, and the checks on them."""

    def __init__(self, index: ClauseIndex) -> None:
        self._index = index
        self._definitions: dict[tuple[str, ...], list[_Definition]] = defaultdict(list)
        for definition in _iter_definitions(index):
            self._definitions[_key(definition.term)].append(definition)

    def __len__(self) -> int:
        return len(self._definitions)

    def why_undefined_is_unchecked(self) -> str | None:
        if len(self) < _FEWEST_DEFINITIONS:
            return "The document defines too few terms for a capital letter to mark one."
        if len(self) < _FEWEST_FOR_A_GLOSSARY and any(
            _DEFINED_ELSEWHERE.search(line.text) for line in self._index.lines
        ):
            return "The document says that it takes definitions from another."
        return None

    def find_unused(self) -> Iterator[Finding]:
        lengths = defaultdict(set)
        for key in self._definitions:
            lengths[key[0]].add(len(key))
        uses = Counter[tuple[str, ...]]()
        for words in (_key(line.text) for line in self._index.lines) if lengths else ():
            uses.update(words[at : at + size] for at, word in enumerate(words) for size in lengths.get(word, ()))
        for key, definitions in self._definitions.items():
            first = definitions[0]
            if uses[key] <= len(definitions) and not first.has_synonym:
                yield Finding("term_unused", first.line, first.start, first.end, {"term": first.term})

    def find_defined_twice(self) -> Iterator[Finding]:
        for definitions in self._definitions.values():
            firsts: dict[tuple[int, str], _Definition] = {}
            for each in (each for each in definitions if each.is_general and each.line.story == BODY):
                # "Party" and "Parties" are often defined apart.
                first = firsts.setdefault((each.part, each.term), each)
                if first.line is not each.line:
                    facts = {"term": each.term, "first": describe_location(first.line.story, first.line.paragraph)}
                    yield Finding("term_defined_twice", each.line, each.start, each.end, facts)

    def _introduced(self) -> set[tuple[str, ...]]:
        """The terms, with all else that may introduce one: a quotation, a heading, a label in a table of key terms."""
        known = set(self._definitions)
        for position, line in enumerate(self._index.lines):
            known.update(_key(each["term"].removeprefix("The ")) for each in _QUOTED.finditer(line.text))
            explained = (each[0] for each in _PHRASE.finditer(line.text) if _EXPLAINED.match(line.text, each.end()))
            known.update(map(_key, explained))
            if label := _LABEL.match(self._index.body_of(position)):
                is_heading = not _SENTENCE_WORD.search(label[1])
                known.update(map(_key, (label[1], *(_PHRASE.findall(label[1]) if is_heading else ()))))
        return known

    def find_undefined(self) -> Iterator[Finding]:
        """Capitalised phrases that follow a word such as "the" more than once, and that nothing introduces."""
        known, names = self._introduced(), set(_key(_NAME_WORDS))
        known |= {key[:size] for key in self._definitions for size in range(1, len(key))}
        uses = defaultdict(list)
        for line in self._index.lines:
            for phrase in _PHRASE.finditer(line.text):
                is_cited = _DETERMINER.search(line.text, max(phrase.start() - 7, 0), phrase.start())
                is_name = phrase[0].split()[0].isupper() or _NAME_GOES_ON.match(line.text, phrase.end())
                if is_cited and not is_name:
                    uses[_key(phrase[0])].append((line, phrase))
        for key, found in uses.items():
            if len(found) >= _FEWEST_USES and names.isdisjoint(key) and not _is_made_of(key, known):
                line, phrase = found[0]
                yield Finding("term_undefined", line, *phrase.span(), {"term": phrase[0], "uses": len(found)})


def _is_made_of(key: Sequence[str], known: set[tuple[str, ...]]) -> bool:
    """Whether a phrase is one known term or several in a row, as "Customer Affiliates" is."""
    ends = {0}
    for end in range(1, len(key) + 1):
        if any(start in ends and tuple(key[start:end]) in known for start in range(max(end - _LONGEST_TERM, 0), end)):
            ends.add(end)
    return len(key) in ends
