"""Capitalised terms that are used without a definition. English only."""

import re
from collections import defaultdict
from collections.abc import Sequence

from office_mcp.word.analysis.audit.findings import Finding, doubt_all
from office_mcp.word.analysis.audit.terms import MEANS, QUOTED_TERM, DefinedTerms, term_key
from office_mcp.word.analysis.audit.titles import may_be_heading
from office_mcp.word.package.clauses import CLAUSE_WORDS, SERIES_WORDS
from office_mcp.word.package.stories import BODY
from office_mcp.word.package.typed_references import ClauseIndex

_EXPLAINED = re.compile(rf"(?:\(s\))?,? (?:(?:\(?which )?{MEANS}|\(as defined)")
_DEFINED_ELSEWHERE = re.compile(
    r"capitali[sz]ed (?:terms?|words?)[^.]{0,200}\b(?:meanings?|defined in)|\bincorporat\w+[^.]{0,80}\bStandard Terms",
    re.I,
)
_PHRASE = re.compile(r"(?<![\w-])(?!(?:The|Any|An?|All|Such|Each|No) )[A-Z][\w-]*(?:[ \u00a0][A-Z][\w-]*)*")
_DETERMINER = re.compile(r"\b(?:[Tt]he|[Aa]ny|[Aa]n?|(?<!of )All|all|[Ss]uch|[Ee]ach|[Nn]o|its|their)\s$")
_AFTER_A_PLACE = (
    r"\s(?:corporation|company|limited|public|laws?|courts?|state|statut\w+|residents?|[Ii]nter-?bank|time)\b"
)
_NAME_GOES_ON = re.compile(
    rf"\s(?:(?:of|for|on|in|by|&)\s(?:the\s)?[A-Z]|\(?\d)|,\s(?:Inc|LLC|Ltd)|{_AFTER_A_PLACE}"
    r"|['’]s?\s[A-Z]\w+ Agreement"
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
# Nouns that end defined terms, and seldom the name of a company, a place or a product.
_TERM_NOUNS = """account affiliate amount asset bonus cap charge claim collateral compensation cost credit data date day
deliverable document documentation equipment event expense fee good guarantee information interest item level liability
licence license loan loss material milestone note notice obligation payment period person personnel premise price
product property purpose rate report requirement right royalty salary service share site software specification
subsidiary tax term territory threshold unit value work year buyer borrower client company consultant contractor
customer employee employer executive investor landlord lender licensee licensor provider purchaser seller supplier
tenant"""
_STATED = re.compile(
    r"(?: (?:of|for) [\w ]{1,50})?\s(?:is|are|(?:shall|will) (?:\w+ly )?be)\s"
    r"(?:the\b|an?\b|equal\b|[\d$€£\[_]|[A-Z]\w+ \d)"
    r"| of [$€£]|\s?[”\":]|[\w ]{0,25}\((?:as )?(?:defined|determined|described|set)\b"
)
_AMENDMENT = re.compile(
    r"\b(?:is|are|shall be) (?:hereby )?(?:further )?(?:amended|modified) (?:to|by|as follows|and restated)\b"
    r"(?! (?:a |an )?(?:writ|mutual|agreement|instrument|the (?:minimum )?extent))"
)
_FEWEST_DEFINITIONS = 2
_FEWEST_FOR_A_GLOSSARY = 15
_FEWEST_USES = 2
_LONGEST_TERM = 8
_FEW = 2
_SHARE_UNDEFINED = 0.2


def _introduced(index: ClauseIndex, terms: DefinedTerms) -> set[tuple[str, ...]]:
    """The terms, with all else that may introduce one: a quotation, a heading, a label in a table of key terms."""
    known = terms.term_keys()
    for position, line in enumerate(index.lines):
        known.update(term_key(each["term"].removeprefix("The ")) for each in QUOTED_TERM.finditer(line.text))
        explained = (each[0] for each in _PHRASE.finditer(line.text) if _EXPLAINED.match(line.text, each.end()))
        known.update(map(term_key, explained))
        if label := _LABEL.match(index.body_of(position)):
            is_heading = not _SENTENCE_WORD.search(label[1])
            known.update(map(term_key, (label[1], *(_PHRASE.findall(label[1]) if is_heading else ()))))
    return known


def _is_made_of(key: Sequence[str], known: set[tuple[str, ...]]) -> bool:
    """Whether a phrase is one known term or several in a row, as "Customer Affiliates" is."""
    ends = {0}
    for end in range(1, len(key) + 1):
        if any(start in ends and tuple(key[start:end]) in known for start in range(max(end - _LONGEST_TERM, 0), end)):
            ends.add(end)
    return len(key) in ends


def _doubt_about_document(index: ClauseIndex, terms: DefinedTerms, defined: int, undefined: int) -> str | None:
    """A capital letter marks a defined term only where most capitalised phrases have a definition."""
    if len(terms) < _FEWEST_DEFINITIONS:
        return "The document defines too few terms for a capital letter to mark one."
    is_short_or_uneven = len(terms) < _FEWEST_FOR_A_GLOSSARY or undefined > _FEW
    if is_short_or_uneven and any(_DEFINED_ELSEWHERE.search(line.text) for line in index.lines):
        return "The document says that it takes definitions from another."
    if any(_AMENDMENT.search(line.text) for line in index.lines):
        return "The document amends another, which may define its terms."
    if undefined > max(_FEW, _SHARE_UNDEFINED * (defined + undefined)):
        return "The document capitalises many phrases that it does not define."
    return None


def _doubt_about_phrase(key: tuple[str, ...], phrases: list[re.Match[str]], nouns: set[str]) -> str | None:
    if key[-1] not in nouns:
        return "It may be a name: it does not end in a noun that defined terms end in."
    if any(_STATED.match(each.string, each.end()) for each in phrases):
        return "A sentence may say what it is, without the form of a definition."
    return None


def find_undefined_terms(index: ClauseIndex, terms: DefinedTerms) -> list[Finding]:
    """Capitalised phrases that follow a word such as "the" more than once, and that nothing introduces."""
    known, names = _introduced(index, terms), set(term_key(_NAME_WORDS))
    known |= {key[:size] for key in terms.term_keys() for size in range(1, len(key))}
    nouns = {*term_key(_TERM_NOUNS), *(key[-1] for key in terms.term_keys() if len(key) > 1)}
    uses = defaultdict(list)
    # In a heading every word has a capital, and a note may speak of other documents.
    for line in (each for each in index.lines if each.story == BODY and not may_be_heading(each.text)):
        for phrase in _PHRASE.finditer(line.text):
            is_cited = _DETERMINER.search(line.text, max(phrase.start() - 7, 0), phrase.start())
            is_name = phrase[0].split()[0].isupper() or _NAME_GOES_ON.match(line.text, phrase.end())
            if is_cited and not is_name:
                uses[term_key(phrase[0])].append((line, phrase))
    repeated = {key: each for key, each in uses.items() if len(each) >= _FEWEST_USES and names.isdisjoint(key)}
    found = []
    for key, places in repeated.items():
        if not _is_made_of(key, known):
            line, phrase = places[0]
            doubt = _doubt_about_phrase(key, [each for _, each in places], nouns)
            found.append(
                Finding("term_undefined", line, *phrase.span(), {"term": phrase[0], "uses": len(places)}, doubt)
            )
    likely = sum(each.doubt is None for each in found)
    return doubt_all(found, _doubt_about_document(index, terms, len(repeated) - len(found), likely))
