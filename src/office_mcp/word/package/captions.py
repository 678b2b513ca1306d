"""Numbered captions, as Word's Insert Caption makes them."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from office_mcp.ooxml.xml import Element, child_in_order
from office_mcp.word.package.formats import write_paragraph_format
from office_mcp.word.package.fragments import Fragment, field_runs
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.wordml import P, make, paragraph_properties, w

_ROWS_OF_A_SHORT_TABLE = 12
CaptionLabel = Annotated[str, Field(pattern=r"^[^\W\d_][\w .-]{0,39}$")]


def sequence_name(label: str) -> str:
    """The name by which a label's fields count. It cannot have a space."""
    return "_".join(label.split())


def bookmarked(fragment: Fragment, name: str | None, content: Sequence[Element]) -> list[Element]:
    """The content within a bookmark, if there is a name."""
    if name is None:
        return list(content)
    id = fragment.file.new_id()
    return [make("bookmarkStart", id=id, name=name), *content, make("bookmarkEnd", id=id)]


def number_runs(label: str, number: str) -> list[Element]:
    return field_runs(f"SEQ {sequence_name(label)} \\* ARABIC", number)


def caption_paragraph(
    fragment: Fragment,
    content: Sequence[Element],
    label: str | None,
    number: str = "",
    bookmark: str | None = None,
    above: bool = False,
    align: str | None = None,
) -> Element:
    """A caption such as "Figure 2. Sales", with a bookmark around "Figure 2". Without a label it has no number."""
    if label:
        numbered = bookmarked(fragment, bookmark, [new_run(f"{label} "), *number_runs(label, number)])
        content = [*numbered, *([new_run(". "), *content] if content else [])]
    # The style's spacing is that of a caption below.
    spacing = {"keep_with_next": True, "space_before": 12, "space_after": 4} if above else {}
    return fragment.paragraph(*content, style="caption", align=align, **spacing)


def keep_table_together(table: Element) -> None:
    """Keep each row on one page, and a short table whole. Of a long one, the first rows stay with the caption."""
    rows = table.findall(w("tr"))
    for row in rows:
        child_in_order(row, w("trPr"), ("trPr", "tc")).insert(0, make("cantSplit"))
    for row in rows[:-1] if len(rows) <= _ROWS_OF_A_SHORT_TABLE else rows[:2]:
        for paragraph in row.iter(P):
            write_paragraph_format(paragraph_properties(paragraph), {"keep_with_next": True})
