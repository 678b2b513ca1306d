"""The page numbers of bookmarks, from a real layout.

A copy of the document gets a link to each bookmark on pages of their own at its end. The PDF tells where each leads.
"""

import bisect
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from office_mcp.errors import OfficeError
from office_mcp.model.document import Document
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.fragments import field_runs
from office_mcp.word.package.list_numbers import format_list_number
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P, child, content_start, make, val, w

_LABEL = re.compile(r"zq(\d+)qz")
_PARITIES = {"oddPage": 1, "evenPage": 0}


@dataclass(frozen=True)
class PageNumbers:
    """Where a layout put the bookmarks that it shows."""

    renderer: str
    total: int
    by_bookmark: Mapping[str, str]
    """The number that each one's page shows, such as `iv`, by the lower-case name."""


def _mark_section_starts(file: WordFile) -> list[str]:
    """Put a bookmark at the start of each section, and return their names."""
    paragraphs = file.paragraphs()
    breaks = [at for at, each in enumerate(paragraphs[:-1], 1) if child(each, "pPr/sectPr") is not None]
    names = []
    for at in (0, *breaks):
        id, first = file.new_id(), paragraphs[at]
        names.append(f"_SectionStart{at}")
        start = content_start(first)
        first[start:start] = [make("bookmarkStart", id=id, name=names[-1]), make("bookmarkEnd", id=id)]
    return names


def _append_links(file: WordFile, names: list[str]) -> None:
    last = next(file.body.iterchildren(P, w("tbl"), w("sdt"), w("customXml"), w("altChunk"), reversed=True))
    for number, name in reversed(list(enumerate(names))):
        spacing = make("spacing", before=120, after=120, line=240, lineRule="auto")
        layout = make("pPr", *([make("pageBreakBefore")] if number == 0 else []), spacing)
        run = new_run(f"zq{number}qz", make("rPr", make("caps", val=0), make("vanish", val=0), make("sz", val=16)))
        # LibreOffice 7.4 makes a link in the PDF only of the field.
        last.addnext(make("p", layout, make("hyperlink", run, anchor=name), *field_runs(f"PAGEREF {name} \\h", "0")))


def _numbering_of_sections(sections: list[Element], first_pages: list[int]) -> list[tuple[int, str | None]]:
    """For each section, what to add to a page's position to get its number, and the number's format."""
    found, offset = list[tuple[int, str | None]](), 0
    for section, page in zip(sections, first_pages, strict=False):
        rule = child(section, "pgNumType")
        attributes = dict(() if rule is None else rule.items())
        if (start := attributes.get(w("start"), "")).isdecimal():
            offset = int(start) - page
        elif found and (parity := _PARITIES.get(val(section, "type") or "")) is not None:
            # LibreOffice leaves the blank page before such a section out of its PDF.
            offset += int((page + offset) % 2 != parity)
        found.append((offset, None if w("chapStyle") in attributes else attributes.get(w("fmt"), "decimal")))
    return found


def find_page_numbers(document: Document, copy: WordFile, bookmarks: Collection[str]) -> PageNumbers | None:
    """Lay out a private copy, which this changes. None if nothing can lay it out."""
    copy.package.edit(copy.main_part)
    sections, starts = copy.sections(), _mark_section_starts(copy)
    names = [*starts, *sorted(bookmarks)]
    _append_links(copy, names)
    try:
        layout = document.lay_out(copy.package.to_bytes())
    except OfficeError as error:
        # The edit is still good without page numbers.
        document.report.warn("layout_failed", f"{error.message} {error.fix}")
        return None
    if layout is None:
        return None
    ours = [(int(labels[-1]), link) for link in layout.links if (labels := _LABEL.findall(link.line))]
    pages = {names[number]: link.target for number, link in ours if number < len(names)}
    if any(name not in pages for name in starts):
        return None
    first_pages = [pages.pop(name) for name in starts]
    numbering, shown = _numbering_of_sections(sections, first_pages), {}
    for name, page in pages.items():
        # A page on which a continuous section starts is numbered by the section that is at its top.
        section = bisect.bisect_right(first_pages, page) - 1
        while section > 0 and first_pages[section] == page and val(sections[section], "type") == "continuous":
            section -= 1
        offset, format = numbering[section]
        if format:
            shown[name.lower()] = format_list_number(page + offset, format)
    return PageNumbers(layout.renderer, layout.pages - len({link.page for _, link in ours}), shown)
