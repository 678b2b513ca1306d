"""Putting the rows of an area in another order, by moving their cells' markup without decoding it."""

import re
from collections.abc import Mapping

from office_mcp.excel.cells.addresses import MAX_ROWS, WHOLE_SHEET, Area
from office_mcp.excel.formulas.references import Reference, rewrite
from office_mcp.excel.package.block_columns import stored_columns
from office_mcp.excel.package.cell_markup import FORMULA, Cell, cell_markup, formula_head
from office_mcp.excel.package.markup import markup_of, text_of
from office_mcp.excel.package.renumbering import moved_row
from office_mcp.excel.package.rows import Row, blocks_of, index_of, without_spans
from office_mcp.excel.package.workbook import Sheet

_ROW_SLOT = b"\0"


def _moved_formula(markup: bytes, rows: int) -> bytes:
    """As in Excel, a reference that names its sheet stays as it is."""

    def moved(reference: Reference) -> str | None:
        cells = reference.cells
        return reference.pointing_at(cells.offset_by(rows, 0)) if cells and not reference.prefix else None

    return markup_of(rewrite(text_of(markup), moved))


class _RowMover:
    """Gives a row's markup another number. A formula that reads only its own row is parsed once for all rows."""

    def __init__(self) -> None:
        self._is_own_row: dict[bytes, bool | None] = {}
        """By formula, with a slot for its row's number. None for one that has been met only once."""

    def move(self, markup: bytes, old: int, new: int) -> bytes:
        markup = moved_row(markup, old, new)
        return FORMULA.sub(lambda found: self._element(found, old, new), markup) if b"</f>" in markup else markup

    def _element(self, found: re.Match[bytes], old: int, new: int) -> bytes:
        attributes, text = found[1] or b"", found[2]
        if not text:
            return found[0]
        if attributes and (head := formula_head(attributes)).kind == "array" and head.area:
            attributes = f' t="array" ref="{head.area.moved(new - old, 0)}"{head.rest}'.encode()
        return b"<f%b>%b</f>" % (attributes, self._text(text, old, new))

    def _text(self, text: bytes, old: int, new: int) -> bytes:
        template = text.replace(b"%d" % old, _ROW_SLOT)
        if template not in self._is_own_row:
            self._is_own_row[template] = None
        elif self._is_own_row[template] is None:
            # What holds in the first and the last row holds in between.
            self._is_own_row[template] = all(
                _moved_formula(text, row - old) == template.replace(_ROW_SLOT, b"%d" % row) for row in (1, MAX_ROWS)
            )
        if self._is_own_row[template]:
            return template.replace(_ROW_SLOT, b"%d" % new)
        return _moved_formula(text, new - old)


def _with_all_cells(target: bytes | None, source: bytes, number: int) -> bytes:
    """The target row with the cells of `source` instead of its own."""
    head = target[: target.index(b">")].removesuffix(b"/") if target else b'<row r="%d"' % number
    cells = source.partition(b">")[2]
    return b"%b>%b" % (head, cells) if b"<c " in cells else Row(number, head + b"/>").markup()


def _with_cells_in(target: Row, source: Row, columns: range, column_styles: Mapping[int, int]) -> bytes:
    """The target row with the cells that `source` has in these columns."""
    cells, moving, has_style = target.cells, source.cells, bool(target.style)
    for column in columns:
        if column in moving:
            cells[column] = moving[column]
        elif has_style or column in column_styles:
            cells[column] = cell_markup(target.number, column, Cell(style=column_styles.get(column, 0)))
        else:
            cells.pop(column, None)
    return target.markup()


def reorder_rows(sheet: Sheet, area: Area, moves: Mapping[int, int]) -> None:
    """Move the area's cells from each row of `moves` to the row that it names. Heights and row styles stay.

    Formulas keep their results. Call it within `calculation.structural_edit`, and then `cells_relocated`.
    """
    area = area._replace(top=min(moves), bottom=max(moves))
    if any(b"shared" in block.markup for block in sheet.blocks_in(area)):
        sheet.formulas.unshare(WHOLE_SHEET)
    blocks, column_styles, mover = sheet.blocks_in(area), sheet.column_styles(area), _RowMover()
    before, cell_by_cell = dict[int, bytes](), set[int]()
    for block in blocks:
        before |= (rows := block.rows())
        if block.has(b"customFormat", b"F") or any(column not in area.columns for column in stored_columns(block)):
            cell_by_cell.update(rows)
    after = before.copy()
    for old, new in moves.items():
        source = mover.move(before.get(old, b""), old, new)
        if not column_styles and old not in cell_by_cell and new not in cell_by_cell:
            after[new] = _with_all_cells(before.get(new), source, new)
        else:
            after[new] = _with_cells_in(Row(new, before.get(new)), Row(new, source), area.columns, column_styles)
    del before
    if any(b"<f" in block.markup for block in blocks):
        sheet.workbook.drop_calculation_chain()
    markup = without_spans(b"".join(map(after.pop, sorted(after))))
    start = index_of(sheet.blocks, area.top)
    sheet.replace_blocks([*sheet.blocks[:start], *blocks_of([markup]), *sheet.blocks[start + len(blocks) :]])
    sheet.note_written(area)
