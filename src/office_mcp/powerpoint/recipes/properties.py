"""Setting a deck's properties."""

from office_mcp.model.properties import PropertiesRecipe


class SetProperties(PropertiesRecipe):
    """Set the deck's built-in and custom properties. Empty text clears a built-in one."""

    op = "set_properties"
