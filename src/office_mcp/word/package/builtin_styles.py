"""Our look for Word's built-in styles, used in a blank document and wherever a document lacks one.

A file stores a built-in style under its English name whatever the language of Word; only the id is translated.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

StyleKind = Literal["paragraph", "character", "table", "numbering"]


@dataclass(frozen=True)
class BuiltinStyle:
    """One of Word's built-in styles, with the definition that we write for it."""

    name: str
    kind: StyleKind = "paragraph"
    properties: str = ""
    """The definition's property elements, as XML with the prefix `w`."""
    based_on: str | None = "Normal"
    next: str | None = None
    in_gallery: bool = False
    on_demand: bool = False
    """A new document gets it only when it is first used."""

    @property
    def id(self) -> str:
        return _IDS.get(self.name) or "".join(word[0].upper() + word[1:] for word in self.name.split())

    @property
    def portable_name(self) -> str | None:
        """The name in Office.js's `BuiltInStyleName`, which works in every language of Word. None if it has none."""
        return None if self.name in _NOT_PORTABLE else self.name.title().replace(" ", "")

    def xml(self, style_id: str, based_on: str | None, next_style: str | None) -> str:
        default = ' w:default="1"' if self.based_on is None else ""
        return (
            f'<w:style w:type="{self.kind}"{default} w:styleId="{style_id}"><w:name w:val="{self.name}"/>'
            + (f'<w:basedOn w:val="{based_on}"/>' if based_on else "")
            + (f'<w:next w:val="{next_style}"/>' if next_style else "")
            + ("<w:qFormat/>" if self.in_gallery else '<w:uiPriority w:val="99"/><w:unhideWhenUsed/>')
            + f"{self.properties}</w:style>"
        )


_IDS = {"Normal Table": "TableNormal"} | {f"toc {level}": f"TOC{level}" for level in range(1, 10)}
_NOT_PORTABLE = {
    "Default Paragraph Font", "Normal Table", "No List", "Body Text", "HTML Preformatted", "HTML Code",
    "annotation text", "annotation reference", "Placeholder Text", "table of figures",
}  # fmt: skip
_LOWER_CASE_NAME = re.compile(r"(heading|toc|index) \d|caption|header|footer|(foot|end)note (text|reference)")
_HEADING_COLOUR = '<w:color w:val="1F3A5F"/>'
_GREY = '<w:color w:val="555555"/>'
_TIGHT = '<w:spacing w:after="0" w:line="240" w:lineRule="auto"/>'
_MONOSPACE = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/>'
_SUPERSCRIPT = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
_PLAIN_FONT = "Default Paragraph Font"


def _size(points: float) -> str:
    return f'<w:sz w:val="{round(points * 2)}"/><w:szCs w:val="{round(points * 2)}"/>'


def _heading(level: int) -> BuiltinStyle:
    points, before = {1: (18, 360), 2: (14, 280), 3: (12, 240)}.get(level, (11, 200))
    weight = ("<w:b/><w:bCs/>" if level <= 5 else "") + ("<w:i/><w:iCs/>" if level >= 5 else "")
    properties = (
        f'<w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="{before}" w:after="100"/>'
        f'<w:outlineLvl w:val="{level - 1}"/></w:pPr><w:rPr>{weight}{_HEADING_COLOUR}{_size(points)}</w:rPr>'
    )
    return BuiltinStyle(f"heading {level}", properties=properties, next="Normal", in_gallery=level <= 4)


def _contents_entry(level: int) -> BuiltinStyle:
    properties = f'<w:pPr><w:spacing w:after="80"/><w:ind w:left="{(level - 1) * 240}"/></w:pPr>'
    return BuiltinStyle(f"toc {level}", properties=properties, next="Normal")


