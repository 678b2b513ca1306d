"""The formatting within a shape's text and within a table."""

import itertools

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.powerpoint.addressing import find_only, find_shape, slide_of
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, RunStyle
from office_mcp.powerpoint.primitives.cell_formats import CellFormat, TableFormatAt
from office_mcp.powerpoint.primitives.text_formats import TextFormatAt
from office_mcp.powerpoint.views.file_details import without_empty


def _colour(paint: Paint | None) -> str | None:
    return paint.colour if paint else None


def _describe_font(style: RunStyle) -> Json:
    script = style.baseline and ("superscript" if style.baseline > 0 else "subscript")
    facts = {"font": style.font, "font_size": style.size, "font_color": _colour(style.colour), "bold": style.bold}
    facts |= {"italic": style.italic, "underline": style.underline, "strikethrough": style.strike}
    return without_empty(facts | {"script": script, "link": style.link})


def _describe_paragraph(number: int, paragraph: Paragraph, deck: Deck) -> Json:
    style, runs = paragraph.style, []
    for font, spans in itertools.groupby(paragraph.spans, lambda span: span.style):
        link = {"link": deck.link_label(font.link)} if font.link else {}
        runs.append({"text": "".join(span.text for span in spans)} | _describe_font(font) | link)
    facts: Json = {"paragraph": number, "level": (style.level or 0) + 1, "align": style.align, "bullet": style.bullet}
    facts |= {"start_at": style.start, "bullet_color": _colour(style.bullet_colour), "line_spacing": style.line}
    return without_empty(facts | {"space_before": style.before, "space_after": style.after}) | {"runs": runs}


class Paragraphs(View, Paging):
    """One shape's paragraphs and runs with their fonts, links, bullets and spacing, and its columns, margins and fit,
    in the terms of format_text. What is inherited is filled in, and what is off or zero is left out."""

    view = "paragraphs"
    example = {"slide": 2, "shape": "body"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type such as `title` or `body`."""

    def render(self, document: Document) -> Json:
        path, shape = find_shape(slide_of(document, self.slide), self.shape)
        state, deck = document.read(TextFormatAt(slide=self.slide, path=path)), document.file(Deck)
        paragraphs = [_describe_paragraph(number, each, deck) for number, each in enumerate(state.paragraphs, 1)]
        return {"slide": self.slide, "shape": shape.id, **vars(state.frame), **self.paged("paragraphs", paragraphs)}


def _describe_cell(cell: CellFormat, text: str) -> Json:
    borders = {each.edge: {"color": each.colour.colour, "width": each.width} for each in cell.cell.borders}
    facts = {"fill_color": _colour(cell.cell.fill), "align": cell.align, "anchor": cell.cell.anchor, "borders": borders}
    return (
        {"row": cell.row + 1, "column": cell.column + 1, "text": text}
        | without_empty(facts)
        | _describe_font(cell.text)
    )


class TableView(View, Paging):
    """A table's column widths, row heights and merged cells, and each cell's text, fill, font and borders. What the
    table's style alone gives a cell is left out, as is what varies within it."""

    view = "table"
    example = {"slide": 3}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName | None = None
    """The table's id or name, if the slide has several."""

    def render(self, document: Document) -> Json:
        path, shape = find_only(slide_of(document, self.slide), self.shape, "table")
        state, texts = document.read(TableFormatAt(slide=self.slide, path=path)), shape.cells or []
        return {
            "slide": self.slide,
            "shape": shape.id,
            "column_widths": state.widths,
            "row_heights": state.heights,
            "merged": [
                {"row": top + 1, "column": left + 1, "rows": tall, "columns": wide}
                for top, left, tall, wide in state.merged
            ],
            **self.paged("cells", [_describe_cell(each, texts[each.row][each.column]) for each in state.cells]),
        }
