"""The primitives that set the background of a slide, a layout or a master."""

from typing import Self

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.powerpoint.arguments import Backdrop
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import describe_backdrop, read_background
from office_mcp.powerpoint.primitives.markup import MarkupEdit, TemplateAt, TemplateEdit


def _pane_can_paint(backdrop: Backdrop) -> bool:
    """Office.js takes neither a theme colour nor a gradient's colours."""
    return backdrop.gradient is None and backdrop.color not in THEME_COLOURS


def _confirm(edit: Primitive, backdrop: Backdrop, found: Json) -> None:
    # Office may compress a picture, which changes its checksum.
    is_kept = "picture" in found if backdrop.picture else found == describe_backdrop(backdrop)
    if not is_kept:
        raise not_kept(edit, background=found)


class PaintSlide(MarkupEdit):
    """Sets a slide's own background, or takes it away."""

    op = "paint_slide"

    backdrop: Backdrop

    def api_version(self) -> str | None:
        return "1.10" if _pane_can_paint(self.backdrop) else None

    def inverse(self, document: Document) -> Inverse | None:
        if not read_background(document.file(Deck).slide(self.slide)):
            return Inverse([PaintSlide(slide=self.slide, backdrop=Backdrop())])
        return super().inverse(document)

    def confirm(self, document: Document) -> None:
        _confirm(self, self.backdrop, read_background(document.file(Deck).slide(self.slide)))


class PaintTemplate(TemplateEdit):
    """Sets a master's or a layout's background, or takes a layout's away."""

    op = "paint_template"

    backdrop: Backdrop

    def bind(self, document: Document) -> Self:
        if document.is_live and not document.can.edit_open_slides_in_place and not _pane_can_paint(self.backdrop):
            message = "A pane cannot give a master or a layout a gradient or a theme colour."
            fix = "Give a #RRGGBB colour, or ask the user to save and close the deck; then edit its path."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)
        return self

    def inverse(self, document: Document) -> Inverse | None:
        earlier = document.read(TemplateAt(place=self.place)).background
        if document.is_closed_file or earlier.keys() - {"color"} or not (earlier or self.place.layout is not None):
            return super().inverse(document)
        if earlier.get("color") in THEME_COLOURS and not document.can.edit_open_slides_in_place:
            value = document.file(Deck).masters[self.place.master].theme.named_colour(earlier["color"])
            back = PaintTemplate(place=self.place, backdrop=Backdrop(color=value))
            return Inverse([back], "the background's link to the theme: it comes back as a fixed colour")
        return Inverse([PaintTemplate(place=self.place, backdrop=Backdrop(**earlier))])

    def confirm(self, document: Document) -> None:
        _confirm(self, self.backdrop, document.read(TemplateAt(place=self.place)).background)
