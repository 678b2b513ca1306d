"""The protection of a workbook's structure through COM."""

from office_mcp.com.dispatch import OMITTED, ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.primitives.workbook_protection import (
    SetWorkbookProtection,
    WorkbookProtection,
    WorkbookProtectionState,
)


@on_com(WorkbookProtection)
def _read(book: ComObject, probe: WorkbookProtection) -> WorkbookProtectionState:
    return WorkbookProtectionState(protected=bool(book.get("ProtectStructure")))


@on_com(SetWorkbookProtection)
def _set(book: ComObject, setting: SetWorkbookProtection) -> None:
    if setting.protected:
        book.get("Protect", setting.password or OMITTED, True)
    else:
        # Without any password argument, Excel would ask for one in a dialog.
        book.get("Unprotect", setting.password or "")
