"""Pivot tables. Sources: the typings, and "Work with PivotTables using the Excel JavaScript API" at
learn.microsoft.com."""

import itertools

from openpyxl.pivot import cache as cached
from openpyxl.pivot import table as stored
from openpyxl.pivot.fields import Index
from openpyxl.styles import Alignment
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.worksheet.filters import AutoFilter, FilterColumn, Top10

from tests.hosts.excel import switches
from tests.hosts.excel.collections import Table
from tests.hosts.excel.pivot_reports import Report, labels_of, on_axis
from tests.hosts.excel.rules import Part, word_for
from tests.hosts.excel.workbook import Workbook, Worksheet
from tests.hosts.members import members_of
from tests.hosts.officejs.batches import OfficeRefusal

FUNCTIONS = {"Sum": "sum", "Count": "count", "Average": "average", "Min": "min", "Max": "max"}
FUNCTIONS |= {"Product": "product", "CountNumbers": "countNums", "StandardDeviation": "stdDev", "Variance": "var"}
CALCULATIONS = {"None": "normal", "PercentOfGrandTotal": "percentOfTotal", "PercentOfRowTotal": "percentOfRow"}
CALCULATIONS |= {"PercentOfColumnTotal": "percentOfCol"}
AXES = {"rowFields": stored.RowColField, "colFields": stored.RowColField, "pageFields": stored.PageField}


class PivotItem:
    def __init__(self, field, entry, name):
        self.field, self.entry, self.name = field, entry, name

    def _show(self, visible):
        next(each for each in self.field.stored.items if each.x == self.entry.x).h = not visible
        self.field.pivot.refresh()

    visible = property(fset=_show)


class Named:
    def __init__(self, office_class, items):
        self.office_class, self.items = office_class, items

    def get_item(self, name):
        if found := [each for each in self.items if each.name == name]:
            return found[0]
        raise OfficeRefusal("ItemNotFound")


class PivotField:
    def __init__(self, pivot, index):
        self.pivot, self.index, self.name = pivot, index, pivot.headers[index]
        self.stored = pivot.stored.pivotFields[index]

    @property
    def items(self):
        labels = labels_of(self.pivot.stored.cache.cacheFields[self.index])
        listed = [PivotItem(self, each, labels[each.x]) for each in self.stored.items if each.x is not None]
        return Named("PivotItemCollection", listed)

    def sort_by_labels(self, ascending, scope=None):
        """The runtime sends the order as a boolean."""
        self.stored.sortType, self.stored.autoSortScope = "ascending" if ascending else "descending", scope
        self.pivot.refresh()

    def sort_by_values(self, order, values):
        reference = stored.Reference(field=2**32 - 2, x=[Index(v=values.position)])
        self.sort_by_labels(order == "Ascending", stored.AutoSortScope(stored.PivotArea(references=[reference])))

    def show_only(self, names):
        for item in self.items.items:
            item.entry.h = names is not None and item.name not in names
        self.pivot.refresh()

    def clear_all_filters(self):
        self.pivot.stored.filters = [rule for rule in self.pivot.stored.filters if rule.fld != self.index]
        for page in (page for page in self.pivot.stored.pageFields if page.fld == self.index):
            page.item = None
        self.show_only(None)

    def apply_filter(self, filters):
        if "manualFilter" in filters:
            self.show_only(filters["manualFilter"]["selectedItems"])
            return
        wanted = filters["valueFilter"]
        assert wanted["selectionType"] == "Items"
        ranking = Top10(top={"TopN": True, "BottomN": False}[wanted["condition"]], val=wanted["threshold"])
        value = self.pivot.data_hierarchies.get_item(wanted["value"]).position
        columns = AutoFilter("A1", [FilterColumn(0, top10=ranking)])
        rule = stored.PivotFilter(self.index, type="count", id=1, iMeasureFld=value, autoFilter=columns)
        self.pivot.stored.filters = [*self.pivot.stored.filters, rule]
        self.pivot.refresh()


class Hierarchy:
    enable_multiple_filter_items = False

    def __init__(self, office_class, pivot, index, axis=None):
        self.office_class, self.name, self.index, self.axis = office_class, pivot.headers[index], index, axis
        self.fields = Named("PivotFieldCollection", [PivotField(pivot, index)])

    def _move(self, position):
        indexes = [index for index in self.axis.indexes if index != self.index]
        self.axis.indexes = [*indexes[:position], self.index, *indexes[position:]]
        self.axis.pivot.refresh()

    position = property(fset=_move)


