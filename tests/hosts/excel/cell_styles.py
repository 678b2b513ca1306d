"""Excel.Style and Range.style (the typings), and Styles and Range.Style (the VBA reference).

A style's format is kept on a cell of a sheet that is not in the workbook, so that a range's members serve for it.
"""

import copy
import functools
import io
import zipfile
from types import SimpleNamespace

from lxml import etree
from openpyxl.styles import NamedStyle
from openpyxl.styles.builtins import styles as BUILT_IN
from openpyxl.worksheet.worksheet import Worksheet as StoredSheet

from tests.hosts.com.applications import Collection
from tests.hosts.excel.formats import require_permitted
from tests.hosts.excel.ranges import Range
from tests.hosts.excel.workbook import Workbook
from tests.hosts.members import com_members_of, forwarded, members_of
from tests.hosts.officejs.batches import OfficeRefusal

PARTS = {"number_format": "applyNumberFormat", "font": "applyFont", "fill": "applyFill", "border": "applyBorder"}
PARTS |= {"alignment": "applyAlignment", "protection": "applyProtection"}


def named_formats(root):
    formats = dict(enumerate(root.iterfind("{*}cellStyleXfs/{*}xf")))
    return {
        each.get("name"): formats.get(int(each.get("xfId")), {}) for each in root.iterfind("{*}cellStyles/{*}cellStyle")
    }


@Workbook.on("opened")
def _(workbook, content):
    workbook.styles = StyleCollection(workbook, content)


@Workbook.on("exporting")
def _(workbook):
    for style in workbook.styles.touched.values():
        style.update_cells()


@Workbook.on("exported")
def _(workbook, parts):
    """openpyxl forgets which parts a style includes."""
    if len(workbook.book._named_styles) > 1:
        root = etree.fromstring(parts["xl/styles.xml"])
        for name, xf in named_formats(root).items():
            xf.attrib.update({flag: str(int(part in workbook.styles.parts_of(name))) for part, flag in PARTS.items()})
        parts["xl/styles.xml"] = etree.tostring(root)


def includes(part):
    return property(fset=lambda self, on: (self.parts.add if on else self.parts.discard)(part))


def of_format(name):
    return property(
        lambda self: getattr(self.range.format, name), lambda self, value: setattr(self.range.format, name, value)
    )


class Style:
    font, fill, borders = map(of_format, ("font", "fill", "borders"))
    horizontal_alignment, vertical_alignment = of_format("horizontal_alignment"), of_format("vertical_alignment")
    wrap_text, indent_level, text_orientation = map(of_format, ("wrap_text", "indent_level", "text_orientation"))
    number_format = property(fset=lambda self, code: setattr(self.cell, "number_format", code))
    locked = property(fset=lambda self, locked: setattr(self.range.format.protection, "locked", locked))
    include_number, include_font, include_patterns = map(includes, ("number_format", "font", "fill"))
    include_border, include_alignment, include_protection = map(includes, ("border", "alignment", "protection"))

    def __init__(self, collection, stored):
        self.collection, self.stored, self.parts = collection, stored, collection.parts_of(stored.name)
        workbook = collection.workbook
        self.range = Range(SimpleNamespace(workbook=workbook, sheet=StoredSheet(workbook.book, "style")), 2, 2, 2, 2)
        self.cell = self.range.sheet.cell(2, 2)
        for part in PARTS:
            setattr(self.cell, part, copy.copy(getattr(stored, part)))

    def cells(self):
        sheets = self.collection.workbook.book.worksheets
        return [cell for sheet in sheets for cell in sheet._cells.values() if cell.style == self.stored.name]

    def update_cells(self, model=None):
        """A cell's part follows its style unless the cell has one of its own."""
        for part in PARTS:
            old, new = getattr(self.stored, part), copy.copy(getattr(model or self.cell, part))
            if new != old:
                for cell in self.cells():
                    if copy.copy(getattr(cell, part)) == old:
                        setattr(cell, part, new)
                setattr(self.stored, part, new)

    def delete(self):
        book = self.collection.workbook.book
        self.update_cells(book._named_styles[0])
        names = {cell: cell.style for sheet in book.worksheets for cell in sheet._cells.values() if cell.has_style}
        book._named_styles.remove(self.stored)
        del self.collection.touched[self.stored.name]
        for index, style in enumerate(book._named_styles):
            style._style.xfId = index
        for cell, name in names.items():
            cell._style.xfId = book.named_styles.index(name) if name in book.named_styles else 0


