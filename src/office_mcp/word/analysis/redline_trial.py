"""Making a redline on a copy of a document, to check it and to learn what it leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from office_mcp.model.arguments import Json
from office_mcp.ooxml.package import Package
from office_mcp.word.analysis.locations import ParagraphLocator
from office_mcp.word.package.changes import TrackedChange, changes_in
from office_mcp.word.package.redline.keys import properties_key
from office_mcp.word.package.redline.redlining import Redliner, Version
from office_mcp.word.package.redline.revised import story_roots
from office_mcp.word.package.redline.verifying import Entry, projection, require_same, resolved_copy
from office_mcp.word.package.text_map import DELETIONS, INSERTIONS
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, is_on, parent_of, val, w

_PENDING_FIX = "Accept or reject this document's own tracked changes first."
_OTHER_FIX = "Make that one change in both documents first, or list the differences with the compare view."


def _theme_key(file: WordFile) -> list[object]:
    theme = file.part("theme")
    named = () if theme is None else theme.iterfind("{*}themeElements/{*}clrScheme/*/*")
    fonts = () if theme is None else theme.iterfind("{*}themeElements/{*}fontScheme/*/{*}latin")
    return [each.get("lastClr") or each.get("val") or each.get("typeface") for each in (*named, *fonts)]


def _untrackable_settings(file: WordFile) -> Json:
    """What Word has no tracked change for, and shows."""
    controls = (each for root in story_roots(file).values() for each in root.iter(w("sdt")))
    return {
        "theme": _theme_key(file),
        "page_background": properties_key(parent_of(file.body).iterchildren(w("background"))),
        "odd_and_even_headers": is_on(child(file.part("settings"), "evenAndOddHeaders")),
        "controls_around_rows_or_cells": sum(parent_of(each).tag in (w("tbl"), w("tr")) for each in controls),
    }


class RedlineTrial:
    """A redline made on a copy.

    Raises UNSUPPORTED_OPERATION unless rejecting all gives the original and, with one version, accepting all gives it.
    """

    def __init__(self, original: Package, versions: Sequence[Version]) -> None:
        self.file = file = WordFile(original.copy())
        self.earlier = changes_in(file)
        self._settings = _untrackable_settings(file)
        self._fix = _PENDING_FIX if self.earlier else _OTHER_FIX
        self.redliner = Redliner(file, versions)
        self._their_settings = [_untrackable_settings(each.file) for each in self.redliner.revised]
        self._rejected = (
            projection(resolved_copy(original, accept=False)) if self.earlier else projection(file, self.redliner.body)
        )
        self._accepted: list[Entry] | None = None if versions[1:] else self.redliner.revised_projection()
        self.paragraphs_before = {story.root: list(file.paragraphs(name)) for name, story in file.stories.items()}
        self.redliner.write()
        self._numbers = self.verify(file.package)

    def verify(self, result: Package, fix: str | None = None) -> list[str] | None:
        """Check a document that should hold this redline. Returns its lists' numbers once that is accepted."""
        claim, fix = "rejecting all changes gives this document", fix or self._fix
        require_same(projection(resolved_copy(result, accept=False)), self._rejected, claim, fix)
        if self._accepted is None:
            return None
        accepted = resolved_copy(result, accept=True)
        require_same(projection(accepted), self._accepted, "accepting all changes gives the revised document", fix)
        return [each.label for each in accepted.numbered_paragraphs()]

    @cached_property
    def all_changes(self) -> list[TrackedChange]:
        return changes_in(self.file)

    @cached_property
    def changes(self) -> list[TrackedChange]:
        """The changes that the redline made."""
        date, earlier = self.redliner.date, Counter(each.id for each in self.earlier)
        new = []
        for change in self.all_changes:
            earlier[change.id] -= 1
            new += [change] if earlier[change.id] < 0 and change.date in (date, "") else []
        return new

    def conflicts(self) -> list[Json]:
        places = {
            paragraph: (name, index)
            for name in self.file.stories
            for index, paragraph in enumerate(self.file.paragraphs(name), 1)
        }
        locator = ParagraphLocator(self.file)
        found = [
            (places.get(paragraph), proposals)
            for paragraph, proposals in self.redliner.conflicts()
            if paragraph is not None
        ]
        found.sort(key=lambda each: each[0] or ("", 0))
        return [(locator.of(*place) if place else {}) | {"proposals": proposals} for place, proposals in found]

    def iter_untracked(self) -> Iterator[Json]:
        """The differences that Word has no tracked change for. The document keeps its own."""
        for revised, settings in zip(self.redliner.revised, self._their_settings, strict=True):
            if revised.redefined_styles:
                yield {"what": "style_definitions", "names": revised.redefined_styles[:20]}
            yield from ({"what": name} for name, value in settings.items() if value != self._settings[name])
            if self._numbers not in (None, revised.numbers):
                yield {"what": "list_numbers"}
        if self.redliner.moved_bookmarks:
            yield {"what": "bookmarks_moved", "names": self.redliner.moved_bookmarks[:20]}
        if names := self._changed_bound_controls():
            yield {"what": "data_of_bound_controls", "names": names[:20]}

    def _changed_bound_controls(self) -> list[str]:
        marks = (mark.element for change in self.changes for mark in change.marks)
        controls = (
            each for mark in marks if mark.tag in (*INSERTIONS, *DELETIONS) for each in mark.iterancestors(w("sdt"))
        )
        bound = (each for each in controls if each.find(f"{w('sdtPr')}/{{*}}dataBinding") is not None)
        return list(dict.fromkeys(val(each, "sdtPr/alias") or val(each, "sdtPr/tag") or "" for each in bound))
