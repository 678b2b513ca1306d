"""The styles of an .ods file, as cell formats, widths and heights."""

import re
from collections.abc import Iterable

from lxml import etree

from office_mcp.conversion.workbooks.content import CellFormat, Colour, Fill, Font, Line
from office_mcp.ooxml.xml import Element

_ODF = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}".format
OFFICE, TABLE, TEXT, _STYLE, _NUMBER = map(_ODF, ("office", "table", "text", "style", "datastyle"))
_POINTS = {"pt": 1.0, "cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72.0, "pc": 12.0, "px": 0.75}
_LENGTH = re.compile(r"([\d.]+)(pt|cm|mm|in|pc|px)")
_DATE_PARTS = {"day": ("d", "dd"), "month": ("m", "mm"), "year": ("yy", "yyyy"), "day-of-week": ("ddd", "dddd")}
_DATE_PARTS |= {"hours": ("h", "hh"), "minutes": ("m", "mm"), "seconds": ("s", "ss"), "am-pm": ("AM/PM", "AM/PM")}
_HORIZONTAL = {"start": "left", "left": "left", "center": "center", "end": "right", "right": "right"}
_VERTICAL = {"top": "top", "middle": "center"}
_POINTS_PER_INDENT = 9
_USUAL_CONDITIONS = (["value()>=0"], ["value()>0", "value()<0"], ["value()>0", "value()<0", "value()=0"])


def points(length: str | None) -> float | None:
    match = _LENGTH.search(length or "")
    return float(match[1]) * _POINTS[match[2]] if match else None


def _colour(text: str | None) -> Colour:
    match = re.search("#([0-9A-Fa-f]{6})", text or "")
    return f'rgb="FF{match[1].upper()}"' if match else ""


def _line(text: str | None) -> Line:
    if not text or not (width := points(text)) or "none" in text:
        return Line()
    kind = next((kind for kind in ("double", "dashed", "dotted") if kind in text), None)
    weight = next(name for name, most in (("thin", 1), ("medium", 2.2), ("thick", float("inf"))) if width <= most)
    return Line(kind or weight, _colour(text))


def _rotation(angle: str) -> int:
    """Excel counts up to 90 degrees anticlockwise, and then from 91 on clockwise."""
    degrees = int(angle) % 360 if angle.isdigit() else 0
    if degrees >= 270:
        return 450 - degrees
    return degrees if degrees <= 90 else 0


def _digits(part: Element, style: Element) -> str:
    if (places := part.get(f"{_NUMBER}decimal-places")) is None and len(style) == 1:
        return "General"
    whole = "0" * min(int(part.get(f"{_NUMBER}min-integer-digits", 1)), 30) or "#"
    if part.get(f"{_NUMBER}grouping") == "true":
        padded = whole.rjust(4, "#")
        whole = f"{padded[:-3]},{padded[-3:]}"
    return whole + _decimals(places) + "," * (len(part.get(f"{_NUMBER}display-factor", "1")) // 3)


def _decimals(places: str | None) -> str:
    return "." + "0" * min(int(places), 30) if places and int(places) > 0 else ""


def _code_part(part: Element, style: Element) -> str:
    kind, text = etree.QName(part).localname, part.text or ""
    if kind in _DATE_PARTS:
        code = _DATE_PARTS[kind][part.get(f"{_NUMBER}style") == "long"]
        code = "mm" + code if part.get(f"{_NUMBER}textual") == "true" else code
        is_elapsed = style.get(f"{_NUMBER}truncate-on-overflow") == "false" and part.getprevious() is None
        return (f"[{code}]" if is_elapsed else code) + _decimals(part.get(f"{_NUMBER}decimal-places"))
    if kind in ("text", "currency-symbol"):
        plain = "-/:() %" if style.tag == f"{_NUMBER}percentage-style" else "-/:() "
        return re.sub(f"[^{plain}]+", lambda run: '"' + run[0].replace('"', '"\\""') + '"', text)
    if kind in ("number", "scientific-number"):
        return _digits(part, style) + ("E+00" if kind == "scientific-number" else "")
    if kind == "text-properties":
        return "[Red]" if "FF0000" in _colour(next(iter(part.attrib.values()), "")) else ""
    return {"fraction": "# ??/??", "text-content": "@", "boolean": "General"}.get(kind, "")


class Styles:
    """The styles of both of a file's parts, by family and name."""

    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles: dict[tuple[str | None, str | None], Element] = {}
        self._codes: dict[str | None, Element] = {}
        for style in (style for root in roots for group in root for style in group.iterchildren(etree.Element)):
            if style.tag in (f"{_STYLE}style", f"{_STYLE}default-style"):
                self._styles[style.get(f"{_STYLE}family"), style.get(f"{_STYLE}name")] = style
            elif str(style.tag).startswith(_NUMBER):
                self._codes[style.get(f"{_STYLE}name")] = style

    @property
    def has_conditions(self) -> bool:
        return any(style.find(f"{_STYLE}map") is not None for style in self._styles.values())

    def properties(self, family: str, name: str | None) -> dict[str, str]:
        """A style's own and inherited properties, by their names without a prefix."""
        chain: list[Element] = []
        while name and (style := self._styles.get((family, name))) is not None and style not in chain:
            chain.append(style)
            name = style.get(f"{_STYLE}parent-style-name")
        chain += [self._styles[family, None]] if (family, None) in self._styles else []
        elements = (element for style in reversed(chain) for element in (style, *style.iterchildren(etree.Element)))
        return {etree.QName(key).localname: value for element in elements for key, value in element.attrib.items()}

    def _code(self, name: str | None) -> str:
        if (style := self._codes.get(name)) is None:
            return ""
        maps = style.findall(f"{_STYLE}map")
        conditions = [each.get(f"{_STYLE}condition", "").replace(" ", "") for each in maps]
        sections = [self._codes.get(each.get(f"{_STYLE}apply-style-name"), style) for each in maps] + [style]
        codes = ["".join(_code_part(part, each) for part in each.iterchildren(etree.Element)) for each in sections]
        if conditions not in _USUAL_CONDITIONS:
            for position, condition in enumerate(conditions[:2]):
                codes[position] = f"[{condition.removeprefix('value()').replace('!=', '<>')}]{codes[position]}"
        return ";".join(codes)

    def cell_format(self, name: str | None) -> CellFormat:
        found = self.properties("table-cell", name or "Default")
        font = Font(
            (found.get("font-family") or found.get("font-name") or "Arial").strip("'\""),
            points(found.get("font-size")) or 10,
            bold=found.get("font-weight") in ("bold", "600", "700", "800", "900"),
            italic=found.get("font-style") == "italic",
            strike=found.get("text-line-through-style", "none") != "none",
            underline="" if found.get("text-underline-style", "none") == "none" else "single",
            colour=_colour(found.get("color")),
        )
        background, code = _colour(found.get("background-color")), self._code(found.get("data-style-name"))
        return CellFormat(
            0 if code in ("", "General") else code,
            font,
            Fill("solid", background) if background else Fill(),
            tuple(
                _line(found.get(f"border-{side}", found.get("border"))) for side in ("left", "right", "top", "bottom")
            ),
            _HORIZONTAL.get(found.get("text-align", ""), "general"),
            _VERTICAL.get(found.get("vertical-align", ""), "bottom"),
            wrap=found.get("wrap-option") == "wrap",
            indent=min(round((points(found.get("margin-left")) or 0) / _POINTS_PER_INDENT), 250),
            rotation=_rotation(found.get("rotation-angle", "0")),
            locked=found.get("cell-protect") != "none",
        )
