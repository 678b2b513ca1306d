"""The frame of a new classic chart, in the theme's colours. Its series and its look are then edits to it."""

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.markup import CHART, SHARED, fragment, grey
from office_mcp.ooxml.xml import Element

_AXIS_IDS = '<c:axId val="111111111"/><c:axId val="222222222"/>'
_GROUPINGS = {"stacked": "stacked", "percent": "percentStacked"}


def empty_chart(kind: str, text_size: float, filled: bool) -> Element:
    stacking, _, family = kind.rpartition("_")
    paper = '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>'
    background = f'{paper}<a:ln w="9525">{grey(15)}</a:ln>' if filled else "<a:noFill/><a:ln><a:noFill/></a:ln>"
    return xml.parse(
        f'<c:chartSpace xmlns:c="{CHART}" {SHARED}><c:date1904 val="0"/><c:roundedCorners val="0"/><c:chart>'
        f'<c:autoTitleDeleted val="1"/><c:plotArea><c:layout/>{_plot(family, _GROUPINGS.get(stacking))}'
        f"{_axes(family, stacking)}<c:spPr><a:noFill/></c:spPr></c:plotArea>"
        f'<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart><c:spPr>{background}</c:spPr>'
        f'<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="{round(text_size * 100)}">{grey(75)}</a:defRPr>'
        '</a:pPr><a:endParaRPr lang="en-US"/></a:p></c:txPr></c:chartSpace>'
    )


def empty_plot(kind: str) -> Element:
    stacking, _, family = kind.rpartition("_")
    return fragment(_plot(family, _GROUPINGS.get(stacking)))


def empty_axes(kind: str) -> list[Element]:
    """The category and value axes that `empty_plot` refers to. Slices have none."""
    stacking, _, family = kind.rpartition("_")
    return list(fragment(f"<c:plotArea>{_axes(family, stacking)}</c:plotArea>"))


def _plot(family: str, stacking: str | None) -> str:
    plain, grouping = '<c:varyColors val="0"/>', f'<c:grouping val="{stacking or "standard"}"/>'
    slices = '<c:varyColors val="1"/><c:firstSliceAng val="0"/>'
    bars = (
        f'<c:barDir val="{family[:3]}"/><c:grouping val="{stacking or "clustered"}"/>{plain}'
        f'<c:gapWidth val="70"/><c:overlap val="{100 if stacking else -5}"/>{_AXIS_IDS}'
    )
    body = {
        "column": bars,
        "bar": bars,
        "line": f'{grouping}{plain}<c:marker val="1"/>{_AXIS_IDS}',
        "area": f"{grouping}{plain}{_AXIS_IDS}",
        "pie": slices,
        "doughnut": f'{slices}<c:holeSize val="55"/>',
        "scatter": f'<c:scatterStyle val="lineMarker"/>{plain}{_AXIS_IDS}',
        "bubble": f'{plain}<c:bubbleScale val="70"/><c:showNegBubbles val="0"/>{_AXIS_IDS}',
        "radar": f'<c:radarStyle val="marker"/>{plain}{_AXIS_IDS}',
    }[family]
    tag = f"c:{'bar' if family == 'column' else family}Chart"
    return f"<{tag}>{body}</{tag}>"


def _axes(family: str, stacking: str) -> str:
    if family in ("pie", "doughnut"):
        return ""
    lying, paired = family == "bar", family in ("scatter", "bubble")
    grid = f'<c:majorGridlines><c:spPr><a:ln w="9525">{grey(15)}</a:ln></c:spPr></c:majorGridlines>'
    ticks = '<c:majorTickMark val="none"/><c:minorTickMark val="none"/>'
    between = f'<c:crossBetween val="{"midCat" if paired or family == "area" else "between"}"/>'
    tag, ending = ("valAx", between) if paired else ("catAx", '<c:auto val="1"/><c:noMultiLvlLbl val="0"/>')
    numbers = '"0%" sourceLinked="0"' if stacking == "percent" else '"General" sourceLinked="1"'
    # Bars read from the top, like their table; labels stay at the edge, clear of negative values.
    return (
        f'<c:{tag}><c:axId val="111111111"/><c:scaling><c:orientation val="{"maxMin" if lying else "minMax"}"/>'
        f'</c:scaling><c:delete val="0"/><c:axPos val="{"l" if lying else "b"}"/>'
        f'{grid if paired or family == "radar" else ""}<c:numFmt formatCode="General" sourceLinked="1"/>{ticks}'
        f'<c:tickLblPos val="low"/><c:spPr><a:ln w="9525">{grey(35)}</a:ln></c:spPr><c:crossAx val="222222222"/>'
        f'<c:crosses val="autoZero"/>{ending}</c:{tag}>'
        '<c:valAx><c:axId val="222222222"/><c:scaling><c:orientation val="minMax"/></c:scaling><c:delete val="0"/>'
        f'<c:axPos val="{"b" if lying else "l"}"/>{grid}<c:numFmt formatCode={numbers}/>{ticks}'
        '<c:tickLblPos val="nextTo"/><c:spPr><a:ln><a:noFill/></a:ln></c:spPr><c:crossAx val="111111111"/>'
        f'<c:crosses val="{"max" if lying else "autoZero"}"/>{between}</c:valAx>'
    )
