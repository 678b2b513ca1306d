"""Excel.PageLayout and its page breaks (the typings), and PageSetup and Range.PageBreak (the VBA reference)."""

import re

from openpyxl.worksheet.header_footer import _HeaderFooterPart
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties

from tests.hosts.com.object_model import ComRefusal, constant, constant_name, declaration
from tests.hosts.excel.ranges import RangeAreas
from tests.hosts.excel.workbook import Worksheet
from tests.hosts.members import com_members_of, forwarded, members_of

STATES = {(False, False): "Default", (True, False): "FirstAndDefault", (False, True): "OddAndEven"}
STATES[True, True] = "FirstOddAndEven"


def paper_names():
    """Excel.PaperType has XlPaperSize's names, but for one spelling."""
    names = {each["value"]: each["name"] for each in declaration("excel", "XlPaperSize")["constants"]}
    return {
        number: re.sub(r"^xl(Paper(?!\d))?", "", name).replace("Quarto", "Quatro") for number, name in names.items()
    }


def stored(owner, name, ours=bool, theirs=lambda value: value):
    return property(
        lambda self: ours(getattr(getattr(self.sheet, owner), name)),
        lambda self, value: setattr(getattr(self.sheet, owner), name, theirs(value)),
    )


def margin(side):
    return stored("page_margins", side, lambda inches: inches * 72, lambda points: points / 72)


def section(edge, side):
    def read(self):
        part = getattr(getattr(self.sheet, self.pages + edge), side)
        return str(part) if part.text else ""

    def write(self, coded):
        item = getattr(self.sheet, self.pages + edge)
        setattr(item, side, _HeaderFooterPart(coded or None))
        if len(str(item).replace("_x000a_", "\n")) > 255:
            raise ComRefusal("The text string you entered is too long.")

    return property(read, write)


class HeaderFooter:
    left_header, center_header, right_header = (section("Header", side) for side in ("left", "center", "right"))
    left_footer, center_footer, right_footer = (section("Footer", side) for side in ("left", "center", "right"))

    def __init__(self, sheet, pages):
        self.sheet, self.pages = sheet, pages


class HeaderFooterGroup:
    def __init__(self, sheet):
        self.flags = sheet.HeaderFooter
        self.default_for_all_pages = self.odd_pages = HeaderFooter(sheet, "odd")
        self.first_page, self.even_pages = HeaderFooter(sheet, "first"), HeaderFooter(sheet, "even")

    @property
    def state(self):
        return STATES[bool(self.flags.differentFirst), bool(self.flags.differentOddEven)]

    @state.setter
    def state(self, state):
        self.flags.differentFirst, self.flags.differentOddEven = next(k for k, v in STATES.items() if v == state)


class PrintName:
    """A print area and print titles are names of their sheet (ECMA-376 18.2.5), which openpyxl keeps apart."""

    office_class = "NamedItem"
    SETTINGS = {"Print_Area": ["print_area"], "Print_Titles": ["print_title_rows", "print_title_cols"]}

    def __init__(self, sheet, name):
        self.sheet, self.name = sheet, name

    @classmethod
    def of(cls, sheet, name):
        return cls(sheet, name) if any(getattr(sheet, each) for each in cls.SETTINGS[name]) else None

    def delete(self):
        if self.name == "Print_Area":
            self.sheet.print_area = None
        else:
            self.sheet._print_rows = self.sheet._print_cols = None


def relocate_print_areas(sheet, moved):
    sheet.print_area = moved(" ".join(area.coord for area in sheet._print_area)).split() or None
    rows, columns = (each and moved(each).replace("$", "") for each in (sheet.print_title_rows, sheet.print_title_cols))
    PrintName(sheet, "Print_Titles").delete()
    sheet.print_title_rows, sheet.print_title_cols = rows or None, columns or None


