"""A deck as python-pptx reads it. Ids and the names that PowerPoint makes up are left out."""

import hashlib
import io
from typing import Any

import openpyxl
from lxml import etree
from pptx.enum.shapes import MSO_SHAPE_TYPE

from office_mcp.model.arguments import Json
from office_mcp.selftest.projection.common import stored_links


def _colour(element: Any, path: str) -> str | None:
    if found := element.xpath(f"{path}/a:solidFill/*/@val"):
        return str(found[0])
    return "none" if element.xpath(f"{path}/a:noFill") else None


def _paragraphs(frame: Any) -> list[Json]:
    paragraphs = []
    for paragraph in frame.paragraphs:
        runs: list[list[Any]] = []
        for run in paragraph.runs:
            font = run.font
            look = {"bold": font.bold, "italic": font.italic, "underline": font.underline, "font": font.name}
            look |= {"size": font.size and font.size.pt, "color": _colour(run._r, "./a:rPr")}
            look = {name: value for name, value in look.items() if value}
            if runs and runs[-1][1] == look:
                runs[-1][0] += run.text
            else:
                runs.append([run.text, look])
        align = paragraph.alignment and paragraph.alignment.xml_value
        paragraphs.append({"level": paragraph.level, "runs": runs, "align": None if align == "l" else align})
    return paragraphs


def _bullets(frame: Any) -> list[str | None]:
    """None where the paragraph inherits its mark."""
    marks = [each._p.xpath("a:pPr/a:buNone | a:pPr/a:buChar | a:pPr/a:buAutoNum") for each in frame.paragraphs]
    return [etree.QName(found[0]).localname if found else None for found in marks]


def _extended_charts(slide: Any) -> list[str]:
    """python-pptx does not list these as shapes."""
    parts = [link.target_part for link in slide.part.rels.values() if link.reltype.endswith("/chartEx")]
    return [each.attrib["layoutId"] for part in parts for each in etree.fromstring(part.blob).iter("{*}series")]


def _chart(chart: Any) -> Json:
    book = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).worksheets[0]
    return {
        "type": chart.chart_type.name,
        "title": chart.chart_title.text_frame.text if chart.has_title else None,
        "legend": chart.legend.position.name if chart.has_legend else None,
        "categories": [each.removesuffix(".0") for each in chart.plots[0].categories],
        "series": {series.name: list(series.values) for plot in chart.plots for series in plot.series},
        "workbook": [list(row) for row in book.iter_rows(values_only=True)],
    }


def _shape(shape: Any) -> Json:
    element = shape.element
    shown = {
        "tag": element.tag.rpartition("}")[2],
        "placeholder": element.ph.get("type", "obj") if shape.is_placeholder else None,
        "box": [round((side or 0) / 12700, 1) for side in (shape.left, shape.top, shape.width, shape.height)],
        "name": shape.name if shape.name.startswith("#") else None,
        "alt": "".join(element.xpath("./*/p:cNvPr/@descr")),
        "rotation": shape.rotation,
        "preset": "".join(element.xpath("./p:spPr/a:prstGeom/@prst")),
        "fill": _colour(element, "./p:spPr"),
        "line": _colour(element, "./p:spPr/a:ln"),
        "line_width": int(element.xpath("string(./p:spPr/a:ln/@w)") or 0) / 12700,
        "arrows": [end for end in ("head", "tail") if element.xpath(f"./p:spPr/a:ln/a:{end}End[@type!='none']")],
        "glued": len(element.xpath("./*/*/a:stCxn|./*/*/a:endCxn")),
    }
    if shape.has_text_frame:
        shown |= {"text": shape.text_frame.text, "paragraphs": _paragraphs(shape.text_frame)}
        shown["bullets"] = _bullets(shape.text_frame)
        # Only a placeholder inherits its anchor.
        shown["anchor"] = element.xpath("string(./p:txBody/a:bodyPr/@anchor)") or (
            None if shape.is_placeholder else "t"
        )
    elif shown["tag"] == "pic":
        # A picture that states no outline is a rectangle, as are the placeholders of these cases.
        shown["preset"] = shown["preset"] or "rect"
        shown["image"] = hashlib.sha256(shape.image.blob).hexdigest()
    elif getattr(shape, "has_table", False):
        rows = shape.table.rows
        shown["cells"] = [[cell.text for cell in row.cells] for row in rows]
        shown["cell_formats"] = [[_paragraphs(cell.text_frame) for cell in row.cells] for row in rows]
    elif getattr(shape, "has_chart", False):
        shown["chart"] = _chart(shape.chart)
    elif shape.shape_type == MSO_SHAPE_TYPE.GROUP:
        shown["members"] = [_shape(member) for member in shape.shapes]
    return shown


def facts(deck: Any) -> Json:
    slides = [
        {
            "layout": slide.slide_layout.name,
            "title": slide.shapes.title.text if slide.shapes.title is not None else None,
            "hidden": slide.element.get("show") == "0",
            "notes": slide.notes_slide.notes_text_frame.text if slide.has_notes_slide else "",
            "extended_charts": _extended_charts(slide),
            "shapes": [_shape(shape) for shape in slide.shapes],
        }
        for slide in deck.slides
    ]
    printed = [s.text for m in deck.slide_masters for s in m.shapes if s.has_text_frame and s.text]
    links = [link["name"] for link in stored_links(deck.part)]
    return {"slides": slides, "titles": [slide["title"] for slide in slides], "master_text": printed, "links": links}
