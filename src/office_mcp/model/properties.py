"""Document properties, which Word and PowerPoint keep alike."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, StrictBool, model_validator

from office_mcp.model.app import Common, on_file
from office_mcp.model.arguments import Arguments, Text
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Operation, Primitive, Recipe, not_kept
from office_mcp.model.storage import PackageModel
from office_mcp.ooxml.properties import read_properties, write_properties

_APPS = ("word", "powerpoint")
_Whole = Annotated[int, Field(strict=True, ge=-(2**53), le=2**53)]

# Office cuts a longer one short without a word.
PropertyText = Annotated[Text, Field(max_length=255)]
CustomValue = StrictBool | int | float | str


class BuiltinProperties(Arguments):
    """The built-in properties that a caller can set. None leaves one as it is."""

    title: Text | None = None
    """The title."""
    subject: Text | None = None
    """The subject."""
    author: Text | None = None
    """The author."""
    keywords: Text | None = None
    """Shown in Office as tags."""
    category: Text | None = None
    """The category."""
    comments: Text | None = None
    """A description of the document."""
    company: Text | None = None
    """The company."""
    manager: Text | None = None
    """The manager."""

    def given(self) -> dict[str, str]:
        return self.model_dump(include=set(BuiltinProperties.model_fields), exclude_none=True)


class PropertiesState(State):
    """A document's built-in and custom properties."""

    builtin: BuiltinProperties
    custom: dict[str, CustomValue]
    dates: list[str]
    """The custom ones that are dates. Their values are ISO text."""
    history: dict[str, str]
    """What Office keeps by itself: created, modified, last_modified_by and revision."""

    def find_custom_name(self, name: str) -> str | None:
        """The stored spelling of a custom property's name, whose case Office ignores."""
        return next((known for known in self.custom if known.lower() == name.lower()), None)

    def fingerprint(self) -> str:
        values = {name: value for name, value in self.custom.items() if name not in self.dates}
        custom = sorted((name, str(value).removesuffix(".0")) for name, value in values.items())
        return hashlib.sha256(ascii([self.builtin.model_dump(), custom, sorted(self.dates)]).encode()).hexdigest()[:32]


class Properties(Probe[PropertiesState], Common):
    """The document's properties."""

    probe = "properties"
    apps: ClassVar = _APPS
    state = PropertiesState


class WriteProperties(Primitive, Common):
    """Set built-in and custom properties. None deletes a custom one."""

    op = "write_properties"
    apps: ClassVar = _APPS
    public = False

    builtin: BuiltinProperties
    custom: dict[str, CustomValue | None]

    def targets(self) -> Sequence[Probe[Any]]:
        return [Properties()]

    def inverse(self, document: Document) -> Inverse:
        old = document.read(Properties())
        builtin = {name: getattr(old.builtin, name) for name in self.builtin.given()}
        back = WriteProperties(
            builtin=BuiltinProperties(**builtin), custom={name: old.custom.get(name) for name in self.custom}
        )
        return Inverse([back], loses="a date property as a date" if set(old.dates) & set(self.custom) else None)

    def disturbs(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Properties)

    def confirm(self, document: Document) -> None:
        found = document.read(Properties())
        pairs: list[tuple[str, object, object]]
        pairs = [(n, v, getattr(found.builtin, n)) for n, v in self.builtin.given().items()]
        pairs += [(name, value, found.custom.get(name)) for name, value in self.custom.items()]
        if wrong := {name: actual for name, wanted, actual in pairs if wanted != actual}:
            raise not_kept(self, found=wrong)


@on_file(Properties)
def _read_properties(model: PackageModel, probe: Properties) -> PropertiesState:
    builtin, custom, dates, history = read_properties(model.package)
    return PropertiesState(builtin=BuiltinProperties(**builtin), custom=custom, dates=dates, history=history)


@on_file(WriteProperties)
def _write_properties(model: PackageModel, edit: WriteProperties) -> None:
    write_properties(model.package, edit.builtin.given(), edit.custom)


class PropertiesRecipe(Recipe, BuiltinProperties):
    """The base of each app's `set_properties`."""

    example = {"title": "Supply agreement", "custom": {"Matter": "2026-014", "Approved": False}}

    custom: dict[Annotated[PropertyText, Field(min_length=1)], StrictBool | _Whole | float | PropertyText | None] = {}
    """Text, numbers, or true or false, by name. Null deletes one."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.given() and not self.custom:
            raise ValueError("give a property, such as `title`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        old, builtin = document.read(Properties()), self.given()
        custom = {old.find_custom_name(name) or name: value for name, value in self.custom.items()}
        was = {name: getattr(old.builtin, name) for name in builtin} | {name: old.custom.get(name) for name in custom}
        document.report.change("properties_set", was=was, now=builtin | custom)
        yield WriteProperties(builtin=BuiltinProperties(**builtin), custom=custom)
