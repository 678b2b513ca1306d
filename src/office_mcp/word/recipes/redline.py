"""Comparing with a revised document, and combining reviewers' copies, as tracked changes."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.formats import require_app
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.properties import read_properties
from office_mcp.word.analysis.locations import ParagraphLocator
from office_mcp.word.analysis.redline_trial import RedlineTrial
from office_mcp.word.package.changes import changes_in, describe_change
from office_mcp.word.package.revisions import Revision
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.redline import StoredVersion, TrackDifferences
from office_mcp.word.primitives.tracking import require_unprotected
from office_mcp.word.recipes.live_redline import plan_live_redline

_LISTED = 20
_MOST_COPIES = 20


def _read_other(document: Document, reference: str) -> bytes:
    content = document.other(reference).content()
    try:
        require_app(Package.open(content), "word")
    except OfficeError as error:
        raise OfficeError(Code.INVALID_ARGUMENT, "That is not a Word document.", quote=reference) from error
    return content


def _version(document: Document, content: bytes, author: str, keeps_names: bool) -> StoredVersion:
    revision = Revision(author=author, date=f"{document.now:%Y-%m-%dT%H:%M:%SZ}")
    return StoredVersion(content=base64.b64encode(content).decode(), revision=revision, keeps_names=keeps_names)


def _try(document: Document, versions: Sequence[StoredVersion]) -> RedlineTrial:
    return RedlineTrial(document.file(WordFile).package, [each.open() for each in versions])


def _describe(trial: RedlineTrial) -> Json:
    places = ParagraphLocator(trial.file)
    return {
        "count": len(trial.changes),
        "types": dict(Counter(each.type for each in trial.changes)),
        "tracked": [
            describe_change(each) | places.clause_of(each.story, each.paragraph) for each in trial.changes[:_LISTED]
        ],
    }


def _report_the_rest(document: Document, trial: RedlineTrial, untracked: Sequence[Json]) -> None:
    report, revised = document.report, trial.redliner.revised
    comments = sum(each.new_comments for each in revised)
    bookmarks = [name for each in revised for name in each.new_bookmarks]
    if comments or bookmarks:
        report.effect("added_untracked", comments=comments, bookmarks=bookmarks[:_LISTED])
    if untracked:
        message = "Word cannot track these differences, so accepting or rejecting every change does not settle them."
        report.warn("not_tracked", message, differences=list(untracked))
    if trial.earlier:
        message = "This document's own tracked changes stay pending. It was compared as it reads with them accepted."
        report.warn("earlier_changes_kept", message, authors=dict(Counter(each.author for each in trial.earlier)))
    if not (trial.changes or comments or bookmarks):
        report.warn("nothing_changed", "There is no difference to track.")


def _plan(document: Document, trial: RedlineTrial, versions: list[StoredVersion]) -> Iterator[Operation]:
    adds_untracked = any(each.arriving for each in trial.redliner.revised)
    if not (trial.changes or adds_untracked):
        return
    if document.is_live:
        yield from plan_live_redline(document, trial)
        return
    ids, earlier = [each.id for each in trial.changes], Counter(each.id for each in trial.earlier)
    can_reject = earlier.keys().isdisjoint(ids) and not earlier - Counter(each.id for each in trial.all_changes)
    yield TrackDifferences(versions=versions, ids=ids, can_reject=can_reject, adds_untracked=adds_untracked)


class Redline(Recipe):
    """Turn the differences between this document and a revised one into tracked changes, word by word.

    Text, moves, formatting, lists, tables, notes, headers and pictures are compared. Accepting all changes gives the
    revised document and rejecting all gives this one, which is checked; the warning `not_tracked` names any exception.
    Changes that are pending in either count as accepted. The revised document's new comments come along.
    """

    op = "redline"
    example = {"revised": "contract as returned.docx", "author": "Counterparty"}

    revised: str
    """The later version: a path or an open document. It is only read."""
    author: Text | None = Field(default=None, min_length=1, max_length=255)
    """The name on the changes."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document, "trackedChanges")
        author = self.author or document.settings.author
        versions = [_version(document, _read_other(document, self.revised), author, keeps_names=False)]
        trial = _try(document, versions)
        document.report.change("redlined", revised=self.revised, author=author, **_describe(trial))
        if pending := trial.redliner.revised[0].pending:
            message = "The revised document's tracked changes count as accepted. combine_reviews keeps their names."
            document.report.warn(
                "revised_changes_accepted", message, authors=dict(Counter(each.author for each in pending))
            )
        _report_the_rest(document, trial, list(trial.iter_untracked()))
        yield from _plan(document, trial, versions)


class ReviewedCopy(Arguments):
    """One reviewer's copy of the document."""

    revised: str
    """A path or an open document. It is only read."""
    author: Text | None = Field(default=None, min_length=1, max_length=255)
    """The name for what was changed without tracking. By default whoever tracked most in it, or else saved it last."""


def _reviewer_of(content: bytes, reference: str, known: set[str]) -> str:
    package = Package.open(content)
    authors = Counter(each.author for each in changes_in(WordFile(package)) if each.author and each.id not in known)
    saver = read_properties(package).history["last_modified_by"]
    return authors.most_common(1)[0][0] if authors else saver or PurePath(reference).stem


class CombineReviews(Recipe):
    """Combine several reviewers' copies of this document into it, as tracked changes under each reviewer's name.

    Their comments come along, and an edit that several made is tracked once. Where they disagree every proposal is
    tracked, and the warning `conflicts` lists them.
    """

    op = "combine_reviews"
    example = {"copies": [{"revised": "contract as returned.docx", "author": "Counterparty"}]}

    copies: list[ReviewedCopy] = Field(min_length=1, max_length=_MOST_COPIES)
    """Each began as this document. Their changes may be tracked or not."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document, "trackedChanges")
        known = {each.id for each in changes_in(document.file(WordFile))}
        versions = []
        for copy in self.copies:
            content = _read_other(document, copy.revised)
            author = copy.author or _reviewer_of(content, copy.revised, known)
            versions.append(_version(document, content, author, keeps_names=True))
        # Alone, each copy can be checked both ways. Together they can only be checked against the original.
        alone = [_try(document, [version]) for version in versions]
        trial = _try(document, versions) if versions[1:] else alone[0]
        authors = dict(Counter(each.author for each in trial.changes if each.author))
        document.report.change("reviews_combined", authors=authors, **_describe(trial))
        if conflicts := trial.conflicts():
            message = "Reviewers disagree here. Every proposal for the text is tracked; of two formats, the first is."
            document.report.warn("conflicts", message, count=len(conflicts), places=conflicts[: 5 * _LISTED])
        copies = zip(self.copies, alone, strict=True)
        untracked = [{"revised": copy.revised} | each for copy, own in copies for each in own.iter_untracked()]
        _report_the_rest(document, trial, untracked)
        yield from _plan(document, trial, versions)