_SIDES = ("top", "left", "bottom", "right", "insideH", "insideV")
_GRID = "".join(f'<w:{side} w:val="single" w:sz="4" w:space="0" w:color="A6A6A6"/>' for side in _SIDES)
_CELL_MARGINS = (
    '<w:tblCellMar><w:top w:w="{0}" w:type="dxa"/><w:left w:w="108" w:type="dxa"/>'
    '<w:bottom w:w="{0}" w:type="dxa"/><w:right w:w="108" w:type="dxa"/></w:tblCellMar>'
)


def _table_style(name: str, sides: Sequence[str], filled_heading: bool = False, banded: bool = False) -> BuiltinStyle:
    def border(side: str, size: int = 4, colour: str = "BFC7D1") -> str:
        return f'<w:{side} w:val="single" w:sz="{size}" w:space="0" w:color="{colour}"/>'

    def part(kind: str, font: str, cell: str) -> str:
        return f'<w:tblStylePr w:type="{kind}"><w:rPr>{font}</w:rPr><w:tcPr>{cell}</w:tcPr></w:tblStylePr>'

    bold, fill = "<w:b/><w:bCs/>", '<w:shd w:val="clear" w:color="auto" w:fill="{}"/>'
    if filled_heading:
        heading = part("firstRow", f'{bold}<w:color w:val="FFFFFF"/>', fill.format("1F3A5F"))
    else:
        heading = part("firstRow", bold, f"<w:tcBorders>{border('bottom', 12, '1F3A5F')}</w:tcBorders>")
    properties = (
        '<w:pPr><w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/></w:pPr>'
        f'<w:tblPr><w:tblStyleRowBandSize w:val="1"/><w:tblBorders>{"".join(map(border, sides))}</w:tblBorders>'
        f"{_CELL_MARGINS.format(50)}</w:tblPr>{heading}{part('lastRow', bold, '')}{part('firstCol', bold, '')}"
    )
    bands = part("band1Horz", "", fill.format("F1F4F8")) if banded else ""
    return BuiltinStyle(name, "table", properties + bands, "Normal Table", on_demand=True)


