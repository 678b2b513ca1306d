"""The full number by which a reader cites each clause, such as 2.1(a), whether it is automatic or typed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

# Words that all name a clause, and may stand for one another: a contract cites its "Article 2" as "Section 2".
CLAUSE_WORDS = """section subsection sub-section clause subclause sub-clause article paragraph subparagraph
sub-paragraph para sec art § abschnitt ziffer ziff artikel klausel paragraphe artículo artigo articolo cláusula clausola
sección seção apartado"""
# Words that each have a series of their own.
SERIES_WORDS = (
    "schedule exhibit annex appendix attachment addendum part chapter table figure anlage anhang annexe anexo"
)
NUMBER = r"(?:\d{1,3}[A-Z]?|[IVXL]{1,7}|[A-Z])(?:[.-](?:\d{1,3}[A-Z]?|[a-z](?![a-z])))*(?![^\W_])"
SUBDIVISION = r"\((?:\d{1,2}|[a-z]{1,2}|[A-Z]{1,2}|[ivxl]{3,6})\)"
EAST_ASIAN_NUMBER = r"[第제]\s?(?P<east_asian>[\d一二三四五六七八九十百零〇]+(?:\.\d+)*)\s?[条條조]"

_WORDS = "|".join(map(re.escape, f"{CLAUSE_WORDS} {SERIES_WORDS}".split()))
_NAMED = re.compile(rf"\s*(?P<word>(?i:{_WORDS}))\.?\s*(?P<number>{NUMBER})|\s*{EAST_ASIAN_NUMBER}")
# After its number a heading has a stop, a tab or a capital, where a sentence goes on in small letters.
_HEADING_GOES_ON = re.compile(r"\s*(?:$|[.:\t\n–—-])|\s+[^\sa-z(\d]|\s*[^\x00-\u2fff]")
_TYPED = re.compile(
    rf"\s*(?P<label>\d{{1,3}}(?:\.\d{{1,3}})+\.?|(?:\d{{1,3}}|[IVX]{{1,5}}|[ivx]{{1,5}}|[A-Za-z])[.)]|\d{{1,3}}(?=\t)|{SUBDIVISION})"
    rf"(?P<more>(?:\s?{SUBDIVISION})*)\s+(?=\S)"
)
# A first subdivision that runs on from its clause's heading, as in "2.7 Scope. (a) The Agent".
_RUNS_IN = re.compile(r"\W*[A-Z][^.():]{0,120}[.:]\s*(\((?:a|i|1|A)\))\s")

Number = tuple[str, ...]


class NumberedLine(NamedTuple):
    """A paragraph's text, with its automatic number if it has one."""

    story: str
    paragraph: int
    text: str
    label: str | None = None
    """Its automatic number."""
    depth: int = 0
    """Its level in its list, from 0."""


@dataclass(frozen=True)
class Clause:
    """A numbered paragraph, with the full number by which it is cited."""

    series: str
    """Empty for clauses, and otherwise a word such as `schedule`."""
    number: Number
    shown: str
    """The number as it would be cited."""
    run: int
    """Goes up each time that the clauses start again from the beginning, as they do in a schedule."""
    body: str
    """The text after any typed number."""

    @property
    def name(self) -> str:
        """Such as `5.2(a)` or `Schedule 2`."""
        return f"{self.series.title()} {self.shown}".strip()


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Number:
    """Split a number into its parts. `1.01` equals `1.1`, and a Chinese numeral becomes its value."""
    parts = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text))
    return tuple(str(int(part)) if part.isdecimal() else _parse_numeral(part) for part in parts)


def _parse_numeral(part: str) -> str:
    if part.isascii() or not part.isnumeric():
        return part
    total = digit = 0
    for value in (int(unicodedata.numeric(sign)) for sign in part):
        total, digit = (total + (digit or 1) * value, 0) if value >= 10 else (total, digit * 10 + value)
    return str(total + digit)


def series_of(word: str | None) -> str:
    word = (word or "").lower()
    return next((each for each in SERIES_WORDS.split() if word in (each, f"{each}s", f"{each}es")), "")


def _label_pattern(label: str, open_levels: Sequence[tuple[str, str]]) -> str:
    """A pattern that the labels of one level share. `(i)` is a letter after `(h)`, and otherwise a Roman numeral."""
    sign = re.sub(r"\W", "", label)
    after_letter = len(sign) == 1 and label.replace(sign, chr(ord(sign) - 1)) in [shown for _, shown in open_levels]
    if sign.isdecimal():
        return label.replace(sign, "1")
    kind = "i" if re.fullmatch("(?i)[ivx]+", sign) and not after_letter else "a"
    return label.replace(sign, kind.upper() if sign.isupper() else kind)


