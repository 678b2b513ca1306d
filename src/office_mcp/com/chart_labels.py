"""The colour of a chart's labels, which Excel and PowerPoint set alike."""

from office_mcp.com.dispatch import ComObject, colour_number


def colour_label(label: ComObject, colour: str) -> None:
    """`label` is a DataLabel or a series' DataLabels, and `colour` is `#RRGGBB`."""
    font = label.child("Format").child("TextFrame2").child("TextRange").child("Font")
    font.child("Fill").child("ForeColor").put("RGB", colour_number(colour))
