"""Pivot tables and slicers. Sources: the VBA reference on each member, and on Range.Group for grouping."""

from types import SimpleNamespace

from openpyxl.pivot import cache as cached
from openpyxl.pivot import table as stored

from tests.hosts.com.applications import Collection
from tests.hosts.com.excel.workbook import Workbook, Worksheet
from tests.hosts.com.object_model import constant, constant_name
from tests.hosts.members import forwarded, members_of

AXES = {"xlRowField": "row_hierarchies", "xlColumnField": "column_hierarchies", "xlPageField": "filter_hierarchies"}
FUNCTIONS = {"CountNums": "CountNumbers", "StDev": "StandardDeviation", "Var": "Variance"}
CALCULATIONS = {"xlNoAdditionalCalculation": "None", "xlPercentOfTotal": "PercentOfGrandTotal"}
CALCULATIONS |= {"xlPercentOfRow": "PercentOfRowTotal", "xlPercentOfColumn": "PercentOfColumnTotal"}
PERIODS = ("seconds", "minutes", "hours", "days", "months", "quarters", "years")


def function_word(function):
    word = constant_name("excel", "XlConsolidationFunction", function).removeprefix("xl")
    return FUNCTIONS.get(word, word)


def add_field(pivot, name, **attributes):
    cache, entry = pivot.stored.cache, pivot.stored
    cache.cacheFields = [*cache.cacheFields, cached.CacheField(name=name, databaseField=False, **attributes)]
    entry.pivotFields = [*entry.pivotFields, stored.PivotField(compact=entry.compact, outline=entry.outline)]


def drop_last_field(pivot, name):
    assert pivot.headers[-1] == name, "dropping a field before others is not modelled"
    pivot.take_off_axes(len(pivot.headers) - 1)
    pivot.stored.cache.cacheFields = pivot.stored.cache.cacheFields[:-1]
    pivot.stored.pivotFields = pivot.stored.pivotFields[:-1]


class PivotItem:
    Name, Visible = forwarded("name"), forwarded("visible")

    def __init__(self, content):
        self.content = content


class ItemCell:
    """A cell of a field's items."""

    com_type = "Range"

    def __init__(self, field):
        self.pivot, self.index, self.field = field.pivot, field.content.index, field

    def Resize(self, rows, columns):
        assert rows == columns == 1
        return self

    def Group(self, start, end, by=None, periods=None):
        assert start is end is True and periods, "only periods from the first date to the last are modelled"
        fields = self.pivot.stored.cache.cacheFields
        for field in [
            each for each in fields[: self.index : -1] if each.fieldGroup and each.fieldGroup.base == self.index
        ]:
            drop_last_field(self.pivot, field.name)
        self.field.content.stored.items = []
        ranges = [cached.RangePr(groupBy=name) for name, wanted in zip(PERIODS, periods, strict=True) if wanted]
        own, *longer = [cached.FieldGroup(base=self.index, rangePr=each) for each in ranges]
        fields[self.index].fieldGroup, axis = own, self.field.axis
        position = axis.indexes.index(self.index)
        for group in longer:
            add_field(self.pivot, f"{group.rangePr.groupBy.capitalize()} ({self.field.Name})", fieldGroup=group)
            axis.indexes = [*axis.indexes[:position], len(self.pivot.headers) - 1, *axis.indexes[position:]]
        self.pivot.refresh()


class PivotField:
    EnableMultiplePageItems = IncludeNewItemsInFilter = False
    DataRange = property(ItemCell)

    def __init__(self, pivot, name):
        self.pivot, self.content, self.Name, self.SourceName = pivot, pivot.field(name), name, name

    @property
    def _axis_name(self):
        return next(
            (name for name, axis in AXES.items() if self.content.index in getattr(self.pivot, axis).indexes), "xlHidden"
        )

    axis = property(lambda self: getattr(self.pivot, AXES[self._axis_name]))

    @property
    def Orientation(self):
        return constant("excel", "XlPivotFieldOrientation", self._axis_name)

    @Orientation.setter
    def Orientation(self, value):
        if (name := constant_name("excel", "XlPivotFieldOrientation", value)) == "xlHidden":
            self.axis.remove(self.content)
        else:
            getattr(self.pivot, AXES[name]).add(self.content)

    def _place(self, position):
        self.axis.get_item(self.Name).position = position - 1

    def _subtotal(self, kinds):
        assert len(kinds) == 12 and not any(kinds[1:])
        self.content.stored.defaultSubtotal = kinds[0]
        self.pivot.refresh()

    Position, Subtotals = property(fset=_place), property(fset=_subtotal)

    def Delete(self):
        drop_last_field(self.pivot, self.Name)

    def AutoSort(self, order, by):
        order = constant_name("excel", "XlSortOrder", order).removeprefix("xl")
        if by == self.SourceName:
            self.content.sort_by_labels(order == "Ascending")
        else:
            self.content.sort_by_values(order, self.pivot.data_hierarchies.get_item(by))

    def ClearAllFilters(self):
        self.content.clear_all_filters()

    def PivotItems(self):
        return Collection("PivotItems", list(map(PivotItem, self.content.items.items)))

    @property
    def PivotFilters(self):
        def add(kind, value, count):
            condition = {"xlTopCount": "TopN", "xlBottomCount": "BottomN"}[
                constant_name("excel", "XlPivotFilterType", kind)
            ]
            wanted = {"condition": condition, "selectionType": "Items", "threshold": count, "value": value.Name}
            self.content.apply_filter({"valueFilter": wanted})

        return SimpleNamespace(com_type="PivotFilters", Add2=add)