class Axis(Named):
    def __init__(self, pivot, member, fields):
        self.office_class = f"{member}Collection"
        self.pivot, self.member, self.fields = pivot, member, fields

    @property
    def indexes(self):
        return on_axis(getattr(self.pivot.stored, self.fields))

    @indexes.setter
    def indexes(self, indexes):
        setattr(self.pivot.stored, self.fields, list(map(AXES[self.fields], indexes)))

    @property
    def items(self):
        self.pivot.require_readable_fields()
        return [Hierarchy(self.member, self.pivot, index, self) for index in self.indexes]

    def add(self, hierarchy):
        """A hierarchy that is on another axis leaves it (the typings)."""
        self.pivot.take_off_axes(hierarchy.index)
        self.indexes = [*self.indexes, hierarchy.index]
        self.pivot.refresh()
        return self.items[-1]

    def remove(self, hierarchy):
        self.pivot.take_off_axes(hierarchy.index)
        self.pivot.refresh()


class DataPivotHierarchy:
    def __init__(self, pivot, entry):
        vars(self).update(pivot=pivot, entry=entry, name=entry.name, summarize_by=word_for(FUNCTIONS, entry.subtotal))
        vars(self).update(number_format=None, show_as=None, field=Part("PivotField", name=pivot.headers[entry.fld]))

    @property
    def position(self):
        return [id(each) for each in self.pivot.stored.dataFields].index(id(self.entry))

    def __setattr__(self, name, value):
        if name == "summarize_by":
            self.entry.subtotal = FUNCTIONS[value]
        elif name == "name":
            self.entry.name = value
        elif name == "show_as":
            self.entry.showDataAs = CALCULATIONS[value["calculation"]]
        elif name == "position":
            others = [each for each in self.pivot.stored.dataFields if each is not self.entry]
            self.pivot.set_values([*others[:value], self.entry, *others[value:]])
        else:
            self.entry.code = value
        self.pivot.refresh()


class DataPivotHierarchyCollection(Named):
    def __init__(self, pivot):
        self.pivot = pivot

    @property
    def items(self):
        self.pivot.require_readable_fields()
        return [DataPivotHierarchy(self.pivot, entry) for entry in self.pivot.stored.dataFields]

    def add(self, hierarchy):
        entry = stored.DataField(name=f"Count of {hierarchy.name}", fld=hierarchy.index, subtotal="count")
        self.pivot.stored.dataFields = [*self.pivot.stored.dataFields, entry]
        self.pivot.refresh()
        return self.items[-1]

    def remove(self, hierarchy):
        self.pivot.set_values([each for each in self.pivot.stored.dataFields if each is not hierarchy.entry])
        self.pivot.refresh()


def _setting(apply):
    def assign(self, value):
        apply(self.pivot.stored, value)
        self.pivot.refresh()

    return property(fset=assign)


def _set_layout(pivot, kind):
    for owner in (pivot, *pivot.pivotFields):
        owner.compact, owner.outline = kind == "Compact", kind != "Tabular"


def _set_subtotals(pivot, location):
    for field in pivot.pivotFields:
        field.defaultSubtotal = location != "Off"


class PivotLayout:
    auto_format = True
    layout_type, subtotal_location = _setting(_set_layout), _setting(_set_subtotals)
    # The totals for columns are in the last row, which a file calls rowGrandTotals (as in workbooks that Excel saved).
    show_column_grand_totals = _setting(lambda pivot, shown: setattr(pivot, "rowGrandTotals", shown))
    show_row_grand_totals = _setting(lambda pivot, shown: setattr(pivot, "colGrandTotals", shown))

    def __init__(self, pivot):
        self.pivot = pivot

    def get_range(self):
        return self.pivot.worksheet.get_range(self.pivot.stored.location.ref)


