"""The shapes that can be drawn: our name, then the file format's and Office.js's."""

from typing import Annotated

from pydantic import AfterValidator

_SAME = (
    "ellipse triangle diamond parallelogram trapezoid pentagon hexagon octagon chevron home_plate right_arrow "
    "left_arrow up_arrow down_arrow left_right_arrow up_down_arrow star4 star5 star6 heart cloud lightning_bolt can "
    "cube donut plus frame funnel gear6 left_brace right_brace left_bracket right_bracket folded_corner "
    "wedge_rect_callout wedge_ellipse_callout cloud_callout flow_chart_process flow_chart_decision "
    "flow_chart_document flow_chart_terminator flow_chart_input_output flow_chart_magnetic_disk"
)


def _both(name: str) -> tuple[str, str]:
    office = "".join(word.capitalize() for word in name.split("_"))
    return office[0].lower() + office[1:], office


PRESETS = {
    "rectangle": ("rect", "Rectangle"),
    "rounded_rectangle": ("roundRect", "RoundRectangle"),
    "right_triangle": ("rtTriangle", "RightTriangle"),
    **{name: _both(name) for name in _SAME.split()},
}


def _preset_name(name: str) -> str:
    plain = {known.replace("_", ""): known for known in PRESETS} | {"oval": "ellipse"}
    if known := plain.get(name.lower().replace("_", "").replace(" ", "")):
        return known
    raise ValueError(f"choose from {', '.join(PRESETS)}")


PresetName = Annotated[str, AfterValidator(_preset_name)]
"""After validation it is a key of PRESETS."""
