"""Breaking text into lines as PowerPoint does, to learn how much room it takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from office_mcp.common.font_widths import metrics_of
from office_mcp.common.scripts import scripts_in
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.inheritance import ResolvedParagraph, Spacing, TextFrame
from office_mcp.powerpoint.package.markup import A, local_name, parse_flag, parse_percentage, points
from office_mcp.powerpoint.package.slide_parts import Shape

LINE = 1.2
"""Single spacing, in font sizes."""
_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
_WORD = re.compile(f"\v|[{_EAST_ASIAN}] *|[^ \v{_EAST_ASIAN}-]*-+ *|[^ \v{_EAST_ASIAN}-]+ *| +")


@dataclass(frozen=True)
class Extent:
    """The width and height that laid-out text takes, in points."""

    width: float
    height: float
    exact: bool
    """False if a font's widths had to be estimated."""


def _characters(paragraph: ResolvedParagraph, scale: float) -> tuple[str, list[float], list[float]]:
    """Returns the text as it is shown, the distance from its start to each character, and each one's font size."""
    text, advances, sizes = "", list[float](), list[float]()
    for run in paragraph.runs:
        words, metrics = run.text.upper() if run.capitals else run.text, metrics_of(run.font, run.bold)
        text += words
        advances += [metrics.advance(character) * run.size * scale + run.spacing for character in words]
        sizes += [run.size * scale] * len(words)
    return text, [0, *accumulate(advances)], sizes


def words_wider_than(frame: TextFrame, room: float) -> Iterator[str]:
    """Yields the words that no line of this length can hold, with a margin for what the widths may be off by."""
    scale = parse_percentage(None if frame.autofit is None else frame.autofit.get("fontScale"))
    for paragraph in frame.paragraphs:
        text, reach, _ = _characters(paragraph, scale)
        margin = 1.03 if all(metrics_of(run.font, run.bold).exact for run in paragraph.runs) else 1.15
        for found in _WORD.finditer(text):
            word = found[0].rstrip(" \v")
            width = reach[found.start() + len(word)] - reach[found.start()]
            # Tabs and scripts that are written without spaces have places to break that are not measured here.
            is_one_word = len(word) > 1 and "\t" not in word and scripts_in(word) <= {"latin"}
            hangs_out = found.start() == 0 and not paragraph.bulleted
            line = room - paragraph.margin - (min(paragraph.indent, 0) if hangs_out else 0)
            # A box that is too narrow for two letters stacks them on purpose.
            if is_one_word and width > line * margin > 2 * width / len(word):
                yield word


def _lines(paragraph: ResolvedParagraph, room: float, scale: float) -> Iterator[tuple[float, float]]:
    """Each line's right end and largest font size."""
    text, reach, sizes = _characters(paragraph, scale)
    margin = paragraph.margin
    at = margin + (max(paragraph.indent, 0) if paragraph.bulleted else paragraph.indent)
    end, size = at, 0.0
    for word in _WORD.finditer(text):
        first, last = word.span()
        ink = reach[first + len(word[0].rstrip(" \v"))] - reach[first]
        if word[0] == "\v" or (size and at + ink > room):
            yield end, size or sizes[first]
            at, end, size = margin, margin, 0
        if word[0] != "\v":
            size = max(size, *sizes[first:last])
            # A word that is wider than the line is cut.
            while at + ink > room > margin + size:
                yield room, size
                at -= room - margin
            end, at = at + ink, at + reach[last] - reach[first]
    yield end, size or paragraph.runs[-1].size * scale


def _gap(spacing: Spacing, size: float) -> float:
    return spacing.points + spacing.lines * size * LINE


