"""Refusing edits that a content control's lock forbids."""

from collections.abc import Iterable

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.wordml import val, w


def _require_unlocked(controls: Iterable[Element], lock: str) -> None:
    for control in controls:
        if val(control, "sdtPr/lock") in (lock, "sdtContentLocked"):
            raise OfficeError(
                Code.READ_ONLY,
                f"A content control there is locked against {'deletion' if lock == 'sdtLocked' else 'editing'}.",
                quote=val(control, "sdtPr/alias") or val(control, "sdtPr/tag"),
                fix="Ask the user to unlock it, under Developer > Properties.",
            )


def is_editable(element: Element) -> bool:
    locks = (val(control, "sdtPr/lock") for control in element.iterancestors(w("sdt")))
    return all(lock not in ("contentLocked", "sdtContentLocked") for lock in locks)


def require_editable(element: Element) -> None:
    """Raise READ_ONLY if the element lies in a control whose content is locked."""
    _require_unlocked(element.iterancestors(w("sdt")), "contentLocked")


def require_deletable(elements: Iterable[Element]) -> None:
    """Raise READ_ONLY if any element holds a control that is locked against deletion."""
    _require_unlocked((control for each in elements for control in each.iter(w("sdt"))), "sdtLocked")
