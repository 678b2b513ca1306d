"""Table.getBorder, a table's style options, the line and gap between columns, and Document.unprotect (the typings)."""

from docx.oxml.ns import qn

from tests.hosts.word.markup import element
from tests.hosts.word.objects import Content, Document, members_of
from tests.hosts.word.pages import TextColumnCollection
from tests.hosts.word.tables import Table

SIDES = {"Top": "top", "Left": "left", "Bottom": "bottom", "Right": "right"}
SIDES |= {"InsideHorizontal": "insideH", "InsideVertical": "insideV"}


class TableBorder(Content):
    def _set(self, name, given):
        self.element.set(qn(f"w:{name}"), str(given))

    type = property(None, lambda self, name: self._set("val", name.lower()))
    width = property(None, lambda self, points: self._set("sz", round(points * 8)))
    color = property(None, lambda self, colour: self._set("color", colour.removeprefix("#")))


def _look(attribute, bit, inverted=False):
    """ECMA-376, 17.4.55 and its older form with bits."""

    def write(table, on):
        look, on = table.element.tblPr.find(qn("w:tblLook")), bool(on) != inverted
        look.set(qn(f"w:{attribute}"), str(int(on)))
        look.set(qn("w:val"), f"{int(look.get(qn('w:val')), 16) & ~bit | bit * on:04X}")

    return property(None, write)


@members_of(Table)
class _:
    style_total_row, style_first_column = _look("lastRow", 0x40), _look("firstColumn", 0x80)
    style_banded_rows = _look("noHBand", 0x200, inverted=True)

    def get_border(self, location):
        properties = self.element.tblPr
        if (borders := properties.find(qn("w:tblBorders"))) is None:
            borders = properties.insert_element_before(
                element("w:tblBorders"), "w:shd", "w:tblLayout", "w:tblCellMar", "w:tblLook"
            )
        if (side := borders.find(qn(f"w:{SIDES[location]}"))) is None:
            borders.append(side := element(f"w:{SIDES[location]}"))
        return TableBorder(self.document, side)


@members_of(TextColumnCollection)
class _:
    def set_has_line_between(self, on):
        self.element.find(qn("w:cols")).set(qn("w:sep"), str(int(on)))


@members_of(Document)
class _:
    def unprotect(self, password=None):
        self.docx.settings.element.remove_all("w:documentProtection")
