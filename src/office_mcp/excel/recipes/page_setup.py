"""Setting up how a sheet prints."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_ROWS, WHOLE_SHEET, Area, bounding_area, parse_area, parse_areas
from office_mcp.excel.cells.axes import Axis, span_of, with_span
from office_mcp.excel.cells.header_codes import PICTURE, SECTIONS, decode_section, encode_section, join_sections
from office_mcp.excel.cells.rows_and_columns import Column, number_of
from office_mcp.excel.package.measurements import rulers
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.colours import colour_value
from office_mcp.excel.primitives.page_setup import (
    AREAS,
    HEADERS,
    MARGINS,
    PAPERS,
    SETTINGS,
    Page,
    PageBreaks,
    PageSettings,
    PutPage,
    PutPageBreaks,
    Scaling,
)
from office_mcp.excel.primitives.shared.resolving import resolve_areas, sheet_named
from office_mcp.excel.primitives.workbook import UsedRange
from office_mcp.model.arguments import Arguments, Json, Text
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe, needs_force

Margin = Annotated[float, Field(ge=0, le=720)]
Pages = Annotated[int, Field(ge=0, le=32767)]

# Excel's own limits.
_LONGEST_HEADER, _MOST_BREAKS = 255, 1026
_PAPER_POINTS = {1: (612, 792), 3: (792, 1224), 4: (792, 1224), 5: (612, 1008), 7: (522, 756), 8: (842, 1191)}
_PAPER_POINTS |= {9: (595, 842), 11: (420, 595), 12: (729, 1032), 13: (516, 729)}
_LEAST_ROOM, _SMALL_PERCENT = 36, 50
_SWITCHES = {"first": "different_first_page", "even": "different_even_pages"}
_SIDES = MARGINS[:4]


class HeaderText(Arguments):
    """The sections of a header or footer. One that is left out stays, and empty text removes one."""

    left: Text | None = None
    """At the left margin."""
    center: Text | None = None
    """In the middle."""
    right: Text | None = None
    """At the right margin."""
    bold: bool = False
    """Of the sections that are given."""
    font_size: Annotated[int, Field(ge=1, le=99)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as gray, or a theme colour, which is stored as its value."""

    def codes(self, document: Document) -> dict[str, str]:
        font = f"&{self.font_size:02}" if self.font_size else ""
        # The font's name also keeps a digit at the start of the text out of the size.
        if self.bold or self.font_size:
            font += '&"-,Bold"' if self.bold else '&"-,Regular"'
        if self.font_color:
            font += f"&K{colour_value(document, self.font_color)[1:]}"
        texts = {side: text for side in SECTIONS if (text := getattr(self, side)) is not None}
        return {side: text and font + encode_section(text) for side, text in texts.items()}


