"""A converted file, and what the conversion left out."""

from collections import Counter
from dataclasses import dataclass, field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json

EXPORT_FIX = "office_export converts it to {extension} and lists what that loses. Saving it so in Office loses nothing."


@dataclass
class Conversion:
    """An old or foreign file as a package in the modern format."""

    content: bytes = b""
    extension: str = ""
    """The modern format's."""
    left_out: Counter[str] = field(default_factory=Counter)
    """What the file was seen to hold and `content` lacks, with how many of each were met."""
    never_read: tuple[str, ...] = ()
    """What the reader does not look for, so the file may or may not have it."""
    cells_without_formulas: list[str] = field(default_factory=list)
    """The first of the cells that have only their formula's stored result."""
    macro_project: bytes | None = None
    """A compound file with the VBA project, which `content` lacks."""

    def lacks(self, *features: str) -> list[str]:
        return [feature for feature in features if self.left_out[feature] or feature in self.never_read]

    def losses(self) -> Json:
        facts = {
            "left_out": sorted(+self.left_out),
            "never_read": list(self.never_read),
            "cells_without_formulas": self.cells_without_formulas,
        }
        return {name: fact for name, fact in facts.items() if fact}


def unreadable(message: str, fix: str | None = None) -> OfficeError:
    return OfficeError(Code.DOCUMENT_UNREADABLE, message, fix=fix)
