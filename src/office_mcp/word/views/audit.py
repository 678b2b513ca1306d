"""The view that proofreads a contract."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import get_args

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.word.analysis.audit.amounts import find_amount_mismatches
from office_mcp.word.analysis.audit.findings import Finding, Kind
from office_mcp.word.analysis.audit.numbering import find_numbering_gaps
from office_mcp.word.analysis.audit.placeholders import find_placeholders
from office_mcp.word.analysis.audit.references import find_bad_references
from office_mcp.word.analysis.audit.terms import DefinedTerms
from office_mcp.word.analysis.audit.undefined_terms import find_undefined_terms
from office_mcp.word.analysis.locations import ParagraphLocator
from office_mcp.word.package.cross_references import numbered_lines
from office_mcp.word.package.shortening import quote_with_context, shorten, shorten_values
from office_mcp.word.package.typed_references import ClauseIndex
from office_mcp.word.package.word_file import WordFile


def _describe(file: WordFile, places: ParagraphLocator, finding: Finding) -> Json:
    story, index = finding.line.story, finding.line.paragraph
    text = file.text(file.paragraph(story, index))
    quotes = {
        "text": shorten(text[finding.start : finding.end].strip()),
        "context": quote_with_context(text, finding.start, finding.end),
    }
    doubt = {"doubt": finding.doubt} if finding.doubt else {}
    return {"kind": finding.kind, **places.of(story, index), **quotes, **shorten_values(finding.facts), **doubt}


def _warn_of_doubts(document: Document, findings: list[Finding]) -> None:
    for kind in get_args(Kind):
        if doubts := [each.doubt for each in findings if each.kind == kind and each.doubt]:
            reasons = " ".join(dict.fromkeys(doubts))
            message = f"Some places could not be judged. {reasons} Name `{kind}` in `kinds` to list them."
            document.report.warn("not_checked", message, check=kind, places=len(doubts))


class AuditView(View, Paging):
    """Likely faults in a contract, to proofread it before it is sent.

    They are references to clauses and schedules that are missing or stale, amounts whose words and figures disagree,
    gaps in numbering, defined terms that are unused, undefined or defined twice, and leftover placeholders. Tracked
    changes count as accepted. Terms and amounts are understood in English only. The warning `not_checked` counts the
    places that could not be judged.
    """

    view = "audit"
    example = {"limit": 50}

    kinds: list[Kind] | None = None
    """By default all. A kind that is named also lists the places that could not be judged, each with its `doubt`."""

    def render(self, document: Document) -> Json:
        file, order = document.file(WordFile), get_args(Kind)
        index = ClauseIndex(numbered_lines(file, file.numbered_paragraphs()))
        terms, wanted = DefinedTerms(index), set(self.kinds or order)
        checks: dict[tuple[Kind, ...], Callable[[], Iterable[Finding]]] = {
            ("reference_missing", "reference_stale"): lambda: find_bad_references(file, index),
            ("amount_mismatch",): lambda: find_amount_mismatches(index.lines),
            ("numbering_gap",): lambda: find_numbering_gaps(index),
            ("term_defined_twice",): terms.find_defined_twice,
            ("term_undefined",): lambda: find_undefined_terms(index, terms),
            ("term_unused",): terms.find_unused,
            ("placeholder",): lambda: find_placeholders(file, index.lines),
        }
        found = [each for kinds, check in checks.items() if wanted.intersection(kinds) for each in check()]
        if not self.kinds:
            _warn_of_doubts(document, found)
            found = [each for each in found if not each.doubt]
        findings = [each for each in found if each.kind in wanted]
        findings.sort(key=lambda each: (bool(each.doubt), order.index(each.kind)))
        places = ParagraphLocator(file)
        listed, page = self.page((_describe(file, places, each) for each in findings[self.offset :]), len(findings))
        return {
            "clauses": len(index.clauses),
            "defined_terms": len(terms),
            "counts": dict(Counter(each.kind for each in findings)),
            "findings": listed,
            "page": page,
        }
