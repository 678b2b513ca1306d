"""Runs the batches that Office.js sends against a stand-in's objects.

A stand-in class has the name of its Office.js class (or says so in `office_class`), with that class's members in
snake_case. A collection has `items`, and `get_item` if Office.js may index it. None is a null object. Objects with
`by_reference = True` are identified as Excel's ranges and Word's objects are; the others by their `id`, if any.
"""

import functools
import itertools
import json
import keyword
import re
import subprocess
import zlib
from pathlib import Path

from filelock import FileLock

ROOT, NEW_OBJECT, METHOD, PROPERTY, INDEXER, REFERENCE, NULL_OBJECT = range(1, 8)
INSTANTIATE, LOAD, CALL, ASSIGN, TRACE = range(1, 6)
# Worksheet_ShowGridlines_Set and Worksheet_ShowHeadings_Set, in the runtime's source.
_RENAMED_ON_THE_WIRE = {("Worksheet", "Gridlines"): "showGridlines", ("Worksheet", "Headings"): "showHeadings"}


class OfficeRefusal(Exception):
    """An error that Office itself would answer with."""

    def __init__(self, code, message=None):
        super().__init__(message or code)
        self.code = code


class NotModelled(Exception):
    """A gap in the stand-in, or a member that Office lacks. It fails the test."""


@functools.cache
def typings(namespace):
    """What Microsoft's typings declare for an app. Parsing them takes seconds, so the workers share the result."""
    script = Path(__file__).with_name("typings.mjs")
    root = script.parents[3]
    inputs = script.read_bytes() + (root / "package-lock.json").read_bytes()
    cached = root / f".tools/cache/typings-{namespace}-{zlib.crc32(inputs):08x}.json"
    with FileLock(f"{cached}.lock", timeout=180):
        if not cached.exists():
            cached.write_bytes(subprocess.check_output(["node", script, namespace], timeout=120))
        return json.loads(cached.read_bytes())


def version(text):
    return [int(number) for number in text.split(".")]


def class_of(target):
    return getattr(target, "office_class", type(target).__name__)


@functools.cache
def python_name(member):
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", member).lower()
    return f"{name}_" if keyword.iskeyword(name) else name


def has(target, name):
    return hasattr(type(target), name) or name in getattr(target, "__dict__", ())


class AddinRuntime:
    """The service objects behind Office.addin and start-up, which are in no app's typings."""

    def __init__(self):
        # OfficeCore.AppRuntimeState, in the runtime's source.
        self.start_state = "Inactive"

    def notify_action_handler_ready(self):
        pass

    def get_app_runtime_start_state(self):
        return self.start_state

    def set_app_runtime_start_state(self, state):
        self.start_state = state


class SearchOptions:
    """The runtime turns the options of Word's `search` into an object of their own."""

    match_case = match_whole_word = match_wildcards = False


