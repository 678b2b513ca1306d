"""Excel's built-in cell styles. Excel always has them, but a file holds only those that it uses."""

from typing import NamedTuple

from office_mcp.excel.cells.format_properties import FONT_PROPERTIES, SIDES

Settings = dict[str, bool | int | float | str]

STYLE_PARTS = {
    "number_format": ("number_format",),
    "font": FONT_PROPERTIES,
    "fill": ("fill_color",),
    "border": SIDES,
    "alignment": ("horizontal_alignment", "vertical_alignment", "wrap", "indent", "rotation"),
    "protection": ("locked",),
}
"""A style gives a cell each of these parts whole, or leaves it alone."""


class BuiltInStyle(NamedTuple):
    """How a built-in style differs from Normal."""

    id: int
    """ECMA-376 18.8.7."""
    office_js: str
    """Its value in Excel.BuiltInStyle."""
    settings: Settings
    tint: float = 0
    """Of its fill, or else of its bottom line."""


def _boxed(line: str) -> Settings:
    return dict.fromkeys(SIDES, line)


def _heading(size: int, **more: str) -> Settings:
    return {"bold": True, "font_size": size, "font_color": "text2", **more}


def _accents() -> dict[str, BuiltInStyle]:
    styles = {}
    for number in range(1, 7):
        id, name, fill = 25 + 4 * number, f"Accent{number}", f"accent{number}"
        styles[name] = BuiltInStyle(id, name, {"font_color": "background1", "fill_color": fill})
        for step, percent in enumerate((20, 40, 60), 1):
            settings: Settings = {"font_color": "text1", "fill_color": fill}
            styles[f"{percent}% - {name}"] = BuiltInStyle(
                id + step, f"{name}_{percent}", settings, (100 - percent) / 100
            )
    return styles


BUILT_IN_STYLES = {
    "Normal": BuiltInStyle(0, "Normal", {}),
    "Comma": BuiltInStyle(3, "Comma", {"number_format": '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)'}),
    "Currency": BuiltInStyle(4, "Currency", {"number_format": '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'}),
    "Percent": BuiltInStyle(5, "Percent", {"number_format": "0%"}),
    "Comma [0]": BuiltInStyle(6, "WholeComma", {"number_format": '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)'}),
    "Currency [0]": BuiltInStyle(7, "WholeDollar", {"number_format": '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)'}),
    "Hyperlink": BuiltInStyle(8, "Hlink", {"font_color": "hyperlink", "underline": "single"}),
    "Followed Hyperlink": BuiltInStyle(9, "HlinkTrav", {"font_color": "followed_hyperlink", "underline": "single"}),
    "Note": BuiltInStyle(10, "Note", {"fill_color": "#FFFFCC", **_boxed("thin #B2B2B2")}),
    "Warning Text": BuiltInStyle(11, "WarningText", {"font_color": "#FF0000"}),
    "Title": BuiltInStyle(15, "SheetTitle", {"font_size": 18, "font_color": "text2"}),
    "Heading 1": BuiltInStyle(16, "Heading1", _heading(15, bottom="thick accent1")),
    "Heading 2": BuiltInStyle(17, "Heading2", _heading(13, bottom="thick accent1"), 0.5),
    "Heading 3": BuiltInStyle(18, "Heading3", _heading(11, bottom="medium accent1"), 0.4),
    "Heading 4": BuiltInStyle(19, "Heading4", _heading(11)),
    "Input": BuiltInStyle(20, "Input", {"font_color": "#3F3F76", "fill_color": "#FFCC99", **_boxed("thin #7F7F7F")}),
    "Output": BuiltInStyle(
        21, "Output", {"font_color": "#3F3F3F", "bold": True, "fill_color": "#F2F2F2", **_boxed("thin #3F3F3F")}
    ),
    "Calculation": BuiltInStyle(
        22, "Calculation", {"font_color": "#FA7D00", "bold": True, "fill_color": "#F2F2F2", **_boxed("thin #7F7F7F")}
    ),
    "Check Cell": BuiltInStyle(
        23,
        "CheckCell",
        {"bold": True, "font_color": "background1", "fill_color": "#A5A5A5", **_boxed("double #3F3F3F")},
    ),
    "Linked Cell": BuiltInStyle(24, "LinkedCell", {"font_color": "#FA7D00", "bottom": "double #FF8001"}),
    "Total": BuiltInStyle(25, "Total", {"bold": True, "top": "thin accent1", "bottom": "double accent1"}),
    "Good": BuiltInStyle(26, "Good", {"font_color": "#006100", "fill_color": "#C6EFCE"}),
    "Bad": BuiltInStyle(27, "Bad", {"font_color": "#9C0006", "fill_color": "#FFC7CE"}),
    "Neutral": BuiltInStyle(28, "Neutral", {"font_color": "#9C5700", "fill_color": "#FFEB9C"}),
    **_accents(),
    "Explanatory Text": BuiltInStyle(53, "ExplanatoryText", {"italic": True, "font_color": "#7F7F7F"}),
}


def parts_with(settings: Settings) -> list[str]:
    """The parts of a style that have any of these properties."""
    return [part for part, properties in STYLE_PARTS.items() if not settings.keys().isdisjoint(properties)]
