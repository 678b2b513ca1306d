"""The styles part. No format of cells is ever removed, so no cell's index goes stale."""

from copy import deepcopy
from typing import Literal

from lxml import etree

from office_mcp.excel.package.markup import CONTENT_TYPE, MAIN, X, element
from office_mcp.ooxml import xml
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

Table = Literal["fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs"]

_ORDER = (
    *("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs", "tableStyles"),
    *("colors", "extLst"),
)
_FIRST_CUSTOM_FORMAT = 164
_XF = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"'
BLANK_STYLES = (
    f'<styleSheet xmlns="{MAIN}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/>'
    '</fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    f'<cellStyleXfs count="1">{_XF}/></cellStyleXfs><cellXfs count="1">{_XF} xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
# As Excel spells them in US English, which differs from ECMA-376 18.8.30 for 14, 22, 37 to 40 and 47.
BUILT_IN_FORMATS = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00", "$#,##0_);($#,##0)", "$#,##0_);[Red]($#,##0)"])),
    **dict(enumerate(["$#,##0.00_);($#,##0.00)", "$#,##0.00_);[Red]($#,##0.00)", "0%", "0.00%", "0.00E+00"], 7)),
    **dict(enumerate(["# ?/?", "# ??/??", "m/d/yyyy", "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM"], 12)),
    **dict(enumerate(["h:mm:ss AM/PM", "h:mm", "h:mm:ss", "m/d/yyyy h:mm"], 19)),
    **dict(enumerate(["#,##0_);(#,##0)", "#,##0_);[Red](#,##0)", "#,##0.00_);(#,##0.00)"], 37)),
    40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)',
    42: '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)',
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
}
# East Asian editions give these ids dates and times of their own.
_REGIONAL_FORMATS = {
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy/m/d"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}
# The currency symbol of these follows the reader's region, so a code with a dollar sign is stored as a custom one.
_FORMAT_IDS = {code: id for id, code in BUILT_IN_FORMATS.items() if "$" not in code}


def _identity(entry: Element) -> object:
    return entry.tag, frozenset(entry.attrib.items()), tuple(map(_identity, entry.iterchildren(etree.Element)))


class Styles:
    """Looks up and adds the fonts, fills, borders, number formats and cell styles of a workbook."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._part = package.related(package.main_part, "styles")
        self.tree = package.xml(self._part) if self._part else xml.parse(BLANK_STYLES)
        self._entries: dict[Table, list[Element]] = {}
        self._indexes: dict[Table, dict[object, int]] = {}
        self._codes: dict[int, str] = {}
        formats = self.tree.iterfind(f"{X}numFmts/{X}numFmt")
        self._custom = {int(entry.get("numFmtId", 0)): entry.get("formatCode", "General") for entry in formats}

    def edit(self) -> Element:
        """The tree, marked for saving."""
        if self._part is None:
            self._part = "xl/styles.xml"
            self._package.put(self._part, self.tree, CONTENT_TYPE.format("styles"))
            self._package.relate(self._package.main_part, self._part, "styles")
        return self._package.edit(self._part)

    def edit_entries(self, table: Table) -> list[Element]:
        """A table's entries, for changing in place. That changes every cell that uses them."""
        self.edit()
        self._indexes.pop(table, None)
        return self.entries(table)

    def entries(self, table: Table) -> list[Element]:
        if table not in self._entries:
            self._entries[table] = self.tree.findall(f"{X}{table}/*")
        return self._entries[table]

    def get(self, table: Table, index: int) -> Element:
        """An entry, for reading; change a `deepcopy`. An index that the table lacks gives the default, as in Excel."""
        entries = self.entries(table) or xml.parse(BLANK_STYLES).findall(f"{X}{table}/*") or [element("dxf")]
        return entries[index if index < len(entries) else 0]

    def add(self, table: Table, entry: Element) -> int:
        """The index of an entry like this one, which is added if there is none."""
        if table not in self._indexes:
            known = reversed(list(enumerate(self.entries(table))))
            self._indexes[table] = {_identity(each): index for index, each in known}
            for default in () if self.entries(table) else xml.parse(BLANK_STYLES).findall(f"{X}{table}/*"):
                self.add(table, default)
        if (identity := _identity(entry)) not in self._indexes[table]:
            self._indexes[table][identity] = self.append(table, deepcopy(entry))
        return self._indexes[table][identity]

    def append(self, table: Table, entry: Element) -> int:
        """Add this very entry, even if there is one like it. Returns its index."""
        parent, entries = xml.child_in_order(self.edit(), f"{X}{table}", _ORDER), self.entries(table)
        parent.append(entry)
        entries.append(entry)
        parent.set("count", str(len(entries)))
        return len(entries) - 1

    def replace(self, table: Table, index: int, entry: Element) -> None:
        """Change an entry, and with it everything that has its index."""
        entries, known = self.entries(table), self._indexes.get(table, {})
        if known.get(_identity(entries[index])) == index:
            del known[_identity(entries[index])]
        xml.child_in_order(self.edit(), f"{X}{table}", _ORDER).replace(entries[index], entry)
        entries[index] = entry
        self._codes.pop(index, "")

    def remove_named(self, entry: Element) -> None:
        """Remove a `cellStyle` that no cell's format is based on, with its own format. Later ones are renumbered."""
        index = int(entry.get("xfId", 0))
        is_shared = sum(each.get("xfId") == entry.get("xfId") for each in self.entries("cellStyles")) > 1
        doomed: dict[Table, Element] = {"cellStyles": entry}
        if not is_shared:
            doomed["cellStyleXfs"] = self.get("cellStyleXfs", index)
            for later in (*self.entries("cellStyles"), *self.entries("cellXfs")):
                if int(later.get("xfId", 0)) > index:
                    later.set("xfId", str(int(later.get("xfId", 0)) - 1))
        for table, each in doomed.items():
            parent = xml.child_in_order(self.edit(), f"{X}{table}", _ORDER)
            parent.remove(each)
            self.entries(table).remove(each)
            parent.set("count", str(len(self.entries(table))))
        self._indexes.clear()

    def part_of(self, style: int, part: Literal["font", "fill", "border"]) -> Element:
        tables: dict[str, Table] = {"font": "fonts", "fill": "fills", "border": "borders"}
        return self.get(tables[part], int(self.get("cellXfs", style).get(f"{part}Id", 0)))

    def number_format(self, style: int) -> str:
        if style not in self._codes:
            self._codes[style] = self.format_with_id(int(self.get("cellXfs", style).get("numFmtId", 0)))
        return self._codes[style]

    def format_with_id(self, id: int) -> str:
        return self._custom.get(id) or BUILT_IN_FORMATS.get(id) or _REGIONAL_FORMATS.get(id, "General")

    def number_format_id(self, code: str) -> int:
        known = _FORMAT_IDS | {code: id for id, code in self._custom.items()}
        if code not in known:
            known[code] = id = max([_FIRST_CUSTOM_FORMAT - 1, *self._custom, *self._ids_in_dxfs()]) + 1
            self._custom[id] = code
            formats = xml.child_in_order(self.edit(), f"{X}numFmts", _ORDER)
            formats.append(element("numFmt", numFmtId=str(id), formatCode=code))
            formats.set("count", str(len(formats)))
        return known[code]

    def _ids_in_dxfs(self) -> list[int]:
        return [int(entry.get("numFmtId", 0)) for entry in self.tree.iterfind(f"{X}dxfs/{X}dxf/{X}numFmt")]

    def locked(self, style: int) -> bool:
        protection = self.get("cellXfs", style).find(f"{X}protection")
        return protection is None or protection.get("locked") not in ("0", "false")

    def derive(self, style: int, number_format: str | None = None, **parts: Element) -> int:
        """A style like this one, with another number format, `font`, `fill`, `border`, `alignment` or `protection`."""
        xf = deepcopy(self.get("cellXfs", style))
        if number_format is not None and number_format != self.number_format(style):
            xf.attrib.update({"numFmtId": str(self.number_format_id(number_format)), "applyNumberFormat": "1"})
        tables: dict[str, Table] = {"font": "fonts", "fill": "fills", "border": "borders"}
        for name, part in parts.items():
            if name in tables:
                xf.set(f"{name}Id", str(self.add(tables[name], part)))
            else:
                etree.strip_elements(xf, f"{X}{name}")
                xml.insert_in_order(xf, deepcopy(part), ("alignment", "protection", "extLst"))
            xf.set(f"apply{name.capitalize()}", "1")
        return self.add("cellXfs", xf)
