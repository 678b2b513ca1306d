"""Reading and switching Track Changes."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.model.live import NativeUndo
from office_mcp.word.primitives.tracking import Protection, Review, ReviewState, SetTracking

WD_PROTECTION_TYPES: dict[int, Protection] = {0: "trackedChanges", 1: "comments", 2: "forms", 3: "readOnly"}


@on_com(Review)
def _read_review(document: ComObject, probe: Review) -> ReviewState:
    protection = WD_PROTECTION_TYPES.get(document.get("ProtectionType"), "none")
    return ReviewState(tracking=document.get("TrackRevisions"), protection=protection)


@on_com(SetTracking)
def _set_tracking(document: ComObject, tracking: SetTracking) -> NativeUndo:
    document.put("TrackRevisions", tracking.on)
    # The switch is not in Word's undo list, so Ctrl+Z would take back the user's own last edit.
    return "unreliable"
