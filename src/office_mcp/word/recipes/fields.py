"""Inserting fields."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.word.package.controls import format_date
from office_mcp.word.package.fields import UNKNOWN_RESULT
from office_mcp.word.package.fields import Field as WordField
from office_mcp.word.package.fragments import Fragment, field_runs
from office_mcp.word.package.stories import BODY
from office_mcp.word.package.wordml import make
from office_mcp.word.recipes.field_updates import DATE_PICTURE, RefreshFields, stored_value, warn_field_needs_update
from office_mcp.word.recipes.placement import InlineRecipe

# Fields that only show something of the document itself. Any other might fetch or run something.
_HARMLESS = """= ADVANCE AUTHOR AUTONUM AUTONUMLGL AUTONUMOUT COMMENTS CREATEDATE DATE DOCPROPERTY DOCVARIABLE EDITTIME
EQ FILENAME FILESIZE IF KEYWORDS LASTSAVEDBY LISTNUM MERGEFIELD NOTEREF NUMCHARS NUMPAGES NUMWORDS PAGE PAGEREF
PRINTDATE REF REVNUM SAVEDATE SECTION SECTIONPAGES SEQ STYLEREF SUBJECT SYMBOL TA TC TIME TITLE TOC XE"""
_FOLLOW_THE_DOCUMENT = ("SEQ", "REF", "PAGEREF", "NOTEREF", "NUMPAGES", "TOC")


def date_field(document: Document) -> tuple[str, str]:
    """A date field's code and result."""
    return f'DATE \\@ "{DATE_PICTURE}"', format_date(document.now.astimezone(), DATE_PICTURE)


def require_harmless(document: Document, code: str) -> None:
    """Raise PERMISSION_DENIED for a field that may fetch or run something, unless the operator allows those."""
    name = "=" if code.startswith("=") else re.split(r'[\s"\\]', code)[0].upper()
    if name not in _HARMLESS.split() and not document.settings.allow_external_content:
        raise OfficeError(
            Code.PERMISSION_DENIED,
            "That field is not one of those known to fetch and run nothing.",
            quote=name,
            fix="Only the user can allow it, with OFFICE_MCP_ALLOW_EXTERNAL_CONTENT. For a link use add_link.",
        )


class InsertField(InlineRecipe):
    """Insert a field. One that could fetch or run something, such as INCLUDETEXT, needs the operator's setting."""

    op = "insert_field"
    example = {"find": "[client]", "position": "replace", "code": "DOCPROPERTY Client"}

    code: Annotated[Text, Field(pattern=r"^[^\n\r]*\S[^\n\r]*$", max_length=2000)]
    """Without its braces, such as `PAGE` or `SEQ Figure`."""
    result: Text | None = None
    """What it shows until Word updates it. By default what update_fields gives, or else a question mark."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_harmless(document, code := self.code.strip())
        span, new = self.span(document), WordField(make("fldSimple"), None, code)
        result = stored_value(document, new) if self.result is None else self.result
        if result is None and new.name in _FOLLOW_THE_DOCUMENT and span.story == BODY:
            document.finish_with(RefreshFields(revision=self.revision(document)))
        elif result is None:
            warn_field_needs_update(document)
        shown = UNKNOWN_RESULT if result is None else result
        content = field_runs(code, shown, self.run_format(document, span), stale=result is None)
        yield self.plan_inline_insertion(document, span, Fragment(), content, "field_inserted", code=code, result=shown)
