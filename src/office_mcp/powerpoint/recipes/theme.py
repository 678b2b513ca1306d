"""Changing a deck's theme."""

from collections.abc import Iterator

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.themes import ThemeRecipe
from office_mcp.powerpoint.addressing import find_masters
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.theme import SLOTS
from office_mcp.powerpoint.primitives.theme import WriteTheme


class SetTheme(ThemeRecipe):
    """Set the theme's colours and fonts to a brand's. Slides, tables and charts that use the theme follow; fixed
    colours and fonts stay."""

    op = "set_theme"

    master: str | None = None
    """Only this master's theme. By default, that of every master."""

    def lower(self, document: Document) -> Iterator[Operation]:
        for at in find_masters(document, self.master):
            master = document.file(Deck).masters[at]
            # A dark design maps background1 to the scheme's dark colour.
            elements = {name: master.theme.colour_map.get(SLOTS[name], usual) for name, usual in THEME_COLOURS.items()}
            yield WriteTheme(**self.plan_theme(document, elements, at, master=master.name))
