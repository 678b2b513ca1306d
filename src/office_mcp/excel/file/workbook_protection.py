"""The protection of a workbook's structure in a package."""

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.package.markup import X, is_true
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.workbook_protection import (
    SetWorkbookProtection,
    WorkbookProtection,
    WorkbookProtectionState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import passwords

# A sheet's verifier has the same attributes without the prefix.
_VERIFIER = {
    name: f"workbook{name[0].upper()}{name[1:]}"
    for name in ("algorithmName", "hashValue", "saltValue", "spinCount", "password")
}


@on_file(WorkbookProtection)
def _read(workbook: Workbook, probe: WorkbookProtection) -> WorkbookProtectionState:
    protection = workbook.tree.find(f"{X}workbookProtection")
    return WorkbookProtectionState(protected=protection is not None and is_true(protection.get("lockStructure")))


@on_file(SetWorkbookProtection)
def _set(workbook: Workbook, setting: SetWorkbookProtection) -> None:
    protection = workbook.child("workbookProtection")
    verifier = {name: protection.get(attribute, "") for name, attribute in _VERIFIER.items()}
    # Locked windows share the password, so protecting must not replace one that it does not know.
    is_locked = not setting.protected or is_true(protection.get("lockWindows"))
    if is_locked and not passwords.password_opens(setting.password or "", verifier):
        message = "That is not the workbook's password." if setting.password else "The workbook has a password."
        raise OfficeError(Code.READ_ONLY, message, fix="Ask the user for it.")
    for attribute in (*_VERIFIER.values(), "workbookPasswordCharacterSet", "lockStructure"):
        protection.attrib.pop(attribute, "")
    if setting.protected:
        verifier = passwords.verifier_for(setting.password) if setting.password else {}
        protection.attrib.update({_VERIFIER[name]: value for name, value in verifier.items()} | {"lockStructure": "1"})
    else:
        protection.attrib.pop("lockWindows", "")
    if not protection.attrib:
        workbook.tree.remove(protection)
