"""Styles, number formats, merges and the styling of whole lists."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from office_mcp.compat.workbook.action_context import ActionContext, omit_empty, op
from office_mcp.compat.workbook.result import needs_input
from office_mcp.compat.workbook.values import Values
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Ref, column_letters, split_sheet
from office_mcp.excel.primitives.page_setup import Page, Scaling
from office_mcp.excel.primitives.panes import Frozen
from office_mcp.excel.primitives.workbook import Book
from office_mcp.excel.recipes.typed_entries import number_format_strips
from office_mcp.model.arguments import Json
from office_mcp.tools.office_js_words import snake

_SPELLINGS = {
    "fill_color": ("fillColor", "fill", "backgroundColor", "background"),
    "font_color": ("fontColor", "textColor"),
    "bold": ("fontBold", "bold"),
    "italic": ("fontItalic", "italic"),
    "font": ("fontName",),
    "font_size": ("fontSize",),
    "horizontal_alignment": ("horizontalAlignment", "align"),
    "vertical_alignment": ("verticalAlignment",),
    "wrap": ("wrapText", "wrap"),
    "number_format": ("numberFormat",),
    **{name: (name,) for name in ("underline", "strikethrough", "indent", "locked")},
}
_ALIGNMENTS = {"middle": "center", "centre": "center", "centeracrossselection": "center_across"}
_EDGES = ("edgeTop", "edgeBottom", "edgeLeft", "edgeRight", "insideHorizontal", "insideVertical")
_LINES = {"continuous": "thin", "dash": "dashed", "dot": "dotted", "hairline": "hair"}
_DIMENSIONS = {
    **{name: name for name in ("fonts", "fills", "borders", "alignment")},
    **{name: snake(name) for name in ("numberFormats", "columnWidths", "rowHeights")},
}
_RULES = {"conditionalFormatting": "clear_conditional_formats", "dataValidation": "clear_validation"}
_WIDEST_IN_CHARACTERS = 60
_BUCKETS = ("layout", "validation", "freeze_panes")
_STANDARD_ASPECTS = ["header", "body", "widths", "alignment", "number_formats"]
_DEPTHS = {
    "basic": ["header", "widths", "alignment"],
    "standard": _STANDARD_ASPECTS,
    "comprehensive": _STANDARD_ASPECTS,
}
_DENSITIES = {"working_sheet": None, "print_ready": None, "executive_report": "presentation"}
_PRESERVING = {name: name for name in ("protected_regions", "strict", "none")}


def format_of(style: Values) -> Json:
    look = omit_empty(**{ours: style.take(*theirs) for ours, theirs in _SPELLINGS.items()})
    aligned = {key: str(look[key]).lower() for key in look if key.endswith("alignment")}
    return look | {key: _ALIGNMENTS.get(word, word) for key, word in aligned.items()}


def _border(line: Values, edges: Sequence[str]) -> Json:
    style, weight = line.text("style", default="continuous"), line.text("weight").lower()
    style = weight if weight and style.lower() == "continuous" else snake(style).lstrip("_")
    sides = [snake(edge).removeprefix("edge_") for edge in edges]
    return omit_empty(edges=sides, style=_LINES.get(style, style), color=line.take("color"))


def style_operations(ref: Ref, style: Values) -> Iterator[Json]:
    look, range = format_of(style), str(ref)
    if style.has("borders"):
        lines = Values({}) if style.take("borders") is True else style.child("borders")
        named = [_border(lines.child(edge), [edge]) for edge in _EDGES if lines.has(edge)]
        look["borders"] = named or [_border(lines, _EDGES)]
    width, height = style.number("columnWidth"), style.number("rowHeight")
    if not (look or width or height):
        raise needs_input("The style has no property that is known.", takes=[keys[0] for keys in _SPELLINGS.values()])
    if look:
        yield op("format_range", range=range, **look)
    if width:
        # A character is about 7 pixels, the padding 5, and a pixel 0.75 points.
        yield op(
            "set_column_width", range=range, width=(width * 7 + 5) * 0.75 if width <= _WIDEST_IN_CHARACTERS else width
        )
    if height:
        yield op("set_row_height", range=range, height=height)


def number_format_operations(ref: Ref, codes: list[list[Any]]) -> Iterator[Json]:
    """One code is for the whole range, and one row of them for its columns."""
    area = ref.area
    if area.size > 1 and (len(codes) > area.height or max(map(len, codes)) > area.width):
        raise OfficeError(Code.INVALID_ARGUMENT, "There are more number formats than cells.", quote=str(ref))
    for strip, code in number_format_strips(ref, codes):
        yield op("format_range", range=str(strip), number_format=code)


def _dimensions(context: ActionContext, known: Json) -> list[str]:
    return [Values({"dimensions": name}).choice(known, "dimensions") for name in context.values.items("dimensions")]


def clear_dimensions(context: ActionContext) -> Iterator[Json]:
    context.values.need("dimensions")
    ref, wanted = context.place.ref, _dimensions(context, _DIMENSIONS | _RULES)
    if "column_widths" in wanted:
        yield op("set_column_width", range=str(ref), width="standard")
    if "row_heights" in wanted:
        yield op("set_row_height", range=str(ref), height="standard")
    yield from (op(name, range=str(ref)) for name in _RULES.values() if name in wanted)
    if aspects := [
        name for name in wanted if name in _DIMENSIONS.values() and not name.endswith(("widths", "heights"))
    ]:
        # The sheet's last cell has the workbook's plain formats.
        yield op(
            "copy_formats",
            source=str(Ref.cell(ref.sheet, MAX_ROWS, MAX_COLUMNS)),
            destination=str(ref),
            aspects=aspects,
        )


def copy_style(context: ActionContext) -> Iterator[Json]:
    aspects = _dimensions(context, _DIMENSIONS) or None
    for copy in context.values.children("styleCopies", "entries") or [context.values]:
        sheet, address = copy.text("sourceSheetName", "templateSheetName", "templateId"), copy.text("sourceAddress")
        named = Values(
            {"sheetName": (sheet and template_sheet(context, sheet)) or None, "range": address or None}, copy.path
        )
        if (source := context.place_in(copy, "source") or context.place_in(named)) is None:
            raise needs_input("This action needs values.source, as an address or as sheetName and range.")
        named = Values({"sheetName": copy.take("targetSheetName"), "range": copy.take("targetAddress")}, copy.path)
        target = context.place_in(copy, "destination", "target") or context.place_in(named) or context.place
        destination = Ref(target.ref.sheet, source.ref.area) if target.kind == "sheet" else target.ref
        yield op("copy_formats", source=str(source.ref), destination=str(destination), aspects=aspects)


def template_sheet(context: ActionContext, name: str) -> str:
    if context.document.read(Book()).find(name):
        return name
    return str(context.view("templates", template=name)["templates"][0]["sheet"])


def merge(context: ActionContext) -> Iterator[Json]:
    for entry in context.values.children("merges", "entries", "mergeRanges") or [context.values]:
        place = context.place_in(entry, "target") or context.place_in(entry)
        ref = place.ref if place and place.kind != "sheet" else context.ref
        yield op("merge_cells", range=str(ref), across=entry.flag("across"))
        yield from style_operations(ref, entry.child("style")) if entry.has("style") else ()


def freeze(context: ActionContext) -> Iterator[Json]:
    """A cell as the target freezes what is above it and to its left, as in Excel."""
    panes, area = context.values.within("freezePanes"), context.place.ref.area
    if panes.has("rows", "columns", "freezeRows", "freezeColumns"):
        rows, columns = panes.count("rows", "freezeRows"), panes.count("columns", "freezeColumns")
    elif context.place.kind == "range" and area.size == 1:
        rows, columns = area.top - 1, area.left - 1
    else:
        raise needs_input("This action needs values.freezePanes, with rows or columns. Both 0 unfreezes.")
    yield op("freeze_panes", sheet=context.sheet, rows=rows, columns=columns)


def _preserve(context: ActionContext, options: Values) -> str:
    holder = options if options.has("stylePreservationMode") else context.values
    return str(holder.choice(_PRESERVING, "stylePreservationMode", default="protected_regions"))


def _reference_sheet(options: Values) -> str:
    if isinstance(options.given.get("referenceStyle"), dict):
        return options.child("referenceStyle").text("sheetName", "sheet")
    return options.text("referenceStyle")


def readability(context: ActionContext) -> Iterator[Json]:
    """The opt-in buckets that are not asked for are offered, so that the apply can still take them."""
    options = context.values.within("visualReadability")
    aspects = options.choice(_DEPTHS, "styleDepth", default="standard")
    buckets, panes = options.items("applySuggestionBuckets"), options.child("freezePanes")
    if others := [bucket for bucket in buckets if bucket not in _BUCKETS]:
        context.warn("Only layout, validation and freeze_panes can be applied. These had no effect.", buckets=others)
    # The recipe takes every list on a sheet, so several tables there leave no doubt.
    range = context.range if context.place.kind == "sheet" else context.block
    density = options.choice(_DENSITIES, "presentationMode", default="working_sheet")
    if options.given.get("presentationMode") == "print_ready":
        yield from _fit_for_print(context)
    styling = op("improve_readability", range=range, preserve=_preserve(context, options), aspects=aspects)
    yield styling | omit_empty(
        density=options.text("density") or density, palette=options.text("palette"), like=_reference_sheet(options)
    )
    freezing = styling | {"aspects": ["freeze"]}
    if panes.given:
        yield op("freeze_panes", sheet=context.sheet, rows=panes.count("rows"), columns=panes.count("columns"))
    elif "freeze_panes" in buckets:
        yield freezing
    elif not context.document.read(Frozen(sheet=context.sheet)).rows:
        context.offer("freeze_panes", freezing, would="Keep the header in view.")
    if "validation" in buckets:
        yield from _dropdowns(context, range)
    elif options.text("styleDepth").lower() == "comprehensive":
        for rule in _dropdowns(context, range):
            context.offer("validation", rule, would="Add a dropdown.", range=rule["range"], options=rule["values"])


def _fit_for_print(context: ActionContext) -> Iterator[Json]:
    """A scale that the user chose stays."""
    if context.document.read(Page(sheet=context.sheet, settings=["scaling"])).scaling == Scaling(percent=100):
        yield op("set_page", sheet=context.sheet, pages_wide=1)


def _dropdowns(context: ActionContext, range: str) -> list[Json]:
    columns = context.view_all("design", "columns", range=range)
    return [each for column in columns for each in column["operations"] if each["op"] == "set_validation"]


def grouped_header(context: ActionContext) -> Iterator[Json]:
    options, groups = context.values.within("groupedHeader"), []
    options.need("groups")
    for group in options.children("groups"):
        if group.has("startColumn"):
            first = group.text("startColumn")
            ends = [first, group.text("endColumn", default=first)]
            spans = [context.records.position(end) for end in ends]
            columns: object = ":".join(column_letters(context.records.ref.area.left + at) for at in spans)
        elif group.has("range"):
            columns = re.sub(r"[\d$]", "", split_sheet(group.text("range"))[1])
        else:
            columns = group.need_items("columns")
        groups.append(
            omit_empty(label=group.need_text("label"), columns=columns, color=group.take("fillColor", "color"))
        )
    yield op(
        "add_grouped_header",
        range=context.block,
        groups=groups,
        preserve=_preserve(context, options),
        **omit_empty(palette=options.text("palette")),
    )
