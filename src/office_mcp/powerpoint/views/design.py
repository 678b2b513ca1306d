"""The template: masters, layouts and themes."""

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.powerpoint.addressing import find_layout, find_masters
from office_mcp.powerpoint.package.contents import printed_text
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import read_background
from office_mcp.powerpoint.package.masters import shows_master_shapes
from office_mcp.powerpoint.package.shape_states import shape_format
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.theme import SLOTS
from office_mcp.powerpoint.probes import FOOTER_ROLES
from office_mcp.powerpoint.views.file_details import without_empty


def _describe_placeholders(shapes: list[Shape]) -> list[Json]:
    running = [shape for shape in shapes if shape.role in ("body", "content")]
    return [
        {
            "name": shape.name,
            "type": shape.role,
            **({"address": f"body {running.index(shape) + 1}"} if shape in running else {}),
            **shape.box.rounded()._asdict(),
            **shape_format(shape).model_dump(include={"font_size"}, exclude_none=True),
        }
        for shape in shapes
        if shape.role and shape.role not in FOOTER_ROLES
    ]


class Layouts(View, Paging):
    """Each layout with its master, placeholders and fixed `text`. A placeholder's `type` is the same in every language:
    title, subtitle, body (text), content (text or an object), picture, chart, table, smart_art or media."""

    view = "layouts"

    def render(self, document: Document) -> Json:
        deck = document.file(Deck)
        layouts = [(master, layout) for master in deck.masters for layout in deck.layouts(master)]
        listed = (
            {
                "name": layout.name,
                "master": master.name,
                "placeholders": _describe_placeholders(layout.shapes),
                "footers": [shape.role for shape in layout.shapes if shape.role in FOOTER_ROLES],
                **without_empty({"text": printed_text(layout)}),
            }
            for master, layout in layouts[self.offset :]
        )
        shown, page = self.page(listed, len(layouts))
        return {"layouts": shown, "page": page}


class ThemeView(View, Paging):
    """Each master's fonts and colours. Operations take the colours by these names."""

    view = "theme"

    def render(self, document: Document) -> Json:
        masters = [
            {
                "name": master.name,
                "fonts": {"headings": master.theme.font("+mj-lt"), "body": master.theme.font("+mn-lt")},
                "colors": {name: master.theme.slot_colour(slot) for name, slot in SLOTS.items()},
                "footer": next((shape.text for shape in master.shapes if shape.role == "footer"), None),
                **without_empty({"text": printed_text(master)}),
            }
            for master in document.file(Deck).masters
        ]
        return self.paged("masters", masters)


def _describe_template(owner: SlidePart) -> Json:
    shapes = [
        {"id": shape.id, "name": shape.name, "type": shape.role or shape.kind, **shape.box.rounded()._asdict()}
        | without_empty({"text": not shape.role and shape.text, "alt_text": shape.alt_text})
        | shape_format(shape).model_dump(include={"font", "font_size", "font_color", "fill_color"}, exclude_none=True)
        for shape in owner.shapes
    ]
    facts = {"background": read_background(owner), "hides_master_shapes": not shows_master_shapes(owner)}
    return without_empty(facts) | {"shapes": shapes}


class MastersView(View, Paging):
    """Each master and then its layouts, with their own `background` and all their shapes, logos included, as
    format_master and delete_from_master name them."""

    view = "masters"

    layout: str | None = None
    """Only this layout."""
    master: str | None = None
    """Only this master."""

    def render(self, document: Document) -> Json:
        deck = document.file(Deck)
        masters = [deck.masters[at] for at in find_masters(document, self.master)]
        owners = [each for master in masters for each in (master, *deck.layouts(master))]
        if self.layout:
            owners = [deck.layout(**find_layout(document, self.layout, self.master).probe.model_dump())]
        listed = (
            {
                "master": each.lineage[-1].name,
                **({"layout": each.name} if each.parent else {}),
                **_describe_template(each),
            }
            for each in owners[self.offset :]
        )
        shown, page = self.page(listed, len(owners))
        return {"masters": shown, "page": page}
