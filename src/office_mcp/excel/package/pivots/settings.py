"""What can be set on a pivot table. Operations take these, and the `pivots` view gives them back."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from office_mcp.excel.cells.values import Date
from office_mcp.model.arguments import Arguments, NumberFormat, Text

Function = Literal["sum", "count", "average", "min", "max", "product", "count_numbers", "stdev", "var"]
ShowAs = Literal["value", "percent_of_total", "percent_of_row", "percent_of_column"]
Period = Literal["years", "quarters", "months", "days"]
Layout = Literal["tabular", "outline", "compact"]
Name = Annotated[Text, Field(min_length=1, max_length=255)]
FieldName = Annotated[str, Field(min_length=1)]
Item = bool | int | float | str | Date | None


class PivotValue(Arguments):
    field: FieldName
    """A header of the source, or a calculated field."""
    function: Function | None = None
    """By default sum for a column with numbers, and otherwise count."""
    name: Annotated[str, Field(min_length=1, max_length=255)] | None = None
    """The heading, such as `Sum of Amount` by default."""
    number_format: Annotated[NumberFormat, Field(min_length=1)] | None = None
    """Such as `#,##0.00`."""
    show_as: ShowAs | None = None
    """A share is formatted as `0.00%` unless `number_format` is given."""


class PivotGroup(Arguments):
    field: FieldName
    """A field in the rows or columns. With neither `by` nor `interval`, it is ungrouped."""
    by: list[Period] = []
    """For dates. The field keeps the shortest period, and each longer one becomes a field such as `Years (Date)`."""
    interval: float | None = Field(default=None, gt=0)
    """For numbers, the width of each band."""
    start: float | None = None
    """Where the first band starts. By default at the least number."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.by and self.interval) or (self.start is not None and not self.interval):
            raise ValueError("give `by` for dates, or `interval` and perhaps `start` for numbers")
        return self


class PivotSort(Arguments):
    field: FieldName
    """A field in the rows or columns."""
    by: str | None = None
    """The name of one of `values`. By default the items' own labels."""
    descending: bool = False


class PivotFilter(Arguments):
    field: FieldName
    """A field in the rows, columns or filters. With nothing else, all its items are shown again."""
    show: list[Item] | None = Field(default=None, min_length=1)
    """Only these items. Null is the blank one."""
    hide: list[Item] | None = Field(default=None, min_length=1)
    """All items but these."""
    top: int | None = Field(default=None, ge=1)
    """Only so many items, with the largest values."""
    bottom: int | None = Field(default=None, ge=1)
    by: str | None = None
    """For `top` and `bottom`, the name of one of `values`. By default the first."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(each is not None for each in (self.show, self.hide, self.top, self.bottom)) > 1:
            raise ValueError("give only one of show, hide, top and bottom")
        if self.by and not (self.top or self.bottom):
            raise ValueError("`by` goes with `top` or `bottom`")
        return self


class CalculatedField(Arguments):
    name: Name
    formula: Annotated[Text, Field(min_length=1, max_length=1024)] | None
    """Over the sums of other fields, as in `=Profit/'Net sales'`. Null deletes the field."""


class PivotOptions(Arguments):
    """What a new pivot table takes besides its fields."""

    layout: Layout | None = None
    """`compact` indents all row fields in one column, and `outline` gives each its own."""
    subtotals: bool | None = None
    total_row: bool | None = None
    """The grand totals at the bottom."""
    total_column: bool | None = None
    """The grand totals on the right."""
    style: Name | None = None
    """Such as `PivotStyleMedium2`."""
    calculated_fields: list[CalculatedField] = []
    """Fields to define or redefine, which `values` can then name."""
    group: list[PivotGroup] = []
    """Dates into periods, or numbers into bands."""
    sort: list[PivotSort] = []
    items: list[PivotFilter] = []
    """Which items of a field are shown. Each entry replaces that field's earlier filter."""


class PivotSettings(PivotOptions):
    """A change to a pivot table, or a description of one. Whatever is None or not listed stays as it is."""

    rows: list[FieldName] | None = None
    """The fields to group rows by, outermost first."""
    columns: list[FieldName] | None = None
    """The fields to spread across columns."""
    filters: list[FieldName] | None = None
    """The fields to offer as filters above the report."""
    values: list[PivotValue] | None = None
    """What to summarise. An entry that matches a present one keeps what it does not name."""
