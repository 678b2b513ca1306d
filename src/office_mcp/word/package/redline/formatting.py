"""Giving text, paragraphs, tables and sections another document's formatting, as a tracked change."""

import copy

from office_mcp.ooxml.xml import Element, child_in_order
from office_mcp.word.package.redline.content import Change
from office_mcp.word.package.redline.keys import NOT_FORMATTING, format_key
from office_mcp.word.package.revisions import revision_mark
from office_mcp.word.package.stories import HEADER_FOOTER_REFERENCES
from office_mcp.word.package.text_map import DELETIONS, INSERTIONS
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, detach, local_name, make, paragraph_properties, run_properties, w

_BEFORE_FORMATTING = (*INSERTIONS, *DELETIONS, *HEADER_FOOTER_REFERENCES)
_PROPERTIES = {"tbl": ("tblPr",), "tr": ("tblPrEx", "trPr"), "tc": ("tcPr",)}
_ORDER = ("tblPr", "tblGrid", "tblPrEx", "trPr", "tcPr", "tr", "tc", "p", "tbl", "sdt", "customXml")


def _formatting_in(properties: Element | None) -> list[Element]:
    return [] if properties is None else [each for each in properties if each.tag not in NOT_FORMATTING]


def track_format(file: WordFile, properties: Element, wanted: Element | None, change: Change) -> None:
    """Replace the formatting in a properties element. A pending change of it keeps its old state."""
    if format_key(properties) == format_key(wanted):
        return
    name = local_name(properties)
    mark = revision_mark(file, f"{name}Change", change.revision)
    mark.append(make(name, *_formatting_in(properties)))
    if (pending := child(properties, f"{name}Change")) is not None:
        mark[:] = pending[:]
        detach(pending)
    position = 0 if name == "trPr" else sum(each.tag in _BEFORE_FORMATTING for each in properties)
    properties[position:position] = [copy.deepcopy(each) for each in _formatting_in(wanted)]
    properties.append(mark)


def track_mark_format(file: WordFile, paragraph: Element, wanted: Element, change: Change) -> None:
    """Track the format of a paragraph, of its mark and of its section."""
    properties = paragraph_properties(paragraph)
    track_format(file, properties, child(wanted, "pPr"), change)
    if format_key(child(properties, "rPr")) != format_key(of_mark := child(wanted, "pPr/rPr")):
        track_format(file, run_properties(properties), of_mark, change)
    if (section := child(properties, "sectPr")) is not None and (other := child(wanted, "pPr/sectPr")) is not None:
        track_format(file, section, other, change)


def track_container_format(file: WordFile, element: Element, wanted: Element, change: Change) -> None:
    """Track the format of a table with its column widths, of a row or of a cell."""
    for name in _PROPERTIES[local_name(element)]:
        if format_key(child(element, name)) != format_key(child(wanted, name)):
            track_format(file, child_in_order(element, w(name), _ORDER), child(wanted, name), change)
    ours, theirs = (each.findall(f"{w('tblGrid')}/{w('gridCol')}") for each in (element, wanted))
    if [each.items() for each in ours] != [each.items() for each in theirs]:
        grid = child_in_order(element, w("tblGrid"), _ORDER)
        earlier = grid.findall(w("tblGridChange")) or [make("tblGridChange", make("tblGrid", *ours), id=file.new_id())]
        grid[:] = [*map(copy.deepcopy, theirs), *earlier]
