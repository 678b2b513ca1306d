"""Mail merge: one document for each row of a workbook or a CSV file."""

import re
from collections.abc import Sequence
from datetime import datetime

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.series import Row, SeriesOperation
from office_mcp.model.sources import Scalar
from office_mcp.model.templates import Delimiter, name_key
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, detach
from office_mcp.word.recipes.templates import FillTemplate

_IN_A_NAME = re.compile(r"\{\{([^{}]+)\}\}")
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")
_LONGEST_IN_A_NAME = 80
_DATA_SOURCES = ("mailMergeSource", "mailMergeHeaderSource", "recipientData", "mailMergeRecipientData")


def _for_file_name(text: str) -> str:
    """A value may not lead to another folder, or give a name that some system refuses."""
    safe = _NOT_IN_FILE_NAMES.sub("_", text)[:_LONGEST_IN_A_NAME].strip(" .")
    return f"{safe}_" if not safe or _WINDOWS_DEVICES.fullmatch(safe) else safe


def _unformatted(value: Scalar) -> str | None:
    if isinstance(value, datetime):
        return value.isoformat()
    return f"{value:.10f}" if isinstance(value, int | float) and not isinstance(value, bool) else None


class FillRow(FillTemplate):
    """Fill a template with one row of a list."""

    op = "fill_row"
    public = False

    unformatted: dict[str, str]

    def unformatted_values(self) -> dict[str, str]:
        return self.unformatted


class MailMerge(SeriesOperation):
    """Make a new document from this one for each row of a workbook or a CSV file: all of them, or none.

    Columns fill placeholders, merge fields, content controls and form fields of the same name, as in fill_template,
    with each value as its cell shows it. No file is overwritten. It is the only operation of its call.
    """

    op = "mail_merge"
    example = {"data": "clients.csv", "target": "Agreement {{client.name}}.docx"}

    target: Text
    """The path of each new file, with columns as {{Name}} and the row's number as {{row}}. Its folder must exist."""
    open: Delimiter = "{{"
    """What a placeholder in the document starts with."""
    close: Delimiter = "}}"
    """What it ends with."""
    require_all: bool = False
    """Refuse, and make nothing, if anything would be left unfilled."""

    def model_content(self, document: Document) -> bytes:
        """Without Word's own link to a list, which holds its path and recipients, and asks to run a query."""
        file = document.scratch(WordFile)
        if (link := child(file.part("settings"), "mailMerge")) is not None:
            file.edit_part("settings")
            detach(link)
            part = file.package.related(file.main_part, "settings") or ""
            links = file.package.relationships(part)
            file.package.unrelate(part, *(each.id for each in links if each.kind in _DATA_SOURCES))
        return file.package.to_bytes()

    def file_name(self, row: Row) -> str:
        values = {"row": str(row.number)} | {name_key(name): text for name, text in row.shown.items()}
        if unknown := [name for name in _IN_A_NAME.findall(self.target) if name_key(name) not in values]:
            quote = {"column": unknown[0], "has": list(row.shown)[:100]}
            raise OfficeError(Code.ITEM_NOT_FOUND, "`target` names a column that the list lacks.", quote=quote)
        return _IN_A_NAME.sub(lambda found: _for_file_name(values[name_key(found[1])]), self.target)

    def filling(self, row: Row) -> Operation:
        unformatted = {name_key(name): text for name, value in row.values.items() if (text := _unformatted(value))}
        options = self.model_dump(include={"open", "close", "require_all"})
        return FillRow.parse(options | {"values": dict(row.shown), "unformatted": unformatted, "track": False}, self.op)

    def summarise(self, document: Document, rows: Sequence[Row], warnings: Sequence[Sequence[Json]]) -> None:
        """Each kind of warning once, from the first row that has it, with the rows concerned."""
        kinds: dict[str, tuple[Json, list[int]]] = {}
        for row, own in zip(rows, warnings, strict=True):
            for kind, warning in {each["kind"]: each for each in reversed(own)}.items():
                kinds.setdefault(kind, (warning, []))[1].append(row.number)
        for warning, numbers in kinds.values():
            only: Json = {"rows": numbers[:40]} if len(numbers) < len(rows) else {}
            document.report.warn(**warning | only)
        unused = {name for each in warnings[0] if each["kind"] == "values_not_used" for name in each["names"]}
        gaps = [
            (row.number, name) for row in rows for name, text in row.shown.items() if not text and name not in unused
        ]
        if gaps:
            cells = [{"row": number, "column": name} for number, name in gaps[:40]]
            document.report.warn(
                "empty_values", "These cells are empty, and so are their places.", count=len(gaps), cells=cells
            )
