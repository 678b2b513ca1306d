"""The way from a label to the colour of its text (the page on ChartFormat.TextFrame2)."""

from types import SimpleNamespace


class ColorFormat:
    def __init__(self, assign):
        self._assign = assign

    RGB = property(fset=lambda self, number: self._assign(number.to_bytes(3, "little").hex().upper()))


def text_frame(assign):
    """`assign` takes the colour as RRGGBB."""
    font = SimpleNamespace(com_type="Font2", Fill=SimpleNamespace(com_type="FillFormat", ForeColor=ColorFormat(assign)))
    return SimpleNamespace(com_type="TextFrame2", TextRange=SimpleNamespace(com_type="TextRange2", Font=font))
