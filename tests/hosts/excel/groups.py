"""Range.group and ungroup (the typings), and Range.OutlineLevel and Outline (the VBA reference)."""

from tests.hosts.com.object_model import constant_name
from tests.hosts.excel.formats import column_at, require_permitted
from tests.hosts.excel.ranges import Range
from tests.hosts.members import com_members_of, members_of
from tests.hosts.officejs.batches import OfficeRefusal


def relevel(lines, option, change):
    require_permitted(lines, None)
    if (option == "ByRows") != lines.is_entire_row:
        raise OfficeRefusal("InvalidArgument")
    for index in lines.rows if lines.is_entire_row else lines.columns:
        dimension = lines.sheet.row_dimensions[index] if lines.is_entire_row else column_at(lines.sheet, index)
        dimension.outlineLevel = change(dimension.outlineLevel or 0)


@members_of(Range)
class _:
    def group(self, option):
        relevel(self, option, lambda level: level + 1)

    def ungroup(self, option):
        relevel(self, option, lambda level: max(level - 1, 0))


def summary(attribute, enumeration, after):
    def write(self, side):
        setattr(self.options, attribute, constant_name("excel", enumeration, side) == after)

    return property(fset=write)


class Outline:
    SummaryRow = summary("summaryBelow", "XlSummaryRow", "xlSummaryBelow")
    SummaryColumn = summary("summaryRight", "XlSummaryColumn", "xlSummaryOnRight")

    def __init__(self, worksheet):
        properties = worksheet.content.sheet.sheet_properties
        properties.outlinePr = self.options = properties.outlinePr or type(properties).outlinePr.expected_type()


@com_members_of("excel", "Worksheet")
class _:
    Outline = property(Outline)


@com_members_of("excel", "Range")
class _:
    def _level(self, level):
        relevel(self.content, "ByRows" if self.content.is_entire_row else "ByColumns", lambda _: level - 1)

    OutlineLevel = property(fset=_level)
