"""Fonts, fills, borders and sizes. Enumerations go by their names in the type library."""

from openpyxl.styles.colors import Color

from tests.hosts.com.applications import colour_of, number_of
from tests.hosts.com.excel.ranges import Range
from tests.hosts.com.object_model import constant, constant_name
from tests.hosts.excel.formats import DIGIT_POINTS
from tests.hosts.members import forwarded, members_of

# A file's width includes five pixels of padding that ColumnWidth leaves out (ECMA-376 18.3.1.13).
PADDING_POINTS = 3.75


def word(enumeration, prefix):
    return lambda value: constant_name("excel", enumeration, value).removeprefix(prefix)


def of_format(name, theirs=lambda value: value):
    return property(fset=lambda self, value: setattr(self.content.format, name, theirs(value)))


class Coloured:
    """XlThemeColor counts from 1 what a file counts from 0: recorded macros give white, theme 0, as 1."""

    def _theme(self, value):
        constant_name("excel", "XlThemeColor", value)
        self.content.color = self._colour = Color(theme=value - 1)

    def _tint(self, tint):
        self.content.color = Color(theme=self._colour.theme, tint=tint)

    ThemeColor, TintAndShade = property(fset=_theme), property(fset=_tint)


class Font(Coloured):
    Bold, Italic, Strikethrough = forwarded("bold"), forwarded("italic"), forwarded("strikethrough")
    Name, Size, Color = (
        forwarded("name"),
        forwarded("size"),
        forwarded("color", colour_of, lambda colour: colour and number_of(colour)),
    )
    Underline = forwarded(
        "underline",
        lambda value: word("XlUnderlineStyle", "xlUnderlineStyle")(value).replace("Accounting", "Accountant"),
        lambda name: (
            name
            and constant("excel", "XlUnderlineStyle", f"xlUnderlineStyle{name.replace('Accountant', 'Accounting')}")
        ),
    )

    def __init__(self, content):
        self.content = content


class Interior(Coloured):
    Color = forwarded("color", colour_of)

    def __init__(self, content):
        self.content = content

    def _pattern(self, value):
        pattern = word("XlPattern", "xlPattern")(value)
        self.content.clear() if pattern == "None" else setattr(self.content, "pattern", pattern)

    Pattern = property(fset=_pattern)


class Border(Coloured):
    LineStyle = forwarded("style", lambda value: word("XlLineStyle", "xl")(value).removeprefix("LineStyle"))
    Weight, Color = forwarded("weight", word("XlBorderWeight", "xl")), forwarded("color", colour_of)

    def __init__(self, content):
        self.content = content


class Borders:
    def __init__(self, content):
        self.content = content

    def Item(self, index):
        return Border(self.content.get_item(word("XlBordersIndex", "xl")(index)))


class Lines(Range):
    com_type = "Range"

    def __init__(self, content, fit):
        super().__init__(content)
        self.AutoFit = fit


@members_of(Range)
class _:
    Font = property(lambda self: Font(self.content.format.font))
    Interior = property(lambda self: Interior(self.content.format.fill))
    Borders = property(lambda self: Borders(self.content.format.borders))
    Rows = property(lambda self: Lines(self.content, self.content.format.autofit_rows))
    Columns = property(lambda self: Lines(self.content, self.content.format.autofit_columns))
    HorizontalAlignment = of_format("horizontal_alignment", word("XlHAlign", "xlHAlign"))
    VerticalAlignment = of_format("vertical_alignment", word("XlVAlign", "xlVAlign"))
    WrapText, IndentLevel = of_format("wrap_text"), of_format("indent_level")
    Orientation, RowHeight = of_format("text_orientation"), of_format("row_height")
    UseStandardHeight, UseStandardWidth = of_format("use_standard_height"), of_format("use_standard_width")
    ColumnWidth = of_format("column_width", lambda characters: round(characters * DIGIT_POINTS + PADDING_POINTS, 6))
    Width = property(lambda self: float(self.content.format.column_width))
    Locked = Range.Locked.setter(lambda self, locked: setattr(self.content.format.protection, "locked", locked))

    def _hide(self, hidden):
        setattr(self.content, "row_hidden" if self.content.is_entire_row else "column_hidden", hidden)

    Hidden = property(fset=_hide)
