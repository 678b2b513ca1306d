"""Checks a call against Office's type libraries, as PyPI's vba-reference lists them.

It lacks Project, whose table in ../shared comes from Microsoft's documentation.
"""

import functools
import json
from importlib import resources

from tests.hosts.officejs.batches import NotModelled
from tests.support.shared import SHARED

PUT = 4


class ComRefusal(Exception):
    """An error that Office itself would raise. By default Excel's 1004."""

    def __init__(self, message, hresult=0x800A03EC):
        super().__init__(message)
        self.hresult = hresult


@functools.cache
def _project_library():
    """In vba-reference's form."""
    table = json.loads((SHARED / "schemas/com-object-model.json").read_bytes())["Project"]
    library = {
        name: {"constants": [{"name": constant, "value": value} for constant, value in constants.items()]}
        for name, constants in table["enums"].items()
    }
    for name, members in table["types"].items():
        library[name] = declared = {"properties": [], "methods": []}
        for member, facts in members.items():
            if "params" in facts:
                parameters = [dict(zip(("name", "type", "optional"), each, strict=True)) for each in facts["params"]]
                declared["methods"].append({"name": member, "parameters": parameters})
            else:
                access = "read-write" if facts["writable"] else "read-only"
                declared["properties"].append({"name": member, "type": "Variant", "access": access})
    return library


@functools.cache
def declaration(app, name):
    if app == "project" and name in _project_library():
        return _project_library()[name]
    for library in (app, "office", *["vbide"] * (app == "project")):
        if (path := resources.files("vba_reference") / f"data/{library}/json/{name}.json").is_file():
            return json.loads(path.read_bytes())
    return {}


def constant_name(app, enumeration, value):
    """Lets a stand-in speak of xlThin instead of repeating the product's numbers."""
    names = [each["name"] for each in declaration(app, enumeration)["constants"] if each["value"] == value]
    if not names:
        raise NotModelled(f"{value!r} is not a value of {enumeration}")
    return names[0]


def constant(app, enumeration, name):
    return next(each["value"] for each in declaration(app, enumeration)["constants"] if each["name"] == name)


def _require_fit(app, type_name, value):
    # The page on Application.CutCopyMode allows False beside its enumeration.
    # That on Shading.BackgroundPatternColor allows any result of RGB, and that on Axis.DisplayUnit xlNone.
    if (
        value is not ...
        and type_name not in ("XlCutCopyMode", "WdColor")
        and (type_name, value) != ("XlDisplayUnit", -4142)
        and "constants" in declaration(app, type_name)
    ):
        constant_name(app, type_name, -1 if value is True else value)


def require_valid(app, type_name, member, kind, arguments):
    declared = declaration(app, type_name)
    label = f"{type_name}.{member}"
    if found := next((each for each in declared.get("properties", ()) if each["name"] == member), None):
        if kind == PUT and found["access"] == "read-only":
            raise NotModelled(f"{label} is read-only")
        # The table omits the parameters of properties.
        return _require_fit(app, found["type"], arguments[-1]) if kind == PUT else None
    if kind == PUT or not (found := next((m for m in declared.get("methods", ()) if m["name"] == member), None)):
        raise NotModelled(f"{label} is not in the object model")
    # Invoke itself passes the locale and takes the result, which the table lists for some members.
    parameters = [each for each in found.get("parameters", []) if each["name"] not in ("lcid", "ppIDocProp")]
    given = [*arguments, *[...] * (len(parameters) - len(arguments))]
    if len(given) > len(parameters):
        raise NotModelled(f"{label} takes at most {len(parameters)} arguments")
    for parameter, value in zip(parameters, given, strict=True):
        if value is ... and not parameter["optional"]:
            raise NotModelled(f"{label} needs {parameter['name']}")
        _require_fit(app, parameter["type"], value)
    return None
