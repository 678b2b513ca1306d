"""What each primitive and its inverse destroy beyond their targets, and which slide it means."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.fingerprints import Aspects, Fingerprinter
from office_mcp.model.operation import Inverse, Primitive
from office_mcp.ooxml.fingerprints import fixed_colours
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fingerprints import Contents, character_formats, shape_contents, slide_contents
from office_mcp.powerpoint.package.saved_markup import content_digest
from office_mcp.powerpoint.package.slide_copies import unpack_slide
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.primitives.arranging import JoinShapes, SplitGroup
from office_mcp.powerpoint.primitives.base import DeckEdit, ReplaceSlide
from office_mcp.powerpoint.primitives.charts import InsertChart, WriteChart
from office_mcp.powerpoint.primitives.markup import MarkupEdit, WriteSlideMarkup
from office_mcp.powerpoint.primitives.pictures import InsertPicture
from office_mcp.powerpoint.primitives.shapes import RemoveShape, ShapeInsertion
from office_mcp.powerpoint.primitives.slides import (
    AnnotateSlide,
    CloneSlide,
    ImportSlide,
    InsertSlide,
    RemoveSlide,
    ShiftSlide,
    SlideCountEdit,
)
from office_mcp.powerpoint.primitives.tables import WriteTable
from office_mcp.powerpoint.primitives.text import SpliceText, WriteText
from office_mcp.powerpoint.probes import ExportedSlide, NotesAndHidden, ShapeAt, SlideDetail, SlideIds

_AROUND = 5
"""How many slides on either side have their ids noted."""
_WITHIN_TEXT = "formatting or links within the text"


def _exports_slides(document: Document) -> bool:
    return document.can.export_slides and document.supports("PowerPointApi", "1.8")


def _can_fetch_one_slide(document: Document) -> bool:
    """Whether a slide's markup can be had without transferring the whole deck."""
    return document.can.read_file_cheaply or _exports_slides(document)


def _deck_with(document: Document, number: int) -> tuple[Deck, int]:
    """A deck that has the slide, and its number there. A pane's export lacks comments and links between slides."""
    if _exports_slides(document):
        return unpack_slide(document.read(ExportedSlide(slide=number)).package), 1
    return document.file(Deck), number


def _slide(document: Document, number: int) -> SlidePart:
    deck, number = _deck_with(document, number)
    return deck.slide(number)


def _contents_at(slide: SlidePart, path: ShapePath) -> Contents:
    return shape_contents(slide, [shape for shape in slide.walk() if shape.path == tuple(path)])


def _formats_at(slide: SlidePart, path: ShapePath) -> list[str]:
    shapes = [shape for shape in slide.walk() if shape.path == tuple(path)]
    return character_formats(shapes[0]) if shapes else []


def _spliced_formats(slide: SlidePart, edit: SpliceText, landed: bool) -> Iterator[list[str]]:
    """Yields the formats of the words that the edit replaces or, once it has landed, of those that it wrote."""
    for shape in edit.shapes:
        formats, shift = _formats_at(slide, shape.path), 0
        for splice in shape.splices:
            start = splice.start + shift if landed else splice.start
            yield formats[start : start + len(splice.new if landed else splice.old)]
            shift += len(splice.new) - len(splice.old)


def _varies(slide: SlidePart, edit: WriteText) -> bool:
    """Written text is uniform, and writing the earlier text back keeps only the first character's formatting."""
    text = next((shape.text or "" for shape in slide.walk() if shape.path == tuple(edit.path)), "")
    pairs = zip(text, _formats_at(slide, edit.path), strict=False)
    return len({format for character, format in pairs if character not in "\n\v"}) > 1


def _added_to_shape(slide: SlidePart, insertion: ShapeInsertion) -> Iterator[str]:
    """Yields the kinds of content that a new shape has gained, of those that COM's `ShapeFormat` leaves out."""
    work, shape = _contents_at(slide, (insertion.at,)), slide.shapes[insertion.at]
    yield from (kind for kind in ("links", "animations") if work[kind])
    cropped = any(each.attrib for each in shape.element.iter("{*}srcRect"))
    if cropped and isinstance(insertion, InsertPicture) and not insertion.crop:
        yield "pictures or charts"
    # A new table's text has at most two looks, of which one is its header's, and its colours come from its style.
    if shape.kind == "table" and (len(set(character_formats(shape)) - {""}) > 2 or fixed_colours(shape.element)):
        yield "formatting"


def _added_to_slide(deck: Deck, edit: InsertSlide | CloneSlide | ImportSlide, noted: Collection[str]) -> list[str]:
    """Returns the kinds of content that a new slide has gained since the edit made it."""
    contents = slide_contents(deck, edit.slide)
    if isinstance(edit, ImportSlide):
        imported = slide_contents(unpack_slide(edit.package), 1)
        return [kind for kind, content in contents.items() if len(content) > len(imported[kind])]
    kinds = [kind for kind, content in contents.items() if content and kind != "text or shapes"]
    if isinstance(edit, InsertSlide):
        return kinds
    original = slide_contents(deck, edit.slide - 1)
    return [kind for kind in kinds if contents[kind] != original[kind] and not (noted and kind == "notes")]


def _has_own_settings(group: Shape) -> bool:
    animated = any(each.get("spid") == group.id for each in group.slide_part.root.iter("{*}spTgt"))
    return bool(group.alt_text or group.rotation or animated) or group.identity.find("{*}hlinkClick") is not None