class _ClauseReader:
    def __init__(self, lines: Sequence[NumberedLine]) -> None:
        self._lines, self._position = lines, 0
        self._series, self._head = "", ""
        self._levels: list[tuple[str, str]] = []
        """The shape and the label of each subdivision that is open under the head."""
        self._seen: set[Number] = set()
        self._run = 0

    def read(self, position: int) -> Clause | None:
        self._position = position
        clause = self._read_number(self._lines[position])
        if clause and clause.series not in ("table", "figure") and (first := _RUNS_IN.match(clause.body)):
            shape = _label_pattern(first[1], self._levels)
            self._levels += [] if any(shape == each for each, _ in self._levels) else [(shape, first[1])]
        return clause

    def _read_number(self, line: NumberedLine) -> Clause | None:
        named = _NAMED.match(line.label or line.text)
        if named and (line.label or _HEADING_GOES_ON.match(line.text, named.end())):
            body = line.text if line.label else line.text[named.end() :]
            series, head = series_of(named["word"]), named["number"] or named["east_asian"]
            if series in ("table", "figure"):
                return Clause(series, parse_number(head), head, self._run, body)
            self._begin(series, head)
            return self._clause(body)
        typed = None if line.label else _TYPED.match(line.text)
        if not parse_number(label := (typed["label"] if typed else line.label or "").strip()):
            return None
        if len(parse_number(label)) > 1 or self._is_top_level(line, label):
            self._begin("", label.rstrip("."))
        else:
            self._descend(label)
        for more in re.findall(SUBDIVISION, typed["more"]) if typed else ():
            self._descend(more)
        return self._clause(line.text[typed.end() :] if typed else line.text)

    def _next_number(self) -> Number:
        """The label of the next numbered paragraph, which settles what an ambiguous one is."""
        for position in range(self._position + 1, len(self._lines)):
            line = self._lines[position]
            if line.label:
                return parse_number(line.label)
            if typed := _TYPED.match(line.text):
                return parse_number(typed["label"])
        return ()

    def _is_top_level(self, line: NumberedLine, label: str) -> bool:
        """A "3." deep in its list is a clause of its own if "3.1" comes next."""
        if not re.fullmatch(r"[\dA-Z]+\.?", label):
            return False
        return line.depth == 0 or self._next_number() == (*parse_number(label), "1")

    def _begin(self, series: str, head: str) -> None:
        number = parse_number(head)
        if not series and number in self._seen and number[-1] in ("1", "I"):
            self._run, self._seen = self._run + 1, set()
        self._seen |= set() if series else {number}
        self._series, self._head, self._levels = series, head, []

    def _descend(self, label: str) -> None:
        # Even after (h), an (i) is a Roman numeral if (ii) comes next.
        is_roman = parse_number(label) == ("i",) and self._next_number() == ("ii",)
        shape, shapes = _label_pattern(label, () if is_roman else self._levels), [shape for shape, _ in self._levels]
        self._levels[shapes.index(shape) if shape in shapes else len(shapes) :] = [(shape, label)]

    def _clause(self, body: str) -> Clause:
        shown = self._head + "".join(f"({''.join(parse_number(label))})" for _, label in self._levels)
        return Clause(self._series, parse_number(shown), shown, self._run, body)


def has_typed_number(text: str) -> bool:
    return bool(_NAMED.match(text) or _TYPED.match(text))


def typed_number_length(text: str) -> int:
    """How many characters a paragraph's typed number takes, with the space after it."""
    typed = _TYPED.match(text)
    return typed.end() if typed else 0


def clauses_of(lines: Sequence[NumberedLine]) -> dict[int, Clause]:
    """The numbered paragraphs of the body, by their position among the lines."""
    reader = _ClauseReader(lines)
    read = ((position, reader.read(position)) for position, line in enumerate(lines) if line.story == "body")
    return {position: clause for position, clause in read if clause}


def full_numbers(lines: Sequence[NumberedLine]) -> dict[int, str]:
    """Each clause's full number by its paragraph's index. An automatic number that is whole stays as Word shows it."""
    numbers = {}
    for position, clause in clauses_of(lines).items():
        line = lines[position]
        if line.label and (clause.series or parse_number(line.label)[-len(clause.number) :] == clause.number):
            numbers[line.paragraph] = line.label
        elif clause.series not in ("table", "figure"):
            numbers[line.paragraph] = clause.name
    return numbers
