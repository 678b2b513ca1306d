"""SparklineGroups (the VBA reference). openpyxl drops sparklines, so they are kept as the markup of [MS-XLSX]."""

import io
import zipfile

from lxml import etree

from tests.hosts.com.object_model import constant_name
from tests.hosts.excel.anchors import links_of
from tests.hosts.excel.workbook import Workbook
from tests.hosts.members import com_members_of

X14 = "{http://schemas.microsoft.com/office/spreadsheetml/2009/9/main}"
XM = "{http://schemas.microsoft.com/office/excel/2006/main}"
MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
TYPES = {"xlSparkLine": "line", "xlSparkColumn": "column", "xlSparkColumnStacked100": "stacked"}
BLANKS = {"xlNotPlotted": "gap", "xlZero": "zero", "xlInterpolated": "span"}
SCALES = {"xlSparkScaleGroup": "group", "xlSparkScaleSingle": "individual", "xlSparkScaleCustom": "custom"}
POINTS = {"Negative": "negative", "Markers": "markers", "Firstpoint": "first", "Lastpoint": "last"}
POINTS |= {"Highpoint": "high", "Lowpoint": "low"}


def groups_of(sheet):
    return vars(sheet).setdefault("sparkline_groups", [])


@Workbook.on("opened")
def _(workbook, content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/")}
    if any(b"sparklineGroup" in part for part in parts.values()):
        links = links_of(parts, "xl/workbook.xml")
        for entry in etree.fromstring(parts["xl/workbook.xml"]).iter("{*}sheet"):
            found = etree.fromstring(parts[links[entry.get(LINK)][1]]).iter(f"{X14}sparklineGroup")
            groups_of(workbook.book[entry.get("name")]).extend(found)


@Workbook.on("exported")
def _(workbook, parts):
    for sheet in workbook.book.worksheets:
        if groups := [each for each in groups_of(sheet) if each.find(f"*/{X14}sparkline") is not None]:
            root = etree.fromstring(parts[sheet.path[1:]])
            extensions = next(root.iterfind(f"{MAIN}extLst"), None)
            extensions = etree.SubElement(root, f"{MAIN}extLst") if extensions is None else extensions
            extension = etree.SubElement(extensions, f"{MAIN}ext", uri="{05C60535-1F16-4fd2-B633-F4F36F0B64E0}")
            etree.SubElement(extension, f"{X14}sparklineGroups").extend(groups)
            parts[sheet.path[1:]] = etree.tostring(root)


def relocate_sparklines(sheet, moved):
    for line in [line for group in groups_of(sheet) for line in group.iter(f"{X14}sparkline")]:
        place = line.find(f"{XM}sqref")
        place.text = moved(place.text)
        if not place.text:
            line.getparent().remove(line)


def attribute(name, theirs=str):
    return property(fset=lambda self, value: self.element.set(name, theirs(value)))


def switch(name):
    return attribute(name, lambda on: str(int(on)))


def word(name, enumeration, words):
    return attribute(name, lambda value: words[constant_name("excel", enumeration, value)])


class Markup:
    def __init__(self, element):
        self.element = element


class FormatColor(Markup):
    TintAndShade = attribute("tint")

    def _replace(self, **attributes):
        self.element.attrib.clear()
        self.element.attrib.update(attributes)

    Color = property(fset=lambda self, number: self._replace(rgb="FF" + number.to_bytes(3, "little").hex().upper()))
    ThemeColor = property(fset=lambda self, number: self._replace(theme=str(number - 1)))


class SparkColor:
    Visible = property(fset=lambda self, on: self.group.set(self.switch, str(int(on))))

    def __init__(self, group, name, switch):
        self.group, self.switch = group, switch
        self.Color = FormatColor(group.find(f"{X14}color{name.capitalize()}"))


class SparkPoints:
    def __init__(self, group):
        vars(self).update({member: SparkColor(group, name, name) for member, name in POINTS.items()})


class SparkHorizontalAxis(Markup):
    Axis = property(lambda self: SparkColor(self.element, "axis", "displayXAxis"))
    RightToLeftPlotOrder = switch("rightToLeft")


class SparkVerticalAxis(Markup):
    MinScaleType, MaxScaleType = (word(f"{end}AxisType", "XlSparkScale", SCALES) for end in ("min", "max"))
    CustomMinScaleValue, CustomMaxScaleValue = attribute("manualMin"), attribute("manualMax")


class SparkAxes(Markup):
    Horizontal = property(lambda self: SparkHorizontalAxis(self.element))
    Vertical = property(lambda self: SparkVerticalAxis(self.element))


class SparklineGroup:
    SeriesColor = property(lambda self: FormatColor(self.element.find(f"{X14}colorSeries")))
    Points = property(lambda self: SparkPoints(self.element))
    Axes = property(lambda self: SparkAxes(self.element))
    LineWeight, DisplayHidden = attribute("lineWeight"), switch("displayHidden")
    DisplayBlanksAs = word("displayEmptyCellsAs", "XlDisplayBlanksAs", BLANKS)

    def __init__(self, kind, cells, sources):
        self.cells, self.sources = cells, sources
        self.element = etree.Element(f"{X14}sparklineGroup", type=TYPES[constant_name("excel", "XlSparkType", kind)])
        for name in ("Series", "Negative", "Axis", "Markers", "First", "Last", "High", "Low"):
            etree.SubElement(self.element, f"{X14}color{name}", rgb="FF376092")
        self.lines = etree.SubElement(self.element, f"{X14}sparklines")
        self._plot(sources[0].row_count == len(cells))

    def _plot(self, by_rows):
        block, sources = self.sources[0], self.sources
        top, left, height, width = block.bounds[0] - 1, block.bounds[1] - 1, block.row_count, block.column_count
        if len(sources) == 1:
            rows = [(top + at, left, 1, width) for at in range(height)]
            boxes = rows if by_rows else [(top, left + at, height, 1) for at in range(width)]
            sources = [block.worksheet.get_range_by_indexes(*box) for box in boxes]
        self.lines.clear()
        for cell, source in zip(self.cells, sources, strict=True):
            line = etree.SubElement(self.lines, f"{X14}sparkline")
            etree.SubElement(line, f"{XM}f").text, etree.SubElement(line, f"{XM}sqref").text = source.address, cell

    PlotBy = property(
        fset=lambda self, way: self._plot(constant_name("excel", "XlSparklineRowCol", way) == "xlSparklineRowsSquare")
    )


class SparklineGroups:
    def __init__(self, content):
        self.content = content

    def Add(self, kind, source):
        place = self.content
        cells = [place.sheet.cell(row, column).coordinate for row in place.rows for column in place.columns]
        group = SparklineGroup(kind, cells, [place.workbook.range_at(each) for each in source.split(",")])
        groups_of(place.sheet).append(group.element)
        return group

    def Clear(self):
        worksheet = self.content.worksheet
        relocate_sparklines(
            worksheet.sheet, lambda cell: "" if worksheet.get_range(cell).overlaps(self.content) else cell
        )


@com_members_of("excel", "Range")
class _:
    SparklineGroups = property(lambda self: SparklineGroups(self.content))