def extent_of(frame: TextFrame, room: float) -> Extent:
    autofit = frame.autofit
    shrunk = dict(autofit.attrib) if autofit is not None and local_name(autofit) == "normAutofit" else {}
    scale, tighter = parse_percentage(shrunk.get("fontScale")), parse_percentage(shrunk.get("lnSpcReduction"), 0)
    paragraphs = list(frame.paragraphs)
    # Empty lines at the end take room but show nothing.
    while len(paragraphs) > 1 and not any(run.text.strip() for run in paragraphs[-1].runs):
        paragraphs.pop()
    width = height = 0.0
    for paragraph in paragraphs:
        lines = list(_lines(paragraph, room, scale))
        width = max(width, *(end for end, _ in lines))
        height += sum(paragraph.line.points or size * LINE * (paragraph.line.lines - tighter) for _, size in lines)
        if paragraph is not paragraphs[0]:
            height += _gap(paragraph.before, lines[0][1])
        if paragraph is not paragraphs[-1]:
            height += _gap(paragraph.after, lines[-1][1])
    return Extent(width, height, all(metrics_of(run.font, run.bold).exact for each in paragraphs for run in each.runs))


def line_room(shape: Shape, frame: TextFrame) -> float:
    """Returns how long a line of the shape's text can be."""
    left, top, right, bottom = frame.insets
    box, columns = shape.box, int(frame.setting("numCol", "1"))
    length = box.width - left - right if frame.setting("vert", "horz") == "horz" else box.height - top - bottom
    return (length - points(frame.setting("spcCol")) * (columns - 1)) / columns


def _cell_margin(cell: Element, side: str) -> float:
    given = next((each.get(f"mar{side}") for each in cell.iterfind(f"{A}tcPr")), None)
    return points(given, 7.2 if side in "LR" else 3.6)


def cell_rooms(shape: Shape) -> Iterator[list[tuple[Element, float]]]:
    """Yields for each row of a table the cells that no merged cell covers, with how long their lines can be."""
    widths = [] if shape.table is None else [points(column.get("w")) for column in shape.table.iter(f"{A}gridCol")]
    for cells in shape.cells:
        yield [
            (
                cell,
                sum(widths[at : at + int(cell.get("gridSpan", "1"))])
                - _cell_margin(cell, "L")
                - _cell_margin(cell, "R"),
            )
            for at, cell in enumerate(cells)
            if not any(parse_flag(cell.get(name)) for name in ("hMerge", "vMerge"))
        ]


def text_box(shape: Shape, frame: TextFrame) -> tuple[Box, bool]:
    """Where a shape's text is drawn, and whether its font's widths were known."""
    left, top, right, bottom = frame.insets
    box = shape.box
    inner = Box(box.left + left, box.top + top, box.width - left - right, box.height - top - bottom)
    upright = frame.setting("vert", "horz") == "horz"
    length, columns = inner.width if upright else inner.height, int(frame.setting("numCol", "1"))
    extent = extent_of(frame, 1e6 if frame.setting("wrap") == "none" else line_room(shape, frame))
    width, height = length if columns > 1 else extent.width, extent.height / columns
    if not upright:
        return inner.centred_box(height, width), extent.exact
    aligns = {paragraph.align for paragraph in frame.paragraphs}
    width = width if len(aligns) == 1 else max(width, inner.width)
    across = {"ctr": 0.5, "r": 1}.get(aligns.pop(), 0) if aligns else 0
    down = {"ctr": 0.5, "b": 1}.get(frame.setting("anchor"), 0)
    drawn = Box(inner.left + (inner.width - width) * across, inner.top + (inner.height - height) * down, width, height)
    return drawn, extent.exact


def table_height(shape: Shape) -> float:
    """Returns the table's height once its rows have grown to hold their text."""
    assert shape.table is not None
    total = 0.0
    for row, cells in zip(shape.table.iterfind(f"{A}tr"), cell_rooms(shape), strict=True):
        heights = [
            extent_of(TextFrame(shape, cell), room).height + _cell_margin(cell, "T") + _cell_margin(cell, "B")
            for cell, room in cells
            if cell.get("rowSpan", "1") == "1"
        ]
        total += max([points(row.get("h")), *heights])
    return total
