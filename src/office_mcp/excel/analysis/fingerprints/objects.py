"""Later work on a chart, a picture or a conditional format that an edit added or is about to remove."""

from collections.abc import Iterable, Iterator

from office_mcp.excel.cells.addresses import Ref, parse_areas
from office_mcp.excel.formulas.spelling import comparable
from office_mcp.excel.package.drawings import D, drawings_on
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.charts import ChartLookOf, ChartNamed, PutChart, block_of
from office_mcp.excel.primitives.conditional_formats import PlacedRule, PutConditionalFormat, Rule, SheetRules
from office_mcp.excel.primitives.drawings import Box, Drawings, PutImage, StoredImage
from office_mcp.model.app import read_file
from office_mcp.ooxml.charts.content import EXTENDED_KINDS
from office_mcp.ooxml.charts.parts import chart_part_of
from office_mcp.ooxml.fingerprints import drawing_content, fixed_colours


def _layout(references: Iterable[str | None]) -> list[object]:
    """The ranges' sizes and their places among each other, which stay the same when rows are inserted above them."""
    areas = [block.area for block in map(block_of, references) if block]
    return [area.moved(-areas[0].top, -areas[0].left) for area in areas]


def drawing_named(workbook: Workbook, sheet: str, name: str) -> list[object]:
    chart = read_file(workbook, ChartNamed(sheet=sheet, name=name)).chart
    found = drawings_on(workbook.find(sheet), name)
    contents = [drawing_content(workbook.package, each.part, each.element, with_data=False) for each in found]
    return [*contents, chart and _layout(each.values for each in chart.series)]


def was_resized(workbook: Workbook, sheet: str, name: str, box: Box) -> bool:
    """Whether a drawing has another size than `box`. That cannot be told for one that stretches with its cells."""
    size = Box(width=box.width, height=box.height)
    drawings = read_file(workbook, Drawings(sheet=sheet, name=name)).drawings
    return any(
        not drawing.fits(size)
        for drawn, drawing in zip(drawings_on(workbook.find(sheet), name), drawings, strict=True)
        if drawn.anchor.tag != f"{D}twoCellAnchor" or drawn.anchor.get("editAs", "twoCell") != "twoCell"
    )


def chart_differs(workbook: Workbook, put: PutChart) -> bool:
    """Whether a chart differs from what was asked for, other than by Excel's defaults for a new chart."""
    chart = read_file(workbook, ChartNamed(sheet=put.sheet, name=put.name)).chart
    if chart is None or put.source is None:
        return False
    if _layout(each.values for each in chart.series) != _layout(each.values for each in put.source.series):
        return True
    # A chart with options is compared with what was noted when it was read back.
    if put.kind in EXTENDED_KINDS or put.options:
        return False
    look = read_file(workbook, ChartLookOf(sheet=put.sheet, name=put.name))
    titles = [(look.category_title, put.look.category_title), (look.value_title, put.look.value_title)]
    drawn = drawings_on(workbook.find(put.sheet), put.name)
    parts = filter(None, (chart_part_of(workbook.package, each.part, each.element) for each in drawn))
    trees = list(map(workbook.package.xml, parts))
    return (
        chart.kind != put.kind
        or any((found or "") != (asked or "") for found, asked in titles)
        or bool(look.data_labels) != bool(put.look.data_labels)
        or put.look.legend not in (None, look.legend)
        or any(fixed_colours(tree) or tree.find(".//{*}trendline") is not None for tree in trees)
    )


def picture_differs(workbook: Workbook, put: PutImage) -> bool:
    """Whether a picture differs from what was asked for. Its bytes are ignored, since Excel may encode it afresh."""
    found = read_file(workbook, StoredImage(sheet=put.sheet, name=put.name)).image
    elements = [each.element for each in drawings_on(workbook.find(put.sheet), put.name)]
    altered = any(each.attrib for element in elements for each in element.iter("{*}srcRect", "{*}hlinkClick"))
    return altered or bool(found and put.image and found.alt_text != put.image.alt_text)


def rules_over(workbook: Workbook, range: str) -> Iterator[PlacedRule]:
    sheet, area = Ref.of(range)
    rules = read_file(workbook, SheetRules(sheet=sheet, theme_names=False)).rules
    return (each for each in rules if any(map(area.overlaps, parse_areas(each.areas))))


def _settings(rule: Rule) -> object:
    highlight = rule.format and {name: value for name, value in rule.format if value}
    return rule.kind, rule.operator, [*map(comparable, rule.formulas)], rule.text, rule.count, rule.colors, highlight


def rule_differs(workbook: Workbook, put: PutConditionalFormat) -> bool:
    first = next(rules_over(workbook, put.range), None)
    return bool(first and put.rule and (first.rule is None or _settings(first.rule) != _settings(put.rule)))
