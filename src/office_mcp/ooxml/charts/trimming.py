"""Cutting the workbook behind a chart down to the cells that the chart shows."""

from collections import defaultdict

from office_mcp.ooxml.charts.content import Point
from office_mcp.ooxml.charts.markup import CX, C, number_of
from office_mcp.ooxml.charts.workbook import Cells, parse_reference, workbook_with
from office_mcp.ooxml.xml import Element


def trimmed_workbook(chart: Element) -> bytes | None:
    """A workbook with the chart's cached values in the cells that it refers to.

    None if the chart refers to a name or to several areas, or has no cache for a reference.
    """
    sheets: dict[str, Cells] = defaultdict(dict)
    for formula in chart.iter("{*}f"):
        holder, found = formula.getparent(), parse_reference(formula.text or "")
        if holder is None or found is None or not (levels := _cached_levels(holder)):
            return None
        sheet, top, left, bottom, right = found
        cells = sheets[sheet]
        # The first level is the innermost, which lies nearest to the values.
        down = len(levels) == right - left + 1 and formula.get("dir") != "row"
        for depth, level in enumerate(levels):
            for index, point in level.items():
                cells[(top + index, right - depth) if down else (bottom - depth, left + index)] = point
    date1904 = any(each.get("val", "1") in ("1", "true") for each in chart.iterchildren(f"{C}date1904"))
    return workbook_with(sheets, date1904) if sheets else None


def _cached_levels(holder: Element) -> list[dict[int, tuple[Point, str]]]:
    if (name := holder.findtext(f"{CX}v")) is not None:
        return [{0: (name, "General")}]
    numeric = holder.tag in (f"{C}numRef", f"{CX}numDim")
    caches = list(holder.iter("{*}lvl")) or [each for each in holder if str(each.tag).endswith("Cache")]
    levels = []
    for cache in caches:
        code = cache.findtext(f"{C}formatCode") or cache.get("formatCode") or "General"
        texts = {int(each.get("idx", "0")): each.findtext(f"{C}v", each.text) for each in cache.iter("{*}pt")}
        levels.append({index: (number_of(text) if numeric else text, code) for index, text in texts.items()})
    return levels
