"""How a sheet prints: its paper, scaling, margins, print area, headers, footers and page breaks."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from office_mcp.excel.cells.addresses import parse_areas, split_sheet
from office_mcp.excel.cells.axes import Axis
from office_mcp.excel.cells.header_codes import PICTURE, decode_section
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept, stored_differently

PAPERS = {"Letter": 1, "Tabloid": 3, "Ledger": 4, "Legal": 5, "Executive": 7, "A3": 8, "A4": 9, "A5": 11}
PAPERS |= {"B4": 12, "B5": 13}
"""The numbers that a file and XlPaperSize share."""
PRINTERS_PAPER = 0
USUAL_MARGINS = {"left_margin": 50.4, "right_margin": 50.4, "top_margin": 54.0, "bottom_margin": 54.0}
USUAL_MARGINS |= {"header_margin": 21.6, "footer_margin": 21.6}
MARGINS = tuple(USUAL_MARGINS)
HEADERS = {
    "header": "all.header",
    "footer": "all.footer",
    "first_header": "first.header",
    "first_footer": "first.footer",
    "even_header": "even.header",
    "even_footer": "even.footer",
}
"""By the argument that sets a header or footer, how the keys of its sections start."""
AREAS = ("print_area", "title_rows", "title_columns")
# A printer's driver rounds margins.
_ROUNDING = 0.5


class Scaling(State):
    """A percentage, or else the pages to fit on, where 0 is as many as it takes."""

    percent: int | None = None
    wide: int = 0
    tall: int = 0


class PageSettings(State):
    """Some of a sheet's page settings. The others are None."""

    orientation: Literal["portrait", "landscape"] | None = None
    paper: int | None = None
    scaling: Scaling | None = None
    left_margin: float | None = None
    right_margin: float | None = None
    top_margin: float | None = None
    bottom_margin: float | None = None
    header_margin: float | None = None
    footer_margin: float | None = None
    center_horizontally: bool | None = None
    center_vertically: bool | None = None
    print_gridlines: bool | None = None
    print_headings: bool | None = None
    black_and_white: bool | None = None
    across_first: bool | None = None
    first_page_number: int | None = None
    """0 for automatic."""
    print_area: str | None = None
    """Areas with commas between, or nothing. In a file it may be a formula, with its `=`."""
    title_rows: str | None = None
    title_columns: str | None = None
    different_first_page: bool | None = None
    different_even_pages: bool | None = None
    sections: dict[str, str] | None = None
    """The codes of headers and footers, by keys such as `all.header.left` or `first.footer.center`."""

    @property
    def given(self) -> Json:
        """Without the sections."""
        return {name: value for name, value in self if value is not None and name != "sections"}

    @classmethod
    def from_office(cls, settings: Json) -> "PageSettings":
        """Office spells areas with dollar signs or their sheet, and margins with the error of a conversion."""
        for name in settings.keys() & set(AREAS):
            areas = (area for part in settings[name].split(",") for area in parse_areas(split_sheet(part)[1]))
            settings[name] = ",".join(map(str, areas))
        for name in settings.keys() & set(MARGINS):
            settings[name] = round(settings[name], 2)
        return cls.model_validate(settings)


SETTINGS = [name for name in PageSettings.model_fields if name != "sections"]


class Page(ScopedProbe[PageSettings]):
    """The named page settings and sections of a sheet. A missing sheet has none."""

    probe = "page"
    state = PageSettings

    sheet: str
    settings: list[str]
    sections: list[str] = []

    def reads(self) -> Sequence[Scope]:
        return [Scope("page", self.sheet)]

    def from_pane(self, answer: Json) -> PageSettings:
        return PageSettings.from_office(dict(answer))


def _is_kept(name: str, asked: Any, found: Any) -> bool:
    if name in MARGINS:
        return found is not None and abs(asked - found) <= _ROUNDING
    return bool(asked == found or (name == "paper" and asked == PRINTERS_PAPER))


class PutPage(ScopedPrimitive):
    """Change some of a sheet's page settings."""

    op = "put_page"
    public = False

    sheet: str
    page: PageSettings

    @property
    def _probe(self) -> Page:
        return Page(sheet=self.sheet, settings=list(self.page.given), sections=sorted(self.page.sections or ()))

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe]

    def changes(self) -> Sequence[Scope]:
        return [Scope("page", self.sheet)]

    def inverse(self, document: Document) -> Inverse:
        before, loses = document.read(self._probe), None
        if not document.is_closed_file:
            if (before.print_area or "").startswith("="):
                before, loses = before.model_copy(update={"print_area": ""}), "the formula of the print area"
            if any(PICTURE in decode_section(coded) for coded in (before.sections or {}).values()):
                loses = "a picture in the header or footer"
        return Inverse([PutPage(sheet=self.sheet, page=before)], loses)

    def confirm(self, document: Document) -> None:
        found, respelt = document.read(self._probe), list[Json]()
        for name, asked in self.page.given.items():
            if not _is_kept(name, asked, getattr(found, name)):
                raise not_kept(self, sheet=self.sheet, setting=name, found=found.model_dump()[name])
        for key, asked in (self.page.sections or {}).items():
            stored = (found.sections or {}).get(key)
            if stored is None or decode_section(stored) != decode_section(asked):
                raise not_kept(self, sheet=self.sheet, setting=key, found=stored)
            if stored != asked:
                respelt.append({"sheet": self.sheet, "setting": key, "asked": asked, "stored": stored})
        stored_differently(document, self, respelt)


class PageBreaksState(State):
    """The answer to `PageBreaks`."""

    before: list[int]
    """The rows or columns that start a page, in order."""


class PageBreaks(ScopedProbe[PageBreaksState]):
    """A sheet's manual page breaks. COM lists them only among the automatic ones, so it answers from a copy."""

    probe = "page_breaks"
    state = PageBreaksState

    sheet: str
    axis: Axis

    def reads(self) -> Sequence[Scope]:
        return [Scope("page_breaks", self.sheet)]


class PutPageBreaks(ScopedPrimitive):
    """Replace a sheet's manual page breaks between rows, or those between columns."""

    op = "put_page_breaks"
    public = False

    sheet: str
    axis: Axis
    before: list[int]
    was: list[int]
    """Those that it has now, which COM removes one by one."""
    adds: bool = False
    """Keep the breaks that the sheet has when this runs."""

    def bind(self, document: Document) -> Self:
        if not self.adds:
            return self
        was = document.read(PageBreaks(sheet=self.sheet, axis=self.axis)).before
        return self.model_copy(update={"before": sorted({*was, *self.before}), "was": was})

    def targets(self) -> Sequence[Probe[Any]]:
        return [PageBreaks(sheet=self.sheet, axis=self.axis)]

    def changes(self) -> Sequence[Scope]:
        return [Scope("page_breaks", self.sheet)]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([PutPageBreaks(sheet=self.sheet, axis=self.axis, before=self.was, was=self.before)])

    def confirm(self, document: Document) -> None:
        if (found := document.read(PageBreaks(sheet=self.sheet, axis=self.axis)).before) != self.before:
            raise not_kept(self, sheet=self.sheet, found=found[:20])
