"""Restrict Editing."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.model.live import NativeUndo
from office_mcp.word.com.tracking import WD_PROTECTION_TYPES
from office_mcp.word.primitives.protection import LiftRestriction, SetRestriction


@on_com(LiftRestriction)
@on_com(SetRestriction)
def _write(document: ComObject, edit: SetRestriction) -> NativeUndo:
    if edit.attributes:
        kind = next(number for number, name in WD_PROTECTION_TYPES.items() if name == edit.protection)
        # The second argument keeps what the form's fields hold.
        document.get("Protect", kind, True, edit.password or "")
    else:
        document.get("Unprotect", edit.password or "")
    return "unreliable"
