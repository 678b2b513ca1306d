"""The edits that COM has no calls for, or only far too many. Their slide is built as a file and inserted."""

from office_mcp.common.matching import TextPattern
from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.ooxml.charts import parts as charts
from office_mcp.ooxml.charts.content import EXTENDED_KINDS
from office_mcp.ooxml.charts.dates import has_dates
from office_mcp.ooxml.charts.parts import workbook_part
from office_mcp.ooxml.package import Package
from office_mcp.powerpoint.arguments import TEXT_STYLES, ShapePath
from office_mcp.powerpoint.package.charts import chart_part
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import local_name
from office_mcp.powerpoint.package.passages import Passage, passages_of, template_passages
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.primitives.arranging import RestackShape
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.cell_formats import JoinCells, StyleCells
from office_mcp.powerpoint.primitives.charts import InsertChart, WriteChart
from office_mcp.powerpoint.primitives.composition import ComposeSlide
from office_mcp.powerpoint.primitives.formatting import StyleShapes
from office_mcp.powerpoint.primitives.shapes import InsertTable, RemoveShape
from office_mcp.powerpoint.primitives.tables import MOST_CELLS, WriteTable
from office_mcp.powerpoint.primitives.text import RewriteText
from office_mcp.powerpoint.primitives.text_formats import StyleText
from office_mcp.powerpoint.probes import ShapeState, SlideAt, walk


def com_can_perform(document: Document, edit: DeckEdit) -> bool:
    def shape(path: ShapePath) -> ShapeState:
        return dict(walk(document.read(SlideAt(slide=edit.slide)).shapes))[path]

    def is_exposed(path: ShapePath) -> bool:
        return len(path) == 1 or shape(path).kind != "group"

    match edit:
        case RemoveShape() | RestackShape():
            return is_exposed(edit.path)
        case StyleShapes():
            worded = [each.path for each in edit.shapes if each.styles().keys() & TEXT_STYLES]
            return all(is_exposed(each.path) for each in edit.shapes) and all(_small(shape(at).cells) for at in worded)
        case ComposeSlide():
            return False
        case StyleCells():
            return len(edit.cells) <= MOST_CELLS and not edit.hides_borders
        case JoinCells():
            return not edit.split
        case StyleText():
            # COM does not count an empty last paragraph.
            return not (edit.text.endswith("\n") and any(each.at == edit.text.count("\n") for each in edit.paragraphs))
        case InsertTable():
            return _small(edit.values)
        case WriteTable():
            return _small(edit.values) if edit.changed is None else len(edit.changed) <= MOST_CELLS
        case InsertChart():
            return edit.type not in (*EXTENDED_KINDS, "bubble") and not edit.plot.dated and not edit.options
        case WriteChart():
            return _can_write_chart(document.file(Deck).slide(edit.slide).at(edit.path), edit)
        case RewriteText():
            passages = passages_of(document.file(Deck).slide(edit.slide))
            return all(_is_reachable(each) for each in passages if edit.search.pattern.search(each.text))
    return True


def _small(cells: list[list[str]] | None) -> bool:
    return sum(map(len, cells or ())) <= MOST_CELLS


def _has_own_data(shape: Shape) -> bool:
    """Whether it is a classic chart that embeds one worksheet. A linked chart's cells are in another file."""
    package, part = shape.slide_part.package, chart_part(shape)
    if part is None or charts.is_extended(package, part) or (embedded := workbook_part(package, part)) is None:
        return False
    book = Package.open(package.read(embedded))
    return sum(link.kind == "worksheet" for link in book.relationships(book.main_part)) == 1


def _can_write_chart(shape: Shape, change: WriteChart) -> bool:
    package, part = shape.slide_part.package, chart_part(shape)
    if part is None or charts.is_extended(package, part) or change.options:
        return False
    if change.plot is None:
        return True
    chart = charts.read_chart(package, part)
    if change.plot.dated or has_dates(chart.data) or charts.has_fuller_workbook(package, part):
        return False
    # Styling stays with a series' place, so each series that stays must keep its place among the others.
    names, wanted = [series.name for series in chart.data.series], change.plot.names
    if len(wanted) < len(names):
        in_place = [name for name in names if name in wanted] in ([], wanted)
    else:
        in_place = all(wanted[at] == name for at, name in enumerate(names) if name in wanted)
    return in_place and _has_own_data(shape) and not chart.kind.endswith(("bubble", "stock", "surface"))


def require_reachable_template(document: Document, pattern: TextPattern) -> None:
    """A master cannot be inserted again."""
    passages = template_passages(document.file(Deck)) if document.can.edit_open_slides_in_place else ()
    beyond = [each for each in passages if each.place == "charts" or not _is_reachable(each)]
    if texts := [each.text for each in beyond if pattern.search(each.text)]:
        message = "COM cannot change those words in a master's chart, SmartArt, large table or inner group."
        fix = "Ask the user to save and close the deck; then make the same edit on its path."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=texts[:5], fix=fix)


def _is_reachable(passage: Passage) -> bool:
    """Whether COM can replace words in it."""
    shape = passage.shape
    if shape and passage.place == "charts":
        holders = {local_name(each) for each in passage.holder.iterancestors()}
        in_cells = bool(holders & {"strRef", "multiLvlStrRef"})
        return (in_cells or "title" in holders) and _has_own_data(shape)
    if shape and passage.place == "alt_text":
        return shape.kind != "group" or shape.group is None
    if shape and passage.place == "tables":
        return sum(map(len, shape.cells)) <= MOST_CELLS
    return passage.place != "smart_art"
