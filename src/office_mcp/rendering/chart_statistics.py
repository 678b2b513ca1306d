"""The figures that Office works out for its newer charts: bins, quartiles and the tiles of a treemap."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from office_mcp.ooxml.charts.content import Settings

_MOST_BINS = 1000


class Bin(NamedTuple):
    """One bar of a histogram."""

    label: str
    size: int


class Spread(NamedTuple):
    """What one box shows."""

    lowest: float
    first_quartile: float
    median: float
    third_quartile: float
    highest: float
    mean: float
    outliers: list[float]


class Tile(NamedTuple):
    """A rectangle of a treemap."""

    left: float
    top: float
    width: float
    height: float


def _scott_width(values: Sequence[float]) -> float:
    """Office's automatic width is Scott's normal reference rule, which it shows to two significant digits."""
    deviation = statistics.stdev(values) if len(values) > 1 else 0
    return float(f"{3.5 * deviation / len(values) ** (1 / 3):.2g}")


def histogram(values: Sequence[float], bins: Settings) -> list[Bin]:
    """A bin holds the values above its lower edge and up to its upper one. The first also holds its lower edge."""
    given = {name: value for name, value in bins.items() if value != "auto"}
    under, over = given.get("underflow"), given.get("overflow")
    low, high = min(values) if under is None else under, max(values) if over is None else over
    if "count" in given:
        width = (high - low) / max(given["count"] - (under is not None) - (over is not None), 1)
    else:
        width = given.get("width") or _scott_width(values)
    width = max(width, (high - low) / _MOST_BINS) or 1
    sizes = [0] * max(math.ceil(round((high - low) / width, 9)), 1)
    for value in values:
        if (under is None or value > under) and (over is None or value <= over):
            sizes[min(max(math.ceil(round((value - low) / width, 9)) - 1, 0), len(sizes) - 1)] += 1
    edges = [low + step * width for step in range(len(sizes) + 1)]
    edges[-1] = edges[-1] if over is None else over
    texts = [f"{float(f'{edge:.6g}'):,.12g}" for edge in edges]
    found = [
        Bin(f"{'[' if at == 0 and under is None else '('}{texts[at]}, {texts[at + 1]}]", size)
        for at, size in enumerate(sizes)
    ]
    first = [] if under is None else [Bin(f"≤ {texts[0]}", sum(value <= under for value in values))]
    last = [] if over is None else [Bin(f"> {texts[-1]}", sum(value > over for value in values))]
    return [*first, *found, *last]


def spread(values: Sequence[float], inclusive: bool = False) -> Spread:
    """Whiskers reach the farthest values within one and a half times the box's height."""
    quartiles = [values[0]] * 3
    if len(values) > 1:
        quartiles = statistics.quantiles(values, n=4, method="inclusive" if inclusive else "exclusive")
    first, median, third = (min(max(each, min(values)), max(values)) for each in quartiles)
    reach = 1.5 * (third - first)
    inside = [value for value in values if first - reach <= value <= third + reach]
    outliers = sorted(set(values) - set(inside))
    return Spread(min(*inside, first), first, median, third, max(*inside, third), statistics.fmean(values), outliers)


def _worst_ratio(areas: Sequence[float], side: float) -> float:
    thickness = sum(areas) / side
    return max(max(areas) / thickness**2, thickness**2 / min(areas))


def tiles(sizes: Sequence[float], room: Tile) -> list[Tile]:
    """Fill `room` with a tile for each size, in rows that keep them near to square. The sizes are in falling order."""
    scale = room.width * room.height / sum(sizes)
    areas, found = [size * scale for size in sizes], list[Tile]()
    while areas:
        side, taken = max(min(room.width, room.height), 1e-9), 1
        while taken < len(areas) and _worst_ratio(areas[: taken + 1], side) <= _worst_ratio(areas[:taken], side):
            taken += 1
        row, areas = areas[:taken], areas[taken:]
        thickness, start, is_wide = sum(row) / side, 0.0, room.width >= room.height
        for length in (area / thickness for area in row):
            upright = Tile(room.left, room.top + start, thickness, length)
            found.append(upright if is_wide else Tile(room.left + start, room.top, length, thickness))
            start += length
        beside = Tile(room.left + thickness, room.top, room.width - thickness, room.height)
        room = beside if is_wide else Tile(room.left, room.top + thickness, room.width, room.height - thickness)
    return found