class SetPage(Recipe):
    """Set how a sheet prints: paper, orientation, fitting on pages, margins, print area, repeated titles, page breaks,
    headers and footers. What is left out stays. The layout view reads it, and office_export prints it."""

    op = "set_page"
    example = {
        "sheet": "Model",
        "orientation": "landscape",
        "pages_wide": 1,
        "title_rows": "1:1",
        "footer": {"left": "P&L", "right": "Page {page} of {pages}"},
    }

    sheet: str
    """The sheet's name."""
    orientation: Literal["portrait", "landscape"] | None = None
    """Upright, or on its side."""
    paper: Literal["A3", "A4", "A5", "B4", "B5", "Letter", "Legal", "Tabloid", "Ledger", "Executive"] | None = None
    """The paper size."""
    pages_wide: Pages | None = None
    """Shrink to at most this many pages across. 0 is as many as it takes, as when only `pages_tall` is given."""
    pages_tall: Pages | None = None
    """The same, down. Give both as 1 to fit on one page."""
    scale: Annotated[int, Field(ge=10, le=400)] | None = None
    """A percentage, instead of fitting."""
    margins: Margin | None = None
    """In points, for each side that is not given by itself. An inch is 72."""
    left_margin: Margin | None = None
    """In points."""
    right_margin: Margin | None = None
    """In points."""
    top_margin: Margin | None = None
    """In points."""
    bottom_margin: Margin | None = None
    """In points."""
    header_margin: Margin | None = None
    """From the paper's edge to the header."""
    footer_margin: Margin | None = None
    """From the paper's edge to the footer."""
    center_horizontally: bool | None = None
    """Centre the cells between the side margins."""
    center_vertically: bool | None = None
    """Centre the cells between the top and bottom margins."""
    print_area: str | None = None
    """A range, a name or a table; or several with commas, each on its own page. Empty text prints all."""
    title_rows: str | None = None
    """Rows to repeat at the top of each page, such as `1:2`. Empty text for none."""
    title_columns: str | None = None
    """Columns to repeat at the left of each page, such as `A:A`. Empty text for none."""
    row_breaks: Annotated[list[Annotated[int, Field(ge=2, le=MAX_ROWS)]], Field(max_length=_MOST_BREAKS)] | None = None
    """The rows that start a new page. They replace the present breaks."""
    column_breaks: Annotated[list[Column], Field(max_length=_MOST_BREAKS)] | None = None
    """The columns that start a new page. They replace the present breaks."""
    header: Text | HeaderText | None = None
    """Text to centre, in place of the whole header; or its `left`, `center` and `right`. It prints as typed, but for
    {page}, {pages}, {date}, {time}, {file}, {folder} and {sheet}."""
    footer: Text | HeaderText | None = None
    """Like `header`."""
    first_header: Text | HeaderText | None = None
    """For the first page alone."""
    first_footer: Text | HeaderText | None = None
    """For the first page alone."""
    even_header: Text | HeaderText | None = None
    """For even pages."""
    even_footer: Text | HeaderText | None = None
    """For even pages."""
    different_first_page: bool | None = None
    """Whether the first page has its own header and footer."""
    different_even_pages: bool | None = None
    """Whether even pages have their own header and footer."""
    first_page_number: Annotated[int, Field(ge=0, le=32767)] | None = None
    """0 is automatic."""
    across_first: bool | None = None
    """Number the pages across and then down."""
    print_gridlines: bool | None = None
    """Gridlines on paper."""
    print_headings: bool | None = None
    """Row numbers and column letters on paper."""
    black_and_white: bool | None = None
    """Print without colours and fills."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self._given():
            raise ValueError("give something to set, such as `orientation`")
        if self.scale and (self.pages_wide or self.pages_tall):
            raise ValueError("give `scale` or the pages to fit on, not both")
        if "A" in (self.column_breaks or ()):
            raise ValueError("a page break goes before a column, so B is the first that can have one")
        return self

    def _given(self) -> Json:
        return self.model_dump(exclude={"sheet", "force"}, exclude_defaults=True)

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet = sheet_named(document, self.sheet)
        settings = {name: value for name, value in self._given().items() if name in SETTINGS}
        if self.margins is not None:
            settings = dict.fromkeys(_SIDES, self.margins) | settings
        if self.paper:
            settings["paper"] = PAPERS[self.paper]
        if self.scale or self.pages_wide or self.pages_tall:
            settings["scaling"] = Scaling(percent=self.scale, wide=self.pages_wide or 0, tall=self.pages_tall or 0)
        elif 0 in (self.pages_wide, self.pages_tall):
            settings["scaling"] = self._without_limit(document, sheet)
        areas = {name: _areas(document, sheet, name, settings[name]) for name in AREAS if name in settings}
        page = PageSettings.model_validate(self._headers(document, sheet) | settings | areas)
        document.report.change("page_set", sheet=sheet, **self._given() | areas)
        if settings.keys() & {"paper", "orientation", "scaling", "print_area", *_SIDES}:
            names = ["paper", "orientation", "scaling", "print_area", *_SIDES]
            _check_room(document, sheet, document.read(Page(sheet=sheet, settings=names)).model_copy(update=page.given))
        if page != PageSettings():
            yield PutPage(sheet=sheet, page=page)
        columns = None if self.column_breaks is None else [*map(number_of, self.column_breaks)]
        breaks: dict[Axis, list[int] | None] = {"rows": self.row_breaks, "columns": columns}
        for axis, lines in breaks.items():
            if lines is not None:
                was = document.read(PageBreaks(sheet=sheet, axis=axis)).before
                yield PutPageBreaks(sheet=sheet, axis=axis, before=sorted(set(lines)), was=was)

    def _without_limit(self, document: Document, sheet: str) -> Scaling:
        """Lifting one limit alone keeps the other."""
        now = document.read(Page(sheet=sheet, settings=["scaling"])).scaling or Scaling()
        wide, tall = now.wide if self.pages_wide is None else 0, now.tall if self.pages_tall is None else 0
        return Scaling(wide=wide, tall=tall) if wide or tall else Scaling(percent=now.percent or 100)

    def _headers(self, document: Document, sheet: str) -> Json:
        """The sections to write, and the switches that must be on for them to print."""
        asked: dict[str, str] = {}
        for name, place in HEADERS.items():
            if isinstance(text := getattr(self, name), str):
                text = HeaderText(left="", center=text, right="")
            asked |= {f"{place}.{side}": coded for side, coded in (text.codes(document) if text else {}).items()}
        if not asked:
            return {}
        keys = [f"{place}.{side}" for place in HEADERS.values() for side in SECTIONS]
        page = document.read(Page(sheet=sheet, settings=list(_SWITCHES.values()), sections=keys))
        present, switches = page.sections or {}, dict[str, bool]()
        for pages, switch in _SWITCHES.items():
            is_asked = any(key.startswith(pages) for key in asked)
            if is_asked and not getattr(page, switch):
                switches[switch] = True
                # Otherwise giving the first page a header would take its footer away.
                usual = {key: (present | asked)[key.replace(pages, "all")] for key in keys if key.startswith(pages)}
                asked = {key: coded for key, coded in usual.items() if PICTURE not in decode_section(coded)} | asked
            elif not is_asked and getattr(page, switch) and getattr(self, switch) is None:
                message = f"This sheet has {switch} on, so `header` and `footer` do not print on those pages."
                document.report.warn("other_headers", message, sheet=sheet)
        if not self.force and any(PICTURE in decode_section(present[key]) for key in asked):
            raise needs_force("That part of the header or footer holds a picture, which would no longer print.")
        for place in HEADERS.values():
            length = len(join_sections({side: (present | asked)[f"{place}.{side}"] for side in SECTIONS}))
            if length > _LONGEST_HEADER and any(key.startswith(place) for key in asked):
                message = f"Excel allows a header or footer {_LONGEST_HEADER} characters with its codes, not {length}."
                raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Shorten it.")
        return {"sections": asked, **switches}


def _areas(document: Document, sheet: str, setting: str, text: str) -> str:
    if not (text := text.strip()):
        return ""
    if setting != "print_area" and parse_area(f"{text}:{text}"):
        text = f"{text}:{text}"
    refs = resolve_areas(document, text, sheet)
    if any(ref.sheet != sheet for ref in refs):
        raise OfficeError(Code.INVALID_ARGUMENT, f"`{setting}` must be on the sheet that is set up.", quote=text)
    if setting == "print_area":
        return ",".join(str(ref.area) for ref in refs)
    axis: Axis = "rows" if setting == "title_rows" else "columns"
    titles = with_span(WHOLE_SHEET, axis, span_of(refs[0].area, axis))
    if len(refs) > 1 or titles == WHOLE_SHEET:
        message = f"`{setting}` must be neighbouring {axis}."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote=text, fix="Give rows as 1:2, and columns as A:B.")
    return str(titles)


def _check_room(document: Document, sheet: str, page: PageSettings) -> None:
    """Refuses margins that fill the paper, and warns if fitting makes the print tiny."""
    if (size := _PAPER_POINTS.get(page.paper or PAPERS["A4"])) is None:
        return
    left, right, top, bottom = (getattr(page, side) for side in _SIDES)
    width, height = sorted(size, reverse=page.orientation == "landscape")
    room = width - left - right, height - top - bottom
    if min(room) < _LEAST_ROOM:
        raise OfficeError(Code.INVALID_ARGUMENT, "The margins leave no room for cells.", fix="Lengths are in points.")
    if not page.scaling or page.scaling.percent or not document.can.read_file_cheaply:
        return
    used = document.read(UsedRange(sheet=sheet)).area or Area.at(1, 1)
    areas = [
        area.intersection(bounding_area([used, area.corner])) or area for area in parse_areas(page.print_area or "")
    ]
    columns, rows = rulers(document.file(Workbook).sheet(sheet))
    for area in areas or [used._replace(top=1, left=1)]:
        extent = (
            columns.distance_to(area.right) - columns.distance_to(area.left - 1),
            rows.distance_to(area.bottom) - rows.distance_to(area.top - 1),
        )
        limits = zip((page.scaling.wide, page.scaling.tall), room, extent, strict=True)
        percent = min(
            (100 * pages * length / needed for pages, length, needed in limits if pages and needed), default=100
        )
        if percent < _SMALL_PERCENT:
            message = "Fitting shrinks the print a lot. Allow more pages, or choose landscape or larger paper."
            document.report.warn("small_print", message, sheet=sheet, about_percent=max(round(percent), 10))
            return
