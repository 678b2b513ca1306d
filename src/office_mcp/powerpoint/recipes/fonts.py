"""Replacing a font."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import slides_in_scope
from office_mcp.powerpoint.arguments import SlideNumber
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fonts import with_font_replaced
from office_mcp.powerpoint.package.saved_markup import save_markup
from office_mcp.powerpoint.primitives.markup import WriteSlideMarkup
from office_mcp.powerpoint.recipes.routes import route_edits


class ReplaceFont(Recipe):
    """Replace a font that the slides' shapes and tables name, by default with the theme's. Charts, SmartArt, notes and
    masters are left alone; set_theme changes the theme's own fonts."""

    op = "replace_font"
    example = {"font": "Comic Sans MS"}

    font: Annotated[Text, Field(min_length=1)]
    """The font to be rid of."""
    replace: Annotated[Text, Field(min_length=1)] | None = None
    """Another font's name. Leave it out to follow the theme."""
    slide: SlideNumber | None = None
    """Only this slide."""

    def lower(self, document: Document) -> Iterator[Operation]:
        deck, edits, shapes = document.file(Deck), [], 0
        for number in slides_in_scope(document, self.slide):
            changed, count = with_font_replaced(deck.slide(number), self.font, self.replace)
            if count:
                edits.append(WriteSlideMarkup(slide=number, markup=save_markup(changed, with_pictures=False)))
                shapes += count
        if not edits:
            fix = "The layout_check view lists the fonts outside the theme. For the theme's own, use set_theme."
            raise OfficeError(Code.ITEM_NOT_FOUND, "No shape names that font.", quote=self.font, fix=fix)
        slides = [edit.slide for edit in edits]
        document.report.change("font_replaced", font=self.font, replace=self.replace, shapes=shapes, slides=slides)
        for edit in edits:
            yield from route_edits(document, edit)
