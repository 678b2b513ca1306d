"""Estimating how text wraps in a cell or a shape."""

import math

from office_mcp.common.font_widths import estimate_width

_BOLD_WIDENING = 1.06


def count_lines(text: str, font: str, size: float, bold: bool, width: float) -> int:
    """The lines that text takes in a width of so many points. A word that is too long for one is broken."""
    scale, lines = size * (_BOLD_WIDENING if bold else 1), 0
    space = estimate_width(" ", font) * scale
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in paragraph.split():
            length = estimate_width(word, font) * scale
            if used and used + length > width:
                lines, used = lines + 1, 0
            broken = max(math.ceil(length / width) - 1, 0)
            lines, used = lines + broken, used + length - broken * width + space
    return lines