def _needs_whole_deck(primitive: Primitive) -> bool:
    return any(isinstance(probe, SlideDetail) for probe in primitive.targets())


def _removes_or_replaces_slide(inverse: Inverse) -> bool:
    return any(isinstance(each, RemoveSlide | ReplaceSlide) for each in inverse.operations)


def _look(insertion: ShapeInsertion) -> ShapeAt:
    return ShapeAt(slide=insertion.slide, path=(insertion.at,), look=True)


def _target_slide(primitive: Primitive, landed: bool) -> int | None:
    """Returns the number of the slide that identifies the primitive's target. For a slide that is not there, it is the
    one before.
    """
    match primitive:
        case ShiftSlide() if landed:
            return primitive.to
        case SlideCountEdit() if isinstance(primitive, RemoveSlide) == landed:
            return primitive.slide - 1 or None
        case DeckEdit():
            return primitive.slide
    return None


def _ids_around(slide: int) -> SlideIds:
    return SlideIds(first=max(1, slide - _AROUND), last=slide + _AROUND)


class DeckFingerprinter(Fingerprinter):
    """Notes what a deck's primitives destroy, so that a plan or an undo notices the user's later work."""

    def destroyed_content(self, document: Document, primitive: Primitive) -> Aspects:
        if not isinstance(primitive, DeckEdit):
            return {}
        match primitive:
            case RemoveSlide() | ReplaceSlide():
                return slide_contents(*_deck_with(document, primitive.slide))
            case RemoveShape() | WriteText() | WriteTable() | WriteChart():
                return _contents_at(_slide(document, primitive.slide), primitive.path)
            case SplitGroup():
                return _contents_at(_slide(document, primitive.slide), (primitive.at,))
            case SpliceText():
                slide = _slide(document, primitive.slide)
                return {_WITHIN_TEXT: list(_spliced_formats(slide, primitive, landed=False))}
            case AnnotateSlide(notes=str()):
                return {"notes": slide_contents(*_deck_with(document, primitive.slide))["notes"]}
        return {}

    def destroyed_by_undo(self, document: Document, primitive: Primitive, inverse: Inverse) -> Aspects:
        if not isinstance(primitive, DeckEdit):
            return {}
        has_deck = document.can.read_file_cheaply or _needs_whole_deck(primitive)
        if _removes_or_replaces_slide(inverse):
            if has_deck:
                return slide_contents(document.file(Deck), primitive.slide)
            if isinstance(primitive, CloneSlide):
                return {"notes or visibility": document.read(NotesAndHidden(slide=primitive.slide))}
            return {}
        if not isinstance(primitive, MarkupEdit) and any(isinstance(op, WriteSlideMarkup) for op in inverse.operations):
            return {"the slide's content": content_digest(document.file(Deck).slide(primitive.slide))}
        match primitive:
            case ShapeInsertion() if _can_fetch_one_slide(document) or isinstance(primitive, InsertChart):
                return _contents_at(_slide(document, primitive.slide), (primitive.at,))
            case ShapeInsertion():
                return {"the shape's look": document.read(_look(primitive)).look}
            case WriteTable() | WriteChart():
                return _contents_at(document.file(Deck).slide(primitive.slide), primitive.path)
        return {}

    def added_since(
        self, document: Document, primitive: Primitive, inverse: Inverse, noted: Collection[str]
    ) -> Iterator[str]:
        if "comments" in noted:
            return
        match primitive:
            case InsertSlide() | CloneSlide() | ImportSlide():
                yield from _added_to_slide(document.file(Deck), primitive, noted)
            case ShapeInsertion() if not primitive.fills and "links" not in noted:
                yield from _added_to_shape(_slide(document, primitive.slide), primitive)
            case JoinShapes() if _has_own_settings(_slide(document, primitive.slide).shapes[primitive.at]):
                yield "the group's own settings"
            case WriteText(by_text=True) if _varies(_slide(document, primitive.slide), primitive):
                yield _WITHIN_TEXT
            case SpliceText():
                spans = _spliced_formats(_slide(document, primitive.slide), primitive, landed=True)
                if any(len(set(formats)) > 1 for formats in spans):
                    yield _WITHIN_TEXT

    def identity(self, document: Document, primitive: Primitive, inverse: Inverse | None) -> Json | None:
        if (slide := _target_slide(primitive, landed=inverse is not None)) is None:
            return None
        ids = document.read(probe := _ids_around(slide)).ids
        return {"id": own[0], "around": ids} if (own := ids[slide - probe.first :]) else None

    def has_moved(self, document: Document, primitive: Primitive, inverse: Inverse | None, noted: Json) -> bool:
        """A slide that a pane has replaced, or that an undo has brought back, has a new id and is still the same."""
        now = self.identity(document, primitive, inverse)
        if now and now["id"] == noted["id"]:
            return False
        return not now or now["id"] in noted["around"] or noted["id"] in document.read(SlideIds()).ids

    def is_rebuilt_from_targets(self, primitive: Primitive) -> bool:
        return isinstance(primitive, ReplaceSlide)

    def probes_after(self, primitive: Primitive, inverse: Inverse) -> Sequence[Probe[Any]]:
        if (slide := _target_slide(primitive, landed=True)) is None:
            return []
        is_exported = isinstance(primitive, ShapeInsertion) and not _removes_or_replaces_slide(inverse)
        return [_ids_around(slide), *([ExportedSlide(slide=slide)] if is_exported else [])]
