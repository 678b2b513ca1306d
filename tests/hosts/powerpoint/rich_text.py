"""The fonts of single words, text frames, and the formatting of a table's cells, in Office.js (the typings)."""

import copy

from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.text.text import Font
from pptx.util import Pt

from tests.hosts.members import members_of
from tests.hosts.powerpoint.formats import ALIGNMENTS, ANCHORS, TextFrame, TextRange, rgb, units
from tests.hosts.powerpoint.shapes import Collection, Table, TableCell


def run_properties(shape, span):
    """Of the runs in a span of UTF-16 units, which are split at its ends. Without a span, of all."""
    found, at = [], 0
    for paragraph in shape.text_frame.paragraphs:
        pending = list(paragraph._p.content_children)
        while pending:
            run = pending.pop(0)
            if cut := next((each - at for each in span or () if at < each < at + units(run.text)), None):
                held = run.text.encode("utf-16-le")
                run.addnext(rest := copy.deepcopy(run))
                run.text, rest.text = held[: cut * 2].decode("utf-16-le"), held[cut * 2 :].decode("utf-16-le")
                pending.insert(0, rest)
            if span is None or span[0] <= at < span[1]:
                found.append(run.get_or_add_rPr())
            at += units(run.text)
        at += 1
    return found


def link(shape, properties, address):
    for each in properties:
        each._remove_hlinkClick()
        if address:
            each.add_hlinkClick(shape.part.relate_to(address, RT.HYPERLINK, is_external=True))


def each_run(write):
    def set_(self, value):
        for properties in run_properties(self._shape, self._span):
            write(properties, value)

    return property(fset=set_)


class WordsFont:
    office_class = "ShapeFont"

    def __init__(self, shape, span=None):
        self._shape, self._span = shape, span

    name = each_run(lambda run, name: setattr(Font(run), "name", name))
    size = each_run(lambda run, size: setattr(Font(run), "size", Pt(size)))
    color = each_run(lambda run, colour: setattr(Font(run).color, "rgb", rgb(colour)))
    bold = each_run(lambda run, on: setattr(Font(run), "bold", on))
    italic = each_run(lambda run, on: setattr(Font(run), "italic", on))
    underline = each_run(lambda run, style: setattr(Font(run), "underline", style != "None"))
    strikethrough = each_run(lambda run, on: run.set("strike", "sngStrike" if on else "noStrike"))
    superscript = each_run(lambda run, on: run.set("baseline", "30000" if on else "0"))
    subscript = each_run(lambda run, on: run.set("baseline", "-25000" if on else "0"))


class Hyperlink:
    pass


@members_of(TextRange)
class _:
    @property
    def font(self):
        return WordsFont(self._shape, self._span) if self._span else self.whole_font()

    def set_hyperlink(self, options):
        link(self._shape, run_properties(self._shape, self._span), options["address"])
        return Hyperlink()


def frame_margin(side):
    return property(fset=lambda self, points: setattr(self._shape.text_frame, f"margin_{side}", Pt(points)))


@members_of(TextFrame)
class _:
    left_margin, top_margin, right_margin, bottom_margin = map(frame_margin, ("left", "top", "right", "bottom"))


def border_of(cell, tag):
    """The lines come first among a cell's properties, in this order (ISO 29500, CT_TableCellProperties)."""
    properties, order = cell._tc.get_or_add_tcPr(), [qn(f"a:ln{side}") for side in "LRTB"]
    if properties.find(qn(tag)) is None:
        earlier = order[: order.index(qn(tag))]
        properties.insert(sum(each.tag in earlier for each in properties), parse_xml(f"<{tag} {nsdecls('a')}/>"))
    return properties.find(qn(tag))


def paint(holder, tag, value):
    for earlier in holder.findall(qn("a:solidFill")) + holder.findall(qn("a:noFill")):
        holder.remove(earlier)
    holder.insert(0, fill := holder.makeelement(qn("a:solidFill")))
    etree.SubElement(fill, qn(tag), val=value)


class Border:
    def __init__(self, cell, tag):
        self._cell, self._tag = cell, tag

    color = property(fset=lambda self, colour: paint(border_of(self._cell, self._tag), "a:srgbClr", str(rgb(colour))))
    weight = property(fset=lambda self, points: border_of(self._cell, self._tag).set("w", str(int(Pt(points)))))


class Borders:
    def __init__(self, cell):
        self.left, self.right, self.top, self.bottom = (Border(cell, f"a:ln{side}") for side in "LRTB")


class Margins:
    def __init__(self, cell):
        self._cell = cell

    right = property(fset=lambda self, points: self._cell._tc.get_or_add_tcPr().set("marR", str(int(Pt(points)))))


class CellFill:
    office_class = "ShapeFill"

    def __init__(self, cell):
        self._cell = cell

    def clear(self):
        self._cell.fill.background()

    def set_solid_color(self, colour):
        self._cell.fill.solid()
        self._cell.fill.fore_color.rgb = rgb(colour)


@members_of(TableCell)
class _:
    fill = property(lambda self: CellFill(self._range._shape))
    font = property(lambda self: WordsFont(self._range._shape))
    borders = property(lambda self: Borders(self._range._shape))
    margins = property(lambda self: Margins(self._range._shape))
    vertical_alignment = property(fset=lambda self, name: setattr(self._range._shape, "vertical_anchor", ANCHORS[name]))

    def _align(self, name):
        for paragraph in self._range._shape.text_frame.paragraphs:
            paragraph.alignment = ALIGNMENTS[name]

    horizontal_alignment = property(fset=_align)


class TableColumn:
    def __init__(self, column):
        self._column = column

    width = property(fset=lambda self, points: setattr(self._column, "width", Pt(points)))


class TableRow:
    def __init__(self, row):
        self._row = row

    height = property(fset=lambda self, points: setattr(self._row, "height", Pt(points)))


class TableColumnCollection(Collection):
    def __init__(self, table):
        self.items = list(map(TableColumn, table.columns))


class TableRowCollection(Collection):
    def __init__(self, table):
        self.items = list(map(TableRow, table.rows))


@members_of(Table)
class _:
    columns = property(lambda self: TableColumnCollection(self._table))
    rows = property(lambda self: TableRowCollection(self._table))

    def merge_cells(self, row, column, rows, columns):
        self._table.cell(row, column).merge(self._table.cell(row + rows - 1, column + columns - 1))