class StyleCollection:
    def __init__(self, workbook, content):
        self.workbook, self.content, self.touched, self._parts = workbook, content, {}, {}

    @functools.cached_property
    def _opened_formats(self):
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            return named_formats(etree.fromstring(archive.read("xl/styles.xml")))

    def parts_of(self, name):
        xf = self._opened_formats.get(name, {})
        return self._parts.setdefault(
            name, {part for part, flag in PARTS.items() if xf.get(flag, "1") in ("1", "true")}
        )

    def _like_normal(self, name, **more):
        normal = self.workbook.book._named_styles[0]
        return NamedStyle(name, **{part: copy.copy(getattr(normal, part)) for part in PARTS} | more)

    def add(self, name):
        if name in self.workbook.book.named_styles:
            raise OfficeRefusal("ItemAlreadyExists")
        self.workbook.book.add_named_style(self._like_normal(name))

    def _add_built_in(self, name):
        """openpyxl has them as an Excel with a 12 point Normal wrote them. They include what differs from it."""
        model, normal = BUILT_IN[name], BUILT_IN["Normal"]
        own = {part: copy.copy(getattr(model, part)) for part in PARTS if getattr(model, part) != getattr(normal, part)}
        if "font" in own and model.font.sz == normal.font.sz:
            own["font"].sz = self.workbook.book._named_styles[0].font.sz
        self.workbook.book.add_named_style(self._like_normal(name, builtinId=model.builtinId, **own))
        self._parts[name] = set(own)

    def get_item(self, name):
        book = self.workbook.book
        if name not in book.named_styles and name in BUILT_IN:
            self._add_built_in(name)
        if name not in book.named_styles:
            raise OfficeRefusal("ItemNotFound")
        if name not in self.touched:
            self.touched[name] = Style(self, book._named_styles[name])
        return self.touched[name]


@members_of(Range)
class _:
    def _apply_style(self, name):
        require_permitted(self, None)
        style = self.workbook.styles.get_item(name)
        style.update_cells()
        for row in self.rows:
            for column in self.columns:
                cell = self.sheet.cell(row, column)
                own = {part: copy.copy(getattr(cell, part)) for part in PARTS if part not in style.parts}
                cell.style = name
                for part, value in own.items():
                    setattr(cell, part, value)

    style = property(fset=_apply_style)


def com_style(range, style):
    """A COM range over the style's cell, with the members that only a style has."""
    members = {"IncludeNumber": "include_number", "IncludeFont": "include_font", "IncludePatterns": "include_patterns"}
    members |= {f"Include{part.capitalize()}": f"include_{part}" for part in ("border", "alignment", "protection")}
    members["NumberFormat"] = "number_format"
    own = {key: property(fset=lambda _, on, name=name: setattr(style, name, on)) for key, name in members.items()}
    return type("Style", (range,), {**own, "Delete": lambda _: style.delete()})(style.range)


class Styles(Collection):
    def __init__(self, workbook):
        super().__init__("Styles", [])
        self.content, self.range = workbook.content.styles, type(workbook.ActiveSheet.Range("A1"))

    def Item(self, name):
        return com_style(self.range, self.content.get_item(name))

    def Add(self, name):
        self.content.add(name)
        return self.Item(name)


@com_members_of("excel", "Workbook")
class _:
    Styles = property(Styles)


@com_members_of("excel", "Range")
class _:
    Style = forwarded("style")
