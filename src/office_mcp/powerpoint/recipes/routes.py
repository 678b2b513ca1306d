"""Chooses how an edit reaches an open deck: directly, or by building the slide as a file and inserting that."""

from collections.abc import Iterator, Sequence

from office_mcp.errors import Code, OfficeError
from office_mcp.model.app import edit_file, read_file
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import effects_summary
from office_mcp.powerpoint.package.slide_copies import pack_slide, unpack_slide
from office_mcp.powerpoint.primitives.base import DeckEdit, ReplaceSlide
from office_mcp.powerpoint.primitives.formatting import StyleShapes, renames_other_scripts
from office_mcp.powerpoint.primitives.markup import MarkupEdit, WriteSlideMarkup
from office_mcp.powerpoint.primitives.pictures import InsertPicture, SwapPicture
from office_mcp.powerpoint.primitives.shapes import ShapeInsertion
from office_mcp.powerpoint.primitives.slides import AnnotateSlide, ApplyLayout, ImportSlide, SlideCountEdit
from office_mcp.powerpoint.probes import SlideAt, SlideDetail, walk
from office_mcp.powerpoint.recipes.com_limits import com_can_perform


def is_direct(document: Document, edit: DeckEdit) -> bool:
    """Whether the document's back end can perform the edit itself."""
    if not document.is_live:
        return True
    # No interface has a call that resets a slide or swaps a picture, and none is documented to keep an SVG drawing.
    if isinstance(edit, WriteSlideMarkup | SwapPicture) or (isinstance(edit, InsertPicture) and edit.svg):
        return False
    if document.can.edit_open_slides_in_place:
        return com_can_perform(document, edit)
    if isinstance(edit, StyleShapes) and not document.can.keep_script_fonts:
        shapes = dict(walk(document.read(SlideAt(slide=edit.slide)).shapes))
        if any(renames_other_scripts(each, shapes.get(each.path)) for each in edit.shapes):
            return False
    version = edit.api_version()
    return version is not None and document.supports("PowerPointApi", version)


def route_edits(document: Document, *edits: DeckEdit) -> Iterator[Operation]:
    """Yields edits of one slide, of which the first may add it, or else a primitive that inserts the result."""
    if all(is_direct(document, edit) for edit in edits):
        for edit in edits:
            yield edit.with_earlier_state(document) if document.is_live else edit
    else:
        yield rebuild_slide(document, edits)


def _require_same_shapes(document: Document, deck: Deck, slide: int) -> None:
    """Shapes were chosen by their positions in Office, and are about to be changed by their positions in the file."""
    live, saved = document.read(SlideAt(slide=slide)), read_file(deck, SlideAt(slide=slide))
    if [path for path, _ in walk(live.shapes)] != [path for path, _ in walk(saved.shapes)]:
        message = f"PowerPoint lists other shapes on slide {slide} than its file holds."
        raise OfficeError(Code.CONFLICT, message, fix="Try again; if that fails, close the deck and edit the file.")


def rebuild_slide(document: Document, edits: Sequence[DeckEdit]) -> Operation:
    """Applies the edits to a copy of the deck, and returns the primitive that inserts the resulting slide."""
    # Unlike `scratch`, this reports no layout faults from halfway through the transaction.
    deck, first = Deck(document.file(Deck).package.copy()), edits[0]
    if not isinstance(first, SlideCountEdit | AnnotateSlide):
        _require_same_shapes(document, deck, first.slide)
    for edit in edits:
        edit_file(deck, edit)
    deck.update_references()
    document.report.effects += deck.pending_report.effects
    document.report.warnings += deck.pending_report.warnings
    contents = {
        "slide": first.slide,
        "package": pack_slide(deck, first.slide),
        "wording": read_file(deck, SlideAt(slide=first.slide)).wording,
        "gist": read_file(deck, SlideDetail(slide=first.slide)).gist,
        "made": first.at if isinstance(first, ShapeInsertion) else None,
    }
    if any(isinstance(edit, MarkupEdit) for edit in edits):
        # Read from the packed slide, which has no links to other slides.
        contents["effects"] = effects_summary(unpack_slide(str(contents["package"])).slide(1))
    if isinstance(first, SlideCountEdit):
        masters = [deck.slide(number).lineage[-1].part for number in (first.slide, max(first.slide - 1, 1))]
        own_design = len(deck.masters) > 1 and (masters[0] != masters[1] or first.slide == 1)
        return ImportSlide.model_validate(
            contents
            | {
                "total": first.total,
                "own_design": own_design,
                "adds_master": len(deck.masters) > len(document.file(Deck).masters),
            }
        )
    document.report.effect("slide_replaced", slide=first.slide)
    return ReplaceSlide.model_validate(contents | {"own_design": isinstance(first, ApplyLayout) and first.other_master})