class Interpreter:
    def __init__(self, namespace, sets, root):
        self.root = root
        self.runtime = AddinRuntime()
        self.gaps = []
        self.before_member = lambda name: None
        """Called with names such as `Range.values=` and `Body.insertParagraph`. It may raise OfficeRefusal."""
        self._namespace = namespace
        self._typings = typings(namespace)
        self._sets = sets
        self._references = {}
        self._numbers = itertools.count(1)

    def run(self, request):
        self._paths, self._resolved, self._kept = request["ObjectPaths"], {}, {}
        # Word gives each loaded item an identity that outlasts edits around it (`_Id`, in the runtime's source).
        self._keep_all = request.get("AutoKeepReference") or self._namespace == "Word"
        results, traces = [], []
        for index, action in enumerate(request["Actions"]):
            try:
                if action["ActionType"] == TRACE:
                    traces.append(action["Id"])
                else:
                    results.append({"ActionId": action["Id"], "Value": self._act(action)})
            except Exception as error:
                if not isinstance(error, OfficeRefusal):
                    self.gaps.append(error)
                failure = {"Code": getattr(error, "code", "StandInGap"), "Message": str(error), "ActionIndex": index}
                failure |= {"Location": action.get("Name"), "HttpStatusCode": 400}
                return {"Error": failure, "ProcessedResults": {"Results": results}, "TraceIds": traces}
        return {"Results": results, "TraceIds": traces}

    def _act(self, action):
        kind, name, target = action["ActionType"], action["Name"], self._resolve(action["ObjectPathId"])
        if kind == INSTANTIATE:
            return self._identity(target)
        if kind == LOAD:
            return self._load(target, action["QueryInfo"].get("Select"), action["QueryInfo"])
        values = self._arguments(action.get("ArgumentInfo", {}), trim=kind == CALL)
        if name == "_KeepReference":
            return self._identity(target, keep=True)
        if name == "_RemoveReference":
            self._references.pop(values[0], None)
            return None
        if target is None:
            raise OfficeRefusal("InvalidObjectPath", "The object is a null object.")
        if kind == CALL:
            return self._call(target, name, values)
        if kind != ASSIGN:
            raise NotModelled(f"action type {kind}")
        attribute, declared = self._member(target, name, "=")
        if declared["readOnly"]:
            raise NotModelled(f"{class_of(target)}.{name} is read-only in the typings")
        self._require_choice(values[0], declared["choices"])
        setattr(target, attribute, values[0])
        return None

    def _member(self, target, wire_name, suffix=""):
        name = _RENAMED_ON_THE_WIRE.get((class_of(target), wire_name)) or wire_name[0].lower() + wire_name[1:]
        label = f"{class_of(target)}.{name}"
        declared = self._typings.get(class_of(target), {}).get(name)
        # The runtime sends a few private calls of its own, which begin with an underscore.
        if declared is None and not (isinstance(target, AddinRuntime) or name.startswith("_")):
            raise NotModelled(f"{label} is not in Microsoft's typings")
        if declared and (needs := declared["requires"]) and version(self._sets.get(needs[0], "0")) < version(needs[1]):
            raise OfficeRefusal("ApiNotFound", f"{label} needs {' '.join(needs)}.")
        if not has(target, python_name(name)):
            raise NotModelled(f"the stand-in lacks {label}")
        self.before_member(label + suffix)
        return python_name(name), declared

    @staticmethod
    def _require_choice(value, choices):
        if choices and isinstance(value, str) and value.lower() not in map(str.lower, choices):
            raise OfficeRefusal("InvalidArgument", f"{value!r} is not one of {choices}.")

    def _call(self, target, name, values):
        attribute, declared = self._member(target, name)
        for value, choices in zip(values, declared["parameters"] if declared else (), strict=False):
            self._require_choice(value, choices)
        return getattr(target, attribute)(*values)

    def _arguments(self, info, trim=True):
        values = list(info.get("Arguments", ()))
        for index, path in enumerate(info.get("ReferencedObjectPathIds") or ()):
            values[index] = self._resolve(path) if path else values[index]
        while trim and values and values[-1] is None:
            values.pop()
        return values

    def _resolve(self, path_id):
        """Once for each batch, because a path such as insertParagraph is itself the edit."""
        if path_id not in self._resolved:
            self._resolved[path_id] = self._follow(self._paths[str(path_id)])
        return self._resolved[path_id]

    def _follow(self, path):
        kind = path["ObjectPathType"]
        if kind == NEW_OBJECT and path["Name"].endswith(".SearchOptions"):
            return SearchOptions()
        if kind in (ROOT, NEW_OBJECT, NULL_OBJECT):
            return {ROOT: self.root, NEW_OBJECT: self.runtime, NULL_OBJECT: None}[kind]
        if kind == REFERENCE:
            if path["Name"] not in self._references:
                raise OfficeRefusal("InvalidObjectPath")
            return self._references[path["Name"]]
        if (parent := self._resolve(path["ParentObjectPathId"])) is None:
            return None
        if kind == PROPERTY:
            return getattr(parent, self._member(parent, path["Name"])[0])
        values = self._arguments(path.get("ArgumentInfo", {}))
        if path["Name"] == "GetItemAt" and "getItemAt" not in self._typings[class_of(parent)]:
            # The runtime's own way back to a loaded item that has no identity.
            return list(parent.items)[values[0]]
        return parent.get_item(*values) if kind == INDEXER else self._call(parent, path["Name"], values)

    def _identity(self, target, keep=False):
        if target is None:
            return None
        if keep and getattr(target, "by_reference", False) and id(target) not in self._kept:
            self._kept[id(target)] = reference = f"reference-{next(self._numbers)}"
            self._references[reference] = target
        if id(target) in self._kept:
            return {"_ReferenceId": self._kept[id(target)]}
        return {"Id": target.id} if has(target, "id") else {}

    def _load(self, target, select, query=None):
        if target is None:
            return None
        loaded = self._identity(target, self._keep_all)
        # A PivotField has `items` without being a collection.
        if "items" in self._typings.get(class_of(target), ()) and class_of(target) != "PivotField":
            items = list(target.items)[(query or {}).get("Skip", 0) :][: (query or {}).get("Top")]
            return loaded | {"_Items": [self._load(item, select) for item in items]}
        if not select or "*" in select:
            raise NotModelled(f"load() of a {class_of(target)} without a list of properties")
        nested = {}
        for name in select:
            head, _, rest = name.replace(".", "/").partition("/")
            nested.setdefault(head, []).extend([rest.removeprefix("items/")] if rest else [])
        for head, rest in nested.items():
            if head != "isNullObject":
                value = getattr(target, self._member(target, head)[0])
                proxy = class_of(value) in self._typings
                loaded[head[0].upper() + head[1:]] = self._load(value, rest) if proxy else value
        return loaded
