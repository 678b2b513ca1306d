"""Document properties through COM. PowerPoint numbers the built-in ones as WdBuiltInProperty does."""

from datetime import UTC, datetime
from typing import Any

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.errors import Code, OfficeError
from office_mcp.model.live import NativeUndo
from office_mcp.model.properties import (
    BuiltinProperties,
    CustomValue,
    Properties,
    PropertiesState,
    WriteProperties,
)

_PROPERTIES = {
    "title": 1,
    "subject": 2,
    "author": 3,
    "keywords": 4,
    "comments": 5,
    "category": 18,
    "manager": 20,
    "company": 21,
}
_HISTORY = {"last_modified_by": 7, "revision": 8, "created": 11, "modified": 12}
_MSO_NUMBER, _MSO_BOOLEAN, _MSO_STRING, _MSO_FLOAT = 1, 2, 4, 5


def _as_stored(value: Any) -> Any:
    """A value as the file stores it. Office gives a time in the user's zone, and the file has it in UTC."""
    if not isinstance(value, datetime):
        return value
    # Windows knows no zones before 1970.
    return f"{value.astimezone(UTC) if value.year > 1970 else value:%Y-%m-%dT%H:%M:%SZ}"


def _text(properties: ComObject, number: int) -> str:
    try:
        return str(_as_stored(properties.child("Item", number).get("Value")) or "")
    except OfficeError as error:
        # Reading one that was never set is an error.
        if error.code is not Code.GENERAL_EXCEPTION:
            raise
        return ""


@on_com(Properties)
def _read_properties(document: ComObject, probe: Properties) -> PropertiesState:
    builtin = document.child("BuiltInDocumentProperties")
    custom = {each.get("Name"): each.get("Value") for each in document.items("CustomDocumentProperties")}
    return PropertiesState(
        builtin=BuiltinProperties(**{name: _text(builtin, number) for name, number in _PROPERTIES.items()}),
        custom={name: _as_stored(value) for name, value in custom.items()},
        dates=[name for name, value in custom.items() if isinstance(value, datetime)],
        history={name: _text(builtin, number) for name, number in _HISTORY.items()},
    )


def _with_property_type(value: CustomValue) -> tuple[int, CustomValue]:
    if isinstance(value, (bool, str)):
        return _MSO_STRING if isinstance(value, str) else _MSO_BOOLEAN, value
    return (_MSO_NUMBER, value) if isinstance(value, int) and abs(value) < 2**31 else (_MSO_FLOAT, float(value))


@on_com(WriteProperties)
def _write_properties(document: ComObject, edit: WriteProperties) -> NativeUndo:
    """Reports Office's own undo as unreliable, since properties are not in its undo list."""
    for name, text in edit.builtin.given().items():
        document.item("BuiltInDocumentProperties", _PROPERTIES[name]).put("Value", text)
    names = {name.lower() for name in edit.custom}
    # A property keeps its type, so one is changed by making it anew.
    for old in reversed(document.items("CustomDocumentProperties") if names else []):
        if old.get("Name").lower() in names:
            old.get("Delete")
    for name, value in edit.custom.items():
        if value is not None:
            document.child("CustomDocumentProperties").get("Add", name, False, *_with_property_type(value))
    return "unreliable"