class PageLayout:
    left_margin, right_margin, top_margin, bottom_margin = map(margin, ("left", "right", "top", "bottom"))
    header_margin, footer_margin = margin("header"), margin("footer")
    center_horizontally = stored("print_options", "horizontalCentered")
    center_vertically = stored("print_options", "verticalCentered")
    print_gridlines, print_headings = stored("print_options", "gridLines"), stored("print_options", "headings")
    black_and_white = stored("page_setup", "blackAndWhite")
    orientation = stored("page_setup", "orientation", lambda word: (word or "portrait").capitalize(), str.lower)
    paper_size = stored(
        "page_setup",
        "paperSize",
        lambda number: paper_names()[number or 1],
        lambda name: next(number for number, known in paper_names().items() if known == name),
    )
    print_order = stored(
        "page_setup",
        "pageOrder",
        lambda word: "OverThenDown" if word == "overThenDown" else "DownThenOver",
        lambda word: word[0].lower() + word[1:],
    )

    def __init__(self, worksheet):
        self.worksheet, self.sheet = worksheet, worksheet.sheet
        self.headers_footers = HeaderFooterGroup(self.sheet)

    @property
    def first_page_number(self):
        return self.sheet.page_setup.firstPageNumber if self.sheet.page_setup.useFirstPageNumber else None

    @first_page_number.setter
    def first_page_number(self, number):
        self.sheet.page_setup.firstPageNumber, self.sheet.page_setup.useFirstPageNumber = number or None, bool(number)

    @property
    def zoom(self):
        setup, fitting = self.sheet.page_setup, self.sheet.sheet_properties.pageSetUpPr
        if not (fitting and fitting.fitToPage):
            return {"scale": setup.scale or 100, "horizontalFitToPages": None, "verticalFitToPages": None}
        wide, tall = (1 if pages is None else pages for pages in (setup.fitToWidth, setup.fitToHeight))
        return {"scale": None, "horizontalFitToPages": wide, "verticalFitToPages": tall}

    @zoom.setter
    def zoom(self, zoom):
        self.sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=not zoom.get("scale"))
        for name, key in (
            ("scale", "scale"),
            ("fitToWidth", "horizontalFitToPages"),
            ("fitToHeight", "verticalFitToPages"),
        ):
            if zoom.get(key) is not None:
                setattr(self.sheet.page_setup, name, zoom[key])

    def _range(self, address):
        return self.worksheet.get_range(address) if address else None

    def get_print_area_or_null_object(self):
        areas = [self._range(area.coord) for area in self.sheet._print_area]
        return RangeAreas(areas) if areas else None

    def get_print_title_rows_or_null_object(self):
        return self._range(self.sheet.print_title_rows)

    def get_print_title_columns_or_null_object(self):
        return self._range(self.sheet.print_title_cols)

    def set_print_area(self, address):
        self.sheet.print_area = address.split(",")

    def set_print_title_rows(self, address):
        self.sheet.print_title_rows = address

    def set_print_title_columns(self, address):
        self.sheet.print_title_cols = address


class PageBreak:
    def __init__(self, cell):
        self.cell = cell
        self.row_index, self.column_index = cell.bounds[0] - 1, cell.bounds[1] - 1

    def get_cell_after_break(self):
        return self.cell


class PageBreakCollection:
    def __init__(self, worksheet, rows):
        self.worksheet, self.rows = worksheet, rows
        self.breaks = worksheet.sheet.row_breaks if rows else worksheet.sheet.col_breaks

    @property
    def items(self):
        places = [(each.id, 0) if self.rows else (0, each.id) for each in self.breaks.brk]
        return [PageBreak(self.worksheet.get_range_by_indexes(*place, 1, 1)) for place in places]

    def get_item(self, index):
        return self.items[index]

    def mark(self, cell, present):
        id = cell.bounds[0 if self.rows else 1] - 1
        others = [each for each in self.breaks.brk if each.id != id]
        self.breaks.brk = sorted([*others, Break(id)] if present else others, key=lambda each: each.id)

    def add(self, cell):
        self.mark(cell, True)
        return PageBreak(cell)

    def remove_page_breaks(self):
        self.breaks.brk = []


@members_of(Worksheet)
class _:
    page_layout = property(PageLayout)
    horizontal_page_breaks = property(lambda self: PageBreakCollection(self, True))
    vertical_page_breaks = property(lambda self: PageBreakCollection(self, False))


def enumerated(name, enumeration):
    return forwarded(
        name,
        lambda value: constant_name("excel", enumeration, value).removeprefix("xl"),
        lambda word: constant("excel", enumeration, f"xl{word}"),
    )


