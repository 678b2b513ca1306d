"""A section's page numbering and the space between its columns, in a package."""

from typing import get_args

from pydantic.alias_generators import to_camel, to_snake

from office_mcp.common.units import twips
from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element, child_in_order
from office_mcp.word.package.formats import MOST_POINTS, points_of
from office_mcp.word.package.sections import SECTION_ORDER, edit_section
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, is_set, w
from office_mcp.word.primitives.section_details import (
    DetailsOfSection,
    PageNumberFormat,
    SectionDetails,
    SectionDetailsState,
    SetPageNumbering,
    SetSectionDetails,
)


def _attribute(section: Element, name: str, attribute: str, usual: str) -> str:
    holder = child(section, name)
    return usual if holder is None else holder.get(w(attribute), usual)


@on_file(DetailsOfSection)
def _read(file: WordFile, probe: DetailsOfSection) -> SectionDetailsState:
    if probe.section > len(sections := file.sections()):
        return SectionDetailsState(details=SectionDetails())
    section = sections[probe.section - 1]
    format, start = (
        to_snake(_attribute(section, "pgNumType", "fmt", "decimal")),
        _attribute(section, "pgNumType", "start", ""),
    )
    found = {
        "page_number_format": format if format in get_args(PageNumberFormat) else None,
        "first_page_number": min(int(start), 32767) if start.isdecimal() else "continue",
        "column_gap": min(abs(points_of(_attribute(section, "cols", "space", "720")) or 0), MOST_POINTS),
        "column_line": is_set(child(section, "cols"), "sep"),
    }
    return SectionDetailsState(details=SectionDetails.model_validate(found))


@on_file(SetPageNumbering)
@on_file(SetSectionDetails)
def _write(file: WordFile, edit: SetSectionDetails) -> None:
    section, details = edit_section(file, edit.section), edit.details

    def part(name: str) -> Element:
        return child_in_order(section, w(name), SECTION_ORDER.split())

    if details.page_number_format:
        part("pgNumType").set(w("fmt"), to_camel(details.page_number_format))
    if details.first_page_number == "continue":
        part("pgNumType").attrib.pop(w("start"), "")
    elif details.first_page_number is not None:
        part("pgNumType").set(w("start"), str(details.first_page_number))
    if details.column_gap is not None:
        part("cols").set(w("space"), str(twips(details.column_gap)))
    if details.column_line is not None:
        part("cols").set(w("sep"), str(int(details.column_line)))
