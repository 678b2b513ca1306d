"""An app: everything that its package declares, found by importing it."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.delivery import Notice, Watch
from office_mcp.model.document import Document, FileModel, ModelT, Probe, StateT
from office_mcp.model.fingerprints import Fingerprinter
from office_mcp.model.live import Scheduler
from office_mcp.model.operation import Operation, Primitive, Save
from office_mcp.model.places import Places
from office_mcp.model.search.advice import advise_on_name, explain_unsupported
from office_mcp.model.search.ranking import Entry
from office_mcp.model.series import Row, RowSource
from office_mcp.model.sources import Block, LabelledNumber, Source
from office_mcp.model.storage import Storage
from office_mcp.model.view import Check, View

PANE_APPS = ("word", "excel", "powerpoint")
APP_NAMES = (*PANE_APPS, "project")

Declared = TypeVar("Declared", bound=Arguments)
PrimitiveT = TypeVar("PrimitiveT", bound=Primitive)
Handler = TypeVar("Handler", bound=Callable[..., Any])

_ON_FILE: dict[type[Arguments], Callable[[Any, Any], Any]] = {Save: lambda model, save: None}


def on_file(declared: type[Primitive] | type[Probe[Any]]) -> Callable[[Handler], Handler]:
    """Mark a function `(model, primitive_or_probe)` as the file back end's implementation."""

    def register(handler: Handler) -> Handler:
        _ON_FILE[declared] = handler
        return handler

    return register


def has_file_handler(declared: type[Arguments]) -> bool:
    return declared in _ON_FILE


def edit_file(model: FileModel, primitive: Primitive) -> None:
    """Run a primitive's file handler."""
    _ON_FILE[type(primitive)](model, primitive)


def read_file(model: ModelT, probe: Probe[StateT]) -> StateT:
    """Answer a probe with its file handler."""
    state: StateT = _ON_FILE[type(probe)](model, probe)
    return state


def _descendants(base: type[Declared]) -> Iterator[type[Declared]]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)


class Common:
    """Marks an operation, probe or view that is declared once for several apps."""

    apps: ClassVar[tuple[str, ...] | None] = None
    """None for all of them."""
    needs_ranges: ClassVar[bool] = False
    """Only an app whose documents can be restricted in part has it."""


@dataclass(frozen=True)
class App:
    """One of Word, Excel, PowerPoint and Project, as the engine sees it. Its operations, probes, views and checks are
    found in its package.
    """

    name: str
    storage: Storage[Any]
    blanks: tuple[str, ...] = ()
    places: Places = field(default_factory=Places)
    cells: Callable[[Document, Source], Block] | None = None
    """Only for an app whose documents can be a link's source."""
    numbers: Callable[[Document], list[LabelledNumber]] | None = None
    """Only for an app against whose documents others can be tied out."""
    rows: Callable[[Document, RowSource], list[Row]] | None = None
    """Only for the app that reads lists: the rows that an operation on any document names."""
    scheduler: Scheduler | None = None
    fingerprinter: Fingerprinter = field(default_factory=Fingerprinter)
    leaves_owner_file: bool = True
    """Whether the application marks an open document with a `~$` file beside it."""
    none_open: Callable[[], OfficeError] | None = None
    """For an app without a pane: the error for a caller who names the app while it has no document in reach."""
    set_aside_extension: str | None = None
    """For an app whose commands set discarded work aside as a file: that file's extension."""
    restores_in_place: str | None = None
    """A sentence that names the operation, if there is one, that brings part of a backup into an open document."""
    without_slides: Callable[[bytes], bytes] | None = None
    """For an app whose files have slides: takes them out of a new file, and leaves its design."""
    read_notices: Sequence[Notice] = ()
    """What to say with any read of an open document."""

    @cached_property
    def operations(self) -> Mapping[str, type[Operation]]:
        return {**self._find_declarations(Operation, "op"), Save.op: Save}

    @cached_property
    def probes(self) -> Mapping[str, type[Probe[Any]]]:
        return self._find_declarations(Probe, "probe")

    @cached_property
    def views(self) -> Mapping[str, type[View]]:
        return self._find_declarations(View, "view")

    @cached_property
    def checks(self) -> Mapping[str, type[Check]]:
        return self._find_declarations(Check, "check")

    @cached_property
    def public_operations(self) -> Mapping[str, type[Operation]]:
        return {name: operation for name, operation in self.operations.items() if operation.public}

    @cached_property
    def catalogue(self) -> Mapping[str, Mapping[str, Any]]:
        """All that a caller can name, by kind and then by name."""
        return {"operation": self.public_operations, "view": self.views, "check": self.checks}

    @cached_property
    def entries(self) -> Sequence[Entry]:
        """The catalogue as a list for searching."""
        tables = self.catalogue.items()
        return [Entry(self.name, kind, name, declared) for kind, table in tables for name, declared in table.items()]

    def load(self) -> None:
        package = importlib.import_module(f"office_mcp.{self.name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)

    def parse_operation(self, given: Json) -> Operation:
        return self._parse(self.public_operations, "op", given)

    def stored_operation(self, stored: Json) -> Operation:
        return self._parse(self.operations, "op", stored)

    def stored_watch(self, stored: Json) -> Watch:
        return self._parse(self._find_declarations(Watch, "watch"), "watch", stored)

    def parse_view(self, name: str, options: Json) -> View:
        return self.find(self.views, "view", name).parse(options, f"the {name} view")

    def parse_check(self, given: Json) -> Check:
        return self._parse(self.checks, "check", given)

    def find(self, table: Mapping[str, type[Declared]], noun: str, name: object) -> type[Declared]:
        if isinstance(name, str) and name in table:
            return table[name]
        advice = advise_on_name(name[:200], [self.name], self.entries, noun) if isinstance(name, str) else "Name one."
        message, fix = f"{self.name} has no such {noun}. {advice}", f"Choose from: {', '.join(table)}."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote={"op" if noun == "operation" else noun: name}, fix=fix)

    def _parse(self, table: Mapping[str, type[Declared]], key: str, given: Json) -> Declared:
        declared = self.find(table, "operation" if key == "op" else key, given.get(key))
        arguments = {name: value for name, value in given.items() if name != key}
        try:
            return declared.parse(arguments, given[key])
        except OfficeError as error:
            for unknown in sorted(arguments.keys() - declared.model_fields.keys()):
                if missing := explain_unsupported([self.name], unknown):
                    error.fix = missing
            raise

    def _has(self, kind: type) -> bool:
        if issubclass(kind, Common):
            named = kind.apps is None or self.name in kind.apps
            return named and (self.places.has_ranges or not kind.needs_ranges)
        return kind.__module__.startswith(f"office_mcp.{self.name}.")

    def _find_declarations(self, base: type[Declared], key: str) -> dict[str, type[Declared]]:
        found = {kind for kind in _descendants(base) if self._has(kind) and key in vars(kind)}
        table = {getattr(kind, key): kind for kind in sorted(found, key=lambda kind: getattr(kind, key))}
        assert len(table) == len(found), f"two declarations in {self.name} share a name"
        return table