class PivotTable:
    layout = property(PivotLayout)
    data_hierarchies = property(DataPivotHierarchyCollection)

    def __init__(self, worksheet, entry):
        self.worksheet, self.stored = worksheet, entry
        self.name, self.id = entry.name, f"{{pivot-{id(entry)}}}"
        self.row_hierarchies = Axis(self, "RowColumnPivotHierarchy", "rowFields")
        self.column_hierarchies = Axis(self, "RowColumnPivotHierarchy", "colFields")
        self.filter_hierarchies = Axis(self, "FilterPivotHierarchy", "pageFields")

    @property
    def headers(self):
        return [field.name for field in self.stored.cache.cacheFields]

    @property
    def hierarchies(self):
        return Named(
            "PivotHierarchyCollection", [Hierarchy("PivotHierarchy", self, at) for at in range(len(self.headers))]
        )

    def field(self, name):
        return PivotField(self, self.headers.index(name))

    def take_off_axes(self, index):
        for axis in (self.row_hierarchies, self.column_hierarchies, self.filter_hierarchies):
            axis.indexes = [each for each in axis.indexes if each != index]

    def set_values(self, entries):
        """An order or a filter by a value follows that value, or goes with it."""
        ids = [id(each) for each in entries]
        places = {at: ids.index(id(each)) for at, each in enumerate(self.stored.dataFields) if id(each) in ids}
        for field in (field for field in self.stored.pivotFields if field.autoSortScope):
            if (by := field.autoSortScope.pivotArea.references[0].x[0]).v in places:
                by.v = places[by.v]
            else:
                field.autoSortScope = None
        self.stored.filters = [rule for rule in self.stored.filters if rule.iMeasureFld in places]
        for rule in self.stored.filters:
            rule.iMeasureFld = places[rule.iMeasureFld]
        self.stored.dataFields = entries

    def require_readable_fields(self):
        if self.stored.cache.cacheSource.worksheetSource is None and self.worksheet.workbook.profile.has(
            switches.CUBE_FIELDS_FAIL
        ):
            raise OfficeRefusal("GeneralException")

    def get_data_source_string(self):
        source = self.stored.cache.cacheSource.worksheetSource
        if source is None:
            return ""
        return source.name or self.worksheet.workbook.worksheets.get_item(source.sheet).get_range(source.ref).address

    def report(self):
        workbook, source = self.worksheet.workbook, self.get_data_source_string()
        records = (
            workbook.range_at(source).values[1:]
            if "!" in source
            else workbook.tables.get_item(source).get_data_body_range().values
        )
        slicers = (each for each in workbook.slicers.items if self.id in [pivot.id for pivot in each.pivots])
        return Report(self.stored, records, [self.headers.index(each.field) for each in slicers])

    def wipe(self):
        for cell in itertools.chain(*self.layout.get_range().cells()):
            cell.value, cell.number_format, cell.alignment = None, "General", Alignment()
        for down in range(-(self.stored.location.rowPageCount or 0) - 1, -1):
            for cell in self.layout.get_range().get_cell(down, 0).get_resized_range(0, 1).cells()[0]:
                cell.value = None
        self.worksheet.workbook.changed()

    def refresh(self):
        report, corner = self.report(), self.layout.get_range().get_cell(0, 0)
        (head, body), values, labels = report.head_and_body(), self.stored.dataFields, report.label_width
        self.wipe()
        filters = self.filter_hierarchies.items
        for down, each in enumerate(filters, -len(filters) - 1):
            for across, text in enumerate((each.name, report.page_choice(each.index))):
                corner.get_cell(down, across).cells()[0][0].value = text
        area = corner.get_resized_range(len(head + body) - 1, max(1, *map(len, head + body)) - 1)
        for down, (cells, line) in enumerate(zip(area.cells(), head + body, strict=True)):
            for across, (cell, value) in enumerate(zip(cells, line, strict=False), -labels):
                cell.value = value
                if self.stored.compact and down >= len(head) and across < 0:
                    cell.alignment = Alignment("left", indent=report.depths[down - len(head)])
                if down >= len(head) and across >= 0:
                    entry = values[across % len(values)]
                    cell.number_format = getattr(entry, "code", BUILTIN_FORMATS.get(entry.numFmtId, "General"))
        self.stored.location.ref = area.local_address
        # The filters lie outside `ref`, and are counted instead (ISO 29500-1, 18.10.1.49).
        self.stored.location.rowPageCount = len(filters) or None

    def delete(self):
        self.wipe()
        self.worksheet.sheet._pivots = [each for each in self.worksheet.sheet._pivots if each is not self.stored]


class PivotTableCollection:
    def __init__(self, worksheets):
        self.worksheets = worksheets

    @property
    def items(self):
        return [PivotTable(worksheet, entry) for worksheet in self.worksheets for entry in worksheet.sheet._pivots]

    def get_item(self, key):
        return next(each for each in self.items if key in (each.name, each.id))

    def add(self, name, source, destination):
        whole = source.get_range() if isinstance(source, Table) else source
        place = (
            {"name": source.name}
            if isinstance(source, Table)
            else {"ref": source.local_address, "sheet": source.sheet.title}
        )
        headers, number = whole.text[0], len(destination.workbook.pivot_tables.items) + 1
        location = stored.Location(destination.get_resized_range(17, 2).local_address, 1, 1, 0)
        entry = stored.TableDefinition(
            name,
            number,
            dataCaption="Values",
            outline=True,
            location=location,
            pivotFields=[stored.PivotField(showAll=False) for _ in headers],
        )
        entry.cache = cached.CacheDefinition(
            cacheSource=cached.CacheSource("worksheet", worksheetSource=cached.WorksheetSource(**place)),
            cacheFields=[cached.CacheField(name=header) for header in headers],
        )
        destination.sheet.add_pivot(entry)
        return PivotTable(destination.worksheet, entry)


@members_of(Workbook)
class _:
    pivot_tables = property(lambda self: PivotTableCollection(self.worksheets.items))


@members_of(Worksheet)
class _:
    pivot_tables = property(lambda self: PivotTableCollection([self]))
