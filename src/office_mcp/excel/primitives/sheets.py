"""Adding, renaming, moving, hiding and deleting sheets."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import WHOLE_SHEET, Ref
from office_mcp.excel.package.reference_updates.sheets import sheet_dependents
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.deletion.broken_references import report_breakage
from office_mcp.excel.primitives.deletion.lost_objects import report_losses
from office_mcp.excel.primitives.shared.scope import ANYTHING, RESULTS, Scope, ScopedPrimitive, ScopedProbe
from office_mcp.excel.primitives.workbook import Book, BookState, SheetFacts
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept


def _sheet_name(name: str) -> str:
    if not name.strip() or len(name.encode("utf-16-le")) > 2 * 31:
        raise ValueError("a sheet's name has 1 to 31 characters")
    if re.search(r"[\\/?*:\[\]\n\r\t]|^'|'$", name):
        raise ValueError("a sheet's name has none of \\ / ? * : [ ] and no apostrophe at either end")
    if name.casefold() == "history":
        raise ValueError("Excel reserves the name History")
    return name


SheetName = Annotated[Text, AfterValidator(_sheet_name)]


def require_open_structure(book: BookState) -> None:
    if book.structure_protected:
        raise OfficeError(
            Code.READ_ONLY,
            "The workbook's structure is protected, so its sheets cannot be changed.",
            fix="Ask the user whether to lift the protection, then use unprotect_workbook.",
        )


def name_taken(name: str) -> OfficeError:
    return OfficeError(Code.INVALID_ARGUMENT, "A sheet has that name already.", quote=name, fix="Choose another name.")


class SheetUseState(State):
    """The answer to `SheetUse`."""

    exists: bool
    used: bool


class SheetUse(ScopedProbe[SheetUseState]):
    """Whether a sheet holds any value, formula, chart or shape."""

    probe = "sheet_use"
    state = SheetUseState

    sheet: str

    def reads(self) -> Sequence[Scope]:
        return [Scope(ANYTHING, self.sheet)]


class AddSheet(ScopedPrimitive):
    """Add an empty worksheet. The active sheet stays the same."""

    op = "add_sheet"
    example = {"name": "Summary"}

    name: SheetName
    """Up to 31 characters, without \\ / ? * : [ or ]."""
    position: int | None = Field(default=None, ge=1)
    """Its place among the worksheets. By default the last."""

    def bind(self, document: Document) -> Self:
        document.read_all(list[Probe[Any]]([Book(), *self.targets()]))
        book = document.read(Book())
        require_open_structure(book)
        if book.find(self.name):
            raise name_taken(self.name)
        position = self.position if self.position and self.position <= len(book.sheets) else None
        document.report.change("sheet_added", sheet=self.name, position=position or len(book.sheets) + 1)
        return self.model_copy(update={"position": position})

    def targets(self) -> Sequence[Probe[Any]]:
        return [SheetUse(sheet=self.name)]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([RemoveEmptySheet(name=self.name)])

    def changes(self) -> Sequence[Scope]:
        return [Scope("sheets"), Scope(ANYTHING, self.name), RESULTS]

    def confirm(self, document: Document) -> None:
        if not document.read(SheetUse(sheet=self.name)).exists:
            raise not_kept(self, sheet=self.name)
        if self.position and (found := document.read(Book()).sheets[self.position - 1].name) != self.name:
            raise not_kept(self, found_in_that_place=found)


class RemoveEmptySheet(ScopedPrimitive):
    """The inverse of `AddSheet`."""

    op = "remove_empty_sheet"
    public = False

    name: str

    def targets(self) -> Sequence[Probe[Any]]:
        return [SheetUse(sheet=self.name)]

    def inverse(self, document: Document) -> Inverse:
        names = [sheet.name for sheet in document.read(Book()).sheets]
        return Inverse([AddSheet(name=self.name, position=names.index(self.name) + 1 if self.name in names else None)])

    def changes(self) -> Sequence[Scope]:
        return [Scope("sheets"), Scope("names"), Scope(ANYTHING, self.name), RESULTS]

    def confirm(self, document: Document) -> None:
        if document.read(SheetUse(sheet=self.name)).exists:
            raise not_kept(self, sheet=self.name)


Visibility = Literal["visible", "hidden", "very_hidden"]


class TabState(State):
    """The answer to `Tab`."""

    value: str | int | None
    """None if there is no such sheet."""


class Tab(ScopedProbe[TabState]):
    """One fact about a sheet, so that a change to another does not stand in the way of an undo."""

    probe = "tab"
    state = TabState

    sheet: str
    fact: Literal["name", "position", "visibility"]

    def reads(self) -> Sequence[Scope]:
        return [Scope("sheets")]

    def of(self, book: BookState) -> TabState:
        if (sheet := book.find(self.sheet)) is None:
            return TabState(value=None)
        return TabState(value=book.position_of(sheet) if self.fact == "position" else getattr(sheet, self.fact))

    def from_pane(self, answer: Json) -> TabState:
        return self.of(BookState.model_validate(answer))


class SheetDigestState(State):
    """The answer to `SheetDigest`."""

    digest: str | None


class SheetDigest(ScopedProbe[SheetDigestState]):
    """A digest of all that a sheet's cells hold. An open workbook answers from its bytes."""

    probe = "sheet_digest"
    state = SheetDigestState

    sheet: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("contents", self.sheet), Scope("sheets")]


