"""Adding, setting and deleting the slicers of pivot tables."""

from collections.abc import Iterator
from itertools import count

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.pivot_trials import try_selection
from office_mcp.excel.package.pivots.settings import Item
from office_mcp.excel.primitives.drawings import Box
from office_mcp.excel.primitives.shared.objects import ObjectName, position_of, require_unprotected
from office_mcp.excel.primitives.slicers import PivotName, PutSlicer, Slicer, Slicers
from office_mcp.excel.recipes.drawings import PlacementArguments
from office_mcp.excel.recipes.pivots import one_pivot, require_computable
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_WIDTH, _HEIGHT = 144, 199


def _slicer_named(document: Document, name: str) -> Slicer:
    slicers = document.read(Slicers(name=name)).slicers or document.read(Slicers()).slicers
    slicer = slicers[position_of(name, [each.name for each in slicers], "slicer of a pivot table")]
    require_unprotected(document, slicer.sheet)
    return slicer


def _report_pivots(document: Document, pivots: list[PivotName]) -> None:
    """Also refuses those that cannot be computed."""
    for each in pivots:
        require_computable(document, one_pivot(document, each.name, each.sheet))
        document.report.effect("pivot_table_refreshed", sheet=each.sheet, name=each.name)


class AddSlicer(Recipe, PlacementArguments):
    """Add a slicer: buttons that filter one or more pivot tables by a field of their source."""

    op = "add_slicer"
    example = {"pivot_tables": ["PivotTable1"], "field": "Region", "at": "Summary!H1"}

    pivot_tables: list[str] = Field(min_length=1)
    """Their names, or `Sheet!Name` where several sheets have one. They must have the same source."""
    field: str
    """A header of the source. It need not be shown."""
    name: ObjectName | None = None
    """The field's by default."""
    caption: ObjectName | None = None
    """The heading. The field's name by default."""
    selected: list[Item] | None = Field(default=None, min_length=1)
    """The items to show. By default those that the first pivot table shows."""

    def lower(self, document: Document) -> Iterator[Operation]:
        found = [
            one_pivot(document, name, sheet or None)
            for sheet, _, name in (each.rpartition("!") for each in self.pivot_tables)
        ]
        pivots = list(dict.fromkeys(PivotName(sheet=each.sheet, name=each.name) for each in found))
        if self.at is None and None in (self.left, self.top):
            raise OfficeError(Code.INVALID_ARGUMENT, "A slicer needs a place.", fix="Give `at`, such as Report!H2.")
        sheet, box = self.sheet_and_box(document, pivots[0].sheet)
        require_unprotected(document, sheet)
        _report_pivots(document, pivots)
        sharing = {(pivots[0].sheet, pivots[0].name), *require_computable(document, found[0])}
        can_connect = document.can.change_pivot_caches and sharing >= {(each.sheet, each.name) for each in pivots}
        if len(pivots) > 1 and document.is_live and not can_connect:
            message = "In this open workbook, one slicer cannot be connected to those pivot tables."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Close the workbook, and edit it as a file.")
        field, selected = try_selection(document, pivots, self.field, self.selected)
        for twin in (each for pivot in pivots for each in document.read(Slicers(pivot=pivot)).slicers):
            if twin.field == field:
                message = "A slicer already filters that pivot table by that field."
                raise OfficeError(Code.INVALID_OPERATION, message, quote=twin.name, fix="Use update_slicer.")
        if self.name and document.read(Slicers(name=self.name)).slicers:
            raise OfficeError(Code.INVALID_ARGUMENT, "The workbook has a slicer of that name.", quote=self.name)
        names = (f"{field} {number}" if number else field for number in count())
        name = self.name or next(each for each in names if not document.read(Slicers(name=each)).slicers)
        document.report.change("slicer_added", sheet=sheet, name=name, field=field, selected=(selected or [])[:50])
        box = box.model_copy(update={"width": box.width or _WIDTH, "height": box.height or _HEIGHT})
        caption = self.caption or field
        yield PutSlicer(
            sheet=sheet, name=name, field=field, pivot_tables=pivots, caption=caption, selected=selected, box=box
        )


class UpdateSlicer(Recipe, PlacementArguments):
    """Choose a slicer's items, which filters and refreshes its pivot tables, or change its caption or its place."""

    op = "update_slicer"
    example = {"name": "Region", "selected": []}

    name: str
    """From the `pivots` view."""
    selected: list[Item] | None = None
    """The items to show. An empty list clears the filter, and null is the blank item."""
    caption: ObjectName | None = None

    def lower(self, document: Document) -> Iterator[Operation]:
        slicer = _slicer_named(document, self.name)
        sheet, box = self.sheet_and_box(document, slicer.sheet)
        if sheet != slicer.sheet:
            raise OfficeError(Code.INVALID_ARGUMENT, "A slicer moves only within its sheet.", quote=slicer.sheet)
        if self.selected is None and not self.caption and box == Box():
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing is named to change.")
        selected = None
        if self.selected is not None:
            if not slicer.pivot_tables:
                raise OfficeError(Code.INVALID_OPERATION, "That slicer filters no pivot table.", quote=slicer.name)
            _report_pivots(document, slicer.pivot_tables)
            _, selected = try_selection(document, slicer.pivot_tables, slicer.field, self.selected)
        facts = {} if selected is None else {"before": slicer.selected[:50], "selected": selected[:50]}
        document.report.change("slicer_updated", sheet=sheet, name=slicer.name, **facts)
        yield PutSlicer(
            sheet=sheet,
            name=slicer.name,
            pivot_tables=slicer.pivot_tables,
            caption=self.caption,
            selected=selected,
            box=box,
        )


class DeleteSlicer(Recipe):
    """Delete a slicer. Its filter stays only where the field is among a pivot table's rows, columns or filters."""

    op = "delete_slicer"
    example = {"name": "Region"}
    destructive = True

    name: str
    """From the `pivots` view."""

    def lower(self, document: Document) -> Iterator[Operation]:
        slicer = _slicer_named(document, self.name)
        _report_pivots(document, slicer.pivot_tables)
        document.report.change("slicer_deleted", sheet=slicer.sheet, name=slicer.name)
        yield PutSlicer(sheet=slicer.sheet, name=slicer.name, pivot_tables=slicer.pivot_tables, delete=True)