_STYLES = [
    BuiltinStyle("Normal", based_on=None, in_gallery=True),
    BuiltinStyle(_PLAIN_FONT, "character", based_on=None),
    BuiltinStyle(
        "Normal Table", "table", f'<w:tblPr><w:tblInd w:w="0" w:type="dxa"/>{_CELL_MARGINS.format(0)}</w:tblPr>', None
    ),
    BuiltinStyle("No List", "numbering", based_on=None),
    *map(_heading, range(1, 10)),
    *map(_contents_entry, range(1, 10)),
    BuiltinStyle(
        "Title",
        properties='<w:pPr><w:keepNext/><w:spacing w:after="160" w:line="240" w:lineRule="auto"/></w:pPr>'
        f"<w:rPr><w:b/><w:bCs/>{_HEADING_COLOUR}{_size(28)}</w:rPr>",
        next="Normal",
        in_gallery=True,
    ),
    BuiltinStyle(
        "Subtitle",
        properties=f'<w:pPr><w:spacing w:after="240"/></w:pPr><w:rPr>{_GREY}{_size(14)}</w:rPr>',
        next="Normal",
        in_gallery=True,
    ),
    BuiltinStyle(
        "Quote",
        properties='<w:pPr><w:pBdr><w:left w:val="single" w:sz="18" w:space="10" w:color="BFBFBF"/></w:pBdr>'
        f'<w:ind w:left="567" w:right="567"/></w:pPr><w:rPr><w:i/><w:iCs/>{_GREY}</w:rPr>',
        next="Normal",
        in_gallery=True,
    ),
    BuiltinStyle(
        "List Paragraph", properties='<w:pPr><w:ind w:left="720"/><w:contextualSpacing/></w:pPr>', in_gallery=True
    ),
    BuiltinStyle("No Spacing", properties=f"<w:pPr>{_TIGHT}</w:pPr>", in_gallery=True),
    BuiltinStyle("Body Text", properties='<w:pPr><w:spacing w:after="120"/></w:pPr>'),
    BuiltinStyle(
        "caption",
        properties=f'<w:pPr><w:spacing w:before="80" w:after="200"/></w:pPr><w:rPr><w:i/>{_GREY}{_size(9)}</w:rPr>',
        next="Normal",
        in_gallery=True,
    ),
    BuiltinStyle(
        "TOC Heading",
        properties='<w:pPr><w:outlineLvl w:val="9"/></w:pPr>',
        based_on="heading 1",
        next="Normal",
    ),
    BuiltinStyle(
        "HTML Preformatted",
        properties='<w:pPr><w:shd w:val="clear" w:color="auto" w:fill="F3F3F3"/>'
        '<w:spacing w:line="240" w:lineRule="auto"/><w:contextualSpacing/></w:pPr>'
        f"<w:rPr>{_MONOSPACE}{_size(9.5)}</w:rPr>",
    ),
    *(
        BuiltinStyle(name, properties=f"<w:pPr>{_TIGHT}</w:pPr><w:rPr>{_size(9.5)}</w:rPr>")
        for name in ("header", "footer", "footnote text", "endnote text")
    ),
    BuiltinStyle("annotation text", properties=f"<w:rPr>{_size(10)}</w:rPr>"),
    BuiltinStyle("annotation reference", "character", f"<w:rPr>{_size(8)}</w:rPr>", _PLAIN_FONT),
    BuiltinStyle("footnote reference", "character", _SUPERSCRIPT, _PLAIN_FONT),
    BuiltinStyle("endnote reference", "character", _SUPERSCRIPT, _PLAIN_FONT),
    BuiltinStyle("Strong", "character", "<w:rPr><w:b/><w:bCs/></w:rPr>", _PLAIN_FONT, in_gallery=True),
    BuiltinStyle("Emphasis", "character", "<w:rPr><w:i/><w:iCs/></w:rPr>", _PLAIN_FONT, in_gallery=True),
    BuiltinStyle(
        "Hyperlink", "character", '<w:rPr><w:color w:val="0B5CAD"/><w:u w:val="single"/></w:rPr>', _PLAIN_FONT
    ),
    BuiltinStyle("HTML Code", "character", f"<w:rPr>{_MONOSPACE}{_size(10)}</w:rPr>", _PLAIN_FONT),
    BuiltinStyle("Placeholder Text", "character", '<w:rPr><w:color w:val="767676"/></w:rPr>', _PLAIN_FONT),
    BuiltinStyle(
        "Table Grid",
        "table",
        f"<w:pPr>{_TIGHT}</w:pPr><w:tblPr><w:tblBorders>{_GRID}</w:tblBorders>{_CELL_MARGINS.format(50)}</w:tblPr>",
        "Normal Table",
    ),
    BuiltinStyle(
        "table of figures",
        properties='<w:pPr><w:spacing w:before="0" w:after="80"/></w:pPr>',
        next="Normal",
        on_demand=True,
    ),
    _table_style("Grid Table 1 Light", _SIDES),
    _table_style("Grid Table 4", _SIDES, filled_heading=True, banded=True),
    _table_style("List Table 2", ("top", "bottom", "insideH"), banded=True),
    _table_style("List Table 3", ("top", "left", "bottom", "right", "insideH"), filled_heading=True),
]


def display_name(name: str) -> str:
    """The name as Word shows it: `heading 1` becomes `Heading 1`."""
    if name == "table of figures":
        return "Table of Figures"
    if not _LOWER_CASE_NAME.fullmatch(name):
        return name
    return name.upper() if name.startswith("toc") else name.title()


def style_key(name: str) -> str:
    """A key for comparing style names, which is equal for `heading 1`, `Heading 1` and `Heading1`."""
    return re.sub(r"[\s_-]", "", name).casefold()


BUILTIN_STYLES = {style_key(style.name): style for style in _STYLES}