def changeable_sheet(document: Document, name: str) -> tuple[BookState, SheetFacts]:
    book = document.read(Book())
    sheet = book.sheet(name)
    require_open_structure(book)
    return book, sheet


def _require_another_visible(book: BookState, sheet: SheetFacts) -> None:
    if not any(other.visibility == "visible" for other in book.sheets if other != sheet):
        fix = "Add or show another sheet first."
        raise OfficeError(Code.INVALID_OPERATION, "A workbook keeps at least one visible sheet.", fix=fix)


class SetTab(ScopedPrimitive):
    """Rename, move, hide or show a sheet. Exactly one of `name`, `position` and `visibility` is given."""

    op = "set_tab"
    public = False

    sheet: str
    name: str | None = None
    position: int | None = None
    visibility: Visibility | None = None

    def _probe(self, sheet: str) -> Tab:
        if self.name:
            return Tab(sheet=sheet, fact="name")
        return Tab(sheet=sheet, fact="position" if self.position else "visibility")

    def bind(self, document: Document) -> Self:
        book, sheet = changeable_sheet(document, self.sheet)
        if self.name and book.find(self.name) not in (None, sheet):
            raise name_taken(self.name)
        if self.visibility not in (None, "visible"):
            _require_another_visible(book, sheet)
        return self

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe(sheet) for sheet in (self.sheet, self.name) if sheet]

    def changes(self) -> Sequence[Scope]:
        return [Scope(ANYTHING)] if self.name else [Scope("sheets"), RESULTS]

    def inverse(self, document: Document) -> Inverse:
        probe = self._probe(self.sheet)
        return Inverse(
            [SetTab.model_validate({"sheet": self.name or self.sheet, probe.fact: document.read(probe).value})]
        )

    def confirm(self, document: Document) -> None:
        probe = self._probe(self.name or self.sheet)
        if (found := document.read(probe).value) != getattr(self, probe.fact):
            raise not_kept(self, sheet=self.sheet, found=found)


class DeleteSheet(ScopedPrimitive):
    """Delete a sheet. If anything elsewhere refers to it, this needs `force`. An open workbook cannot reverse it."""

    op = "delete_sheet"
    example = {"sheet": "Scratch"}
    destructive = True

    sheet: str
    """The sheet's name."""

    def bind(self, document: Document) -> Self:
        book, sheet = changeable_sheet(document, self.sheet)
        _require_another_visible(book, sheet)
        workbook = document.file(Workbook)
        report_breakage(document, sheet_dependents(workbook, sheet.name), self.force)
        report_losses(document.report, workbook, Ref(sheet.name, WHOLE_SHEET))
        used = workbook.sheet(sheet.name).used_area()
        document.report.change("sheet_deleted", sheet=sheet.name, used=used and str(used))
        return self.model_copy(update={"sheet": sheet.name})

    def targets(self) -> Sequence[Probe[Any]]:
        return [Tab(sheet=self.sheet, fact="name"), SheetDigest(sheet=self.sheet)]

    def changes(self) -> Sequence[Scope]:
        return [Scope(ANYTHING)]

    def confirm(self, document: Document) -> None:
        if document.read(Tab(sheet=self.sheet, fact="name")).value is not None:
            raise not_kept(self, sheet=self.sheet)
