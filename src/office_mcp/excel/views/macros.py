"""The VBA modules."""

from office_mcp.model import macros


class Macros(macros.Macros):
    __doc__ = macros.Macros.__doc__

    view = "macros"