class DataField:
    com_type = "PivotField"
    Name, NumberFormat = forwarded("name"), forwarded("number_format")
    Position = forwarded("position", lambda position: position - 1)
    Calculation = forwarded(
        "show_as", lambda value: {"calculation": CALCULATIONS[constant_name("excel", "XlPivotFieldCalculation", value)]}
    )

    def __init__(self, content):
        self.content, self.SourceName = content, content.field.name

    @property
    def Function(self):
        word = {theirs: ours for ours, theirs in FUNCTIONS.items()}.get(
            self.content.summarize_by, self.content.summarize_by
        )
        return constant("excel", "XlConsolidationFunction", f"xl{word}")

    @Function.setter
    def Function(self, function):
        self.content.summarize_by = function_word(function)

    def _hide(self, orientation):
        assert constant_name("excel", "XlPivotFieldOrientation", orientation) == "xlHidden"
        self.content.pivot.data_hierarchies.remove(self.content)

    Orientation = property(fset=_hide)


class CalculatedFields(Collection):
    def __init__(self, pivot):
        names = [field.name for field in pivot.stored.cache.cacheFields if field.formula]
        super().__init__("CalculatedFields", [PivotField(pivot, name) for name in names])
        self.pivot = pivot

    def Add(self, name, formula, standard):
        add_field(self.pivot, name, formula=formula.removeprefix("="))


def fields_on(axis):
    def listed(self):
        return Collection(
            "PivotFields", [PivotField(self.content, each.name) for each in getattr(self.content, axis).items]
        )

    return listed


class PivotTable:
    HasAutoFormat = True
    DataPivotField = SimpleNamespace(com_type="PivotField", Name="Values")
    RowFields, ColumnFields, PageFields = map(fields_on, AXES.values())
    ColumnGrand = property(fset=lambda self, shown: setattr(self.content.layout, "show_column_grand_totals", shown))
    RowGrand = property(fset=lambda self, shown: setattr(self.content.layout, "show_row_grand_totals", shown))

    def __init__(self, content):
        self.content = content
        self.TableRange2 = SimpleNamespace(com_type="Range", Clear=content.delete)

    def _style(self, name):
        self.content.stored.pivotTableStyleInfo = stored.PivotTableStyle(name=name)

    TableStyle2 = property(fset=_style)

    def RowAxisLayout(self, layout):
        self.content.layout.layout_type = constant_name("excel", "XlLayoutRowType", layout)[2:-3]

    def PivotFields(self, name):
        return PivotField(self.content, name)

    def DataFields(self, name=None):
        fields = Collection("PivotFields", list(map(DataField, self.content.data_hierarchies.items)))
        return fields.Item(name) if name else fields

    def CalculatedFields(self):
        return CalculatedFields(self.content)

    def AddDataField(self, field, caption, function):
        added = self.content.data_hierarchies.add(field.content)
        added.summarize_by = function_word(function)
        added.name = caption
        return DataField(added)

    def ChangePivotCache(self, cache):
        self.content.stored.cache.cacheSource.worksheetSource = cache.place

    def RefreshTable(self):
        self.content.refresh()
        return True


class SlicerItem:
    def __init__(self, slicer, name):
        self.slicer, self.Name = slicer, name

    def _select(self, selected):
        for pivot in self.slicer.pivots:
            pivot.field(self.slicer.field).items.get_item(self.Name).visible = selected

    Selected = property(fset=_select)


class Slicer:
    Name, Caption, Left, Top = forwarded("name"), forwarded("caption"), forwarded("left"), forwarded("top")
    Width, Height = forwarded("width"), forwarded("height")

    def __init__(self, content):
        self.content = content
        self.SlicerCache = SlicerCache(content.pivots[0], content.field, content)

    def Delete(self):
        self.content.delete()


class SlicerCache:
    def __init__(self, pivot, field, slicer=None):
        self.pivot, self.field, self.slicer = pivot, field, slicer

    @property
    def Slicers(self):
        def add(sheet, level, name):
            self.slicer = sheet.content.workbook.slicers.add(self.pivot, self.field, sheet.content)
            self.slicer.name = name
            return Slicer(self.slicer)

        slicers = Collection("Slicers", [Slicer(self.slicer)] if self.slicer else [])
        slicers.Add = add
        return slicers

    @property
    def SlicerItems(self):
        return Collection(
            "SlicerItems", [SlicerItem(self.slicer, each.name) for each in self.pivot.field(self.field).items.items]
        )

    def ClearManualFilter(self):
        self.slicer.clear_filters()


class PivotCaches:
    def __init__(self, workbook):
        self.content = workbook.content

    def Create(self, kind, source, version):
        assert constant_name("excel", "XlPivotTableSourceType", kind) == "xlDatabase"
        constant_name("excel", "XlPivotTableVersionList", version)
        data = self.content.range_at(source) if "!" in source else self.content.tables.get_item(source)

        def create(destination, name, read_data, default_version):
            return PivotTable(self.content.pivot_tables.add(name, data, destination.content))

        place = {"ref": data.local_address, "sheet": data.sheet.title} if "!" in source else {"name": source}
        return SimpleNamespace(com_type="PivotCache", CreatePivotTable=create, place=cached.WorksheetSource(**place))


@members_of(Workbook)
class _:
    def PivotCaches(self):
        return PivotCaches(self)

    @property
    def SlicerCaches(self):
        caches = Collection("SlicerCaches", [Slicer(each).SlicerCache for each in self.content.slicers.items])
        caches.Add2 = lambda pivot, field: SlicerCache(pivot.content, field)
        return caches


@members_of(Worksheet)
class _:
    def PivotTables(self, name):
        return PivotTable(self.content.pivot_tables.get_item(name))
