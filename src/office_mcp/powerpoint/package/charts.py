"""Finds a shape's chart part and reads its data."""

from office_mcp.model.arguments import Json
from office_mcp.model.chart_settings import with_options
from office_mcp.model.charts import facts_of, with_dates
from office_mcp.ooxml.charts import parts as charts
from office_mcp.ooxml.charts.content import Settings
from office_mcp.powerpoint.package.slide_parts import Shape


def chart_part(shape: Shape) -> str | None:
    return (
        charts.chart_part_of(shape.slide_part.package, shape.slide_part.part, shape.element)
        if shape.kind == "chart"
        else None
    )


def chart_facts(shape: Shape) -> Json | None:
    return facts_of(charts.read_chart(shape.slide_part.package, part)) if (part := chart_part(shape)) else None


def chart_with_dates(shape: Shape) -> Json | None:
    """Returns the chart's data and look with dates as callers write them, or None if the shape is no chart."""
    return with_dates(charts.read_chart(shape.slide_part.package, part)) if (part := chart_part(shape)) else None


def chart_options(shape: Shape) -> Settings:
    """Returns every option of the chart's series and axes, or none if the shape is no chart."""
    slide, part = shape.slide_part, chart_part(shape)
    return charts.read_options(slide.package, part, slide.theme.slot_colour) if part else {}


def chart_in_full(shape: Shape) -> Json | None:
    """Returns `chart_with_dates` with the options that are not the usual ones."""
    if (part := chart_part(shape)) is None:
        return None
    chart = charts.read_chart(shape.slide_part.package, part)
    return with_options(with_dates(chart), chart_options(shape), chart.data.date1904)
