"""Text in a cell whose parts have different fonts."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, Literal, Self

from office_mcp.excel.cells.addresses import Area, bounding_area
from office_mcp.excel.cells.format_properties import ThemeColor, Underline
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State, StateT
from office_mcp.model.operation import Inverse, not_kept

Script = Literal["none", "superscript", "subscript"]


class RunFont(State):
    """All of a font, as it shows."""

    bold: bool
    italic: bool
    underline: Underline
    strikethrough: bool
    script: Script
    font: str
    font_size: float
    font_color: str
    theme_color: ThemeColor | None = None
    """The theme's colour that `font_color` is the value of. A pane cannot set it."""

    @property
    def shown(self) -> Json:
        return self.model_dump(exclude={"theme_color"})


class TextRun(State):
    """A part of a cell's text, in one font."""

    text: str
    font: RunFont


def join_runs(runs: Iterable[TextRun]) -> list[TextRun]:
    """Without empty runs, and with neighbours of one font as one."""
    alike = groupby((run for run in runs if run.text), lambda run: run.font)
    return [TextRun(text="".join(run.text for run in group), font=font) for font, group in alike]


class CellText(State):
    """A cell's own font, and its text. It has no runs unless it holds text that was typed."""

    font: RunFont
    runs: list[TextRun]
    has_phonetics: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def is_rich(self) -> bool:
        return any(run.font != self.font for run in self.runs)


class _CellsProbe(ScopedProbe[StateT]):
    sheet: str
    cells: list[str]

    def reads(self) -> Sequence[Scope]:
        area = bounding_area(map(Area.of, self.cells))
        return [Scope("contents", self.sheet, area), Scope("formats", self.sheet, area)]


class TextRunsState(State):
    """The answer to `TextRuns`."""

    cells: dict[str, CellText]
    """Empty if the sheet is missing."""


class TextRuns(_CellsProbe[TextRunsState]):
    """The runs of some cells. Office.js flags the call that gives them as a write, so they come from a copy."""

    probe = "text_runs"
    state = TextRunsState


class MixedFontsState(State):
    """The answer to `MixedFonts`."""

    cells: list[str]


class MixedFonts(_CellsProbe[MixedFontsState]):
    """Those of some cells whose text has several fonts. An open workbook tells this without a copy."""

    probe = "mixed_fonts"
    state = MixedFontsState


def _characters(runs: Sequence[TextRun]) -> list[tuple[str, Json]]:
    return [(character, shown) for run in runs for shown in [run.font.shown] for character in run.text]


class SetTextRuns(ScopedPrimitive):
    """Give the parts of cells' text their fonts. The cells hold that text already."""

    op = "set_text_runs"
    public = False

    sheet: str
    cells: dict[str, list[TextRun]]
    varying: list[str] = []
    """Once bound, the properties that need setting. COM sets each by a call, and a font's name unties it from the
    theme."""

    @property
    def _probe(self) -> TextRuns:
        return TextRuns(sheet=self.sheet, cells=list(self.cells))

    def bind(self, document: Document) -> Self:
        present, varying = document.read(self._probe).cells, set[str]()
        for cell, runs in self.cells.items():
            first, *others = (run.font for run in (*runs, *present[cell].runs))
            varying |= {name for other in others for name, value in other if value != getattr(first, name)}
        return self.model_copy(update={"varying": sorted(varying)})

    def cell_count(self) -> int:
        return len(self.cells)

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe]

    def changes(self) -> Sequence[Scope]:
        return self._probe.reads()

    def inverse(self, document: Document) -> Inverse:
        before = document.read(self._probe).cells
        loses = "the phonetic guide of a cell's text" if any(each.has_phonetics for each in before.values()) else None
        return Inverse([SetTextRuns(sheet=self.sheet, cells={cell: each.runs for cell, each in before.items()})], loses)

    def confirm(self, document: Document) -> None:
        found = document.read(self._probe).cells
        for cell, runs in self.cells.items():
            if cell not in found or _characters(found[cell].runs) != _characters(runs):
                raise not_kept(self, sheet=self.sheet, cell=cell)