def zoom_option(key):
    """False stands for no scale, or for any number of pages (the pages on Zoom and FitToPagesTall)."""
    return property(
        lambda self: self.content.zoom[key] or False,
        lambda self, value: setattr(self.content, "zoom", {key: int(value) if key != "scale" else value or None}),
    )


def title_lines(attribute, private):
    def write(self, address):
        setattr(self.content.sheet, private, None)
        setattr(self.content.sheet, attribute, address or None)

    return property(lambda self: getattr(self.content.sheet, attribute) or "", write)


def usual_section(name):
    return property(
        lambda self: getattr(self.content.headers_footers.odd_pages, name),
        lambda self, coded: setattr(self.content.headers_footers.odd_pages, name, coded),
    )


def header_flag(name):
    return property(
        lambda self: bool(getattr(self.content.sheet.HeaderFooter, name)),
        lambda self, on: setattr(self.content.sheet.HeaderFooter, name, on),
    )


class SectionText:
    com_type = "HeaderFooter"
    Text = property(
        lambda self: getattr(self.content, self.name), lambda self, coded: setattr(self.content, self.name, coded)
    )

    def __init__(self, content, name):
        self.content, self.name = content, name


class Page:
    def __init__(self, content):
        for side in ("left", "center", "right"):
            for edge in ("header", "footer"):
                setattr(self, side.capitalize() + edge.capitalize(), SectionText(content, f"{side}_{edge}"))


class PageSetup:
    LeftMargin, RightMargin, TopMargin = map(forwarded, ("left_margin", "right_margin", "top_margin"))
    BottomMargin, HeaderMargin, FooterMargin = map(forwarded, ("bottom_margin", "header_margin", "footer_margin"))
    CenterHorizontally, CenterVertically = forwarded("center_horizontally"), forwarded("center_vertically")
    PrintGridlines, PrintHeadings = forwarded("print_gridlines"), forwarded("print_headings")
    BlackAndWhite = forwarded("black_and_white")
    Orientation, Order = enumerated("orientation", "XlPageOrientation"), enumerated("print_order", "XlOrder")
    Zoom, FitToPagesWide, FitToPagesTall = map(zoom_option, ("scale", "horizontalFitToPages", "verticalFitToPages"))
    PrintTitleRows = title_lines("print_title_rows", "_print_rows")
    PrintTitleColumns = title_lines("print_title_cols", "_print_cols")
    LeftHeader, CenterHeader, RightHeader = map(usual_section, ("left_header", "center_header", "right_header"))
    LeftFooter, CenterFooter, RightFooter = map(usual_section, ("left_footer", "center_footer", "right_footer"))
    DifferentFirstPageHeaderFooter = header_flag("differentFirst")
    OddAndEvenPagesHeaderFooter = header_flag("differentOddEven")
    FirstPage = property(lambda self: Page(self.content.headers_footers.first_page))
    EvenPage = property(lambda self: Page(self.content.headers_footers.even_pages))
    PaperSize = property(
        lambda self: self.content.sheet.page_setup.paperSize or 1,
        lambda self, number: setattr(self.content.sheet.page_setup, "paperSize", number),
    )
    FirstPageNumber = forwarded(
        "first_page_number",
        lambda number: "" if number == constant("excel", "Constants", "xlAutomatic") else number,
        lambda number: number or constant("excel", "Constants", "xlAutomatic"),
    )
    PrintArea = property(
        lambda self: ",".join(re.sub(r"[A-Z]+|\d+", r"$\g<0>", area.coord) for area in self.content.sheet._print_area),
        lambda self, address: setattr(self.content.sheet, "print_area", address.split(",") if address else None),
    )

    def __init__(self, content):
        self.content = content


@com_members_of("excel", "Worksheet")
class _:
    PageSetup = property(lambda self: PageSetup(self.content.page_layout))


@com_members_of("excel", "Range")
class _:
    def _page_break(self, kind):
        manual = constant_name("excel", "XlPageBreak", kind) == "xlPageBreakManual"
        PageBreakCollection(self.content.worksheet, self.content.is_entire_row).mark(self.content, manual)

    PageBreak = property(fset=_page_break)
