"""For a clean copy: removing the text, objects, headers and notes that a reader of the pages does not see."""

import re
from collections.abc import Iterator, Sequence

from office_mcp.ooxml.findings import Findings
from office_mcp.ooxml.xml import RELATIONSHIPS, Element
from office_mcp.word.package.blocks import is_empty, neighbour_block, remove_with_wrappers
from office_mcp.word.package.leftovers import remove_unused_blocks
from office_mcp.word.package.objects import DRAWINGS, VML, ObjectDescriber, is_hidden_shape
from office_mcp.word.package.removal import remove_elements
from office_mcp.word.package.sections import is_story_shown
from office_mcp.word.package.stories import HEADER_FOOTER_REFERENCES
from office_mcp.word.package.stylesheet import Stylesheet
from office_mcp.word.package.text_map import TextMap, text_of
from office_mcp.word.package.visibility import Visibility
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import (
    COMPATIBILITY,
    ID,
    MATH,
    RPR,
    P,
    R,
    child,
    detach,
    is_on,
    local_name,
    parent_of,
    w,
)

_FIELD_PARTS = (w("fldChar"), w("instrText"))
_SMALLEST_READABLE = 3


def _hidden_fields(root: Element, visibility: Visibility) -> set[Element]:
    """The marks and codes of the fields that are wholly hidden. Other fields lose only their hidden text."""
    found: set[Element] = set()
    open_fields: list[list[Element]] = []
    for node in root.iter(*_FIELD_PARTS):
        kind = node.get(w("fldCharType"))
        open_fields += [[]] if kind == "begin" else []
        for field in open_fields:
            field.append(node)
        if kind == "end" and open_fields:
            field = open_fields.pop()
            found.update(field if all(visibility.hides(parent_of(each)) for each in field) else ())
    return found


def _remove_hidden_runs(root: Element, visibility: Visibility) -> tuple[int, set[Element]]:
    """Returns how many runs were removed, and the paragraphs and content controls that held them."""
    fields, count, holders = _hidden_fields(root, visibility), 0, set[Element]()
    for run in [each for each in root.iter(R, f"{MATH}r") if visibility.hides(each)]:
        removed = [each for each in run if each.tag != RPR and (each.tag not in _FIELD_PARTS or each in fields)]
        if removed:
            count += 1
            holders.update(run.iterancestors(P, w("sdt")))
            run[:] = [each for each in run if each not in removed]
            if all(each.tag == RPR for each in run):
                remove_with_wrappers(run)
    return count, holders


def _is_removable(file: WordFile, paragraph: Element) -> bool:
    """Whether an emptied paragraph can be removed. A numbered one stays, so that later clauses keep their numbers."""
    previous, following = neighbour_block(paragraph, preceding=True), neighbour_block(paragraph)
    is_needed = following is None or (previous is not None and previous.tag == following.tag == w("tbl"))
    numbered = file.numbering().list_of(paragraph)[0] is not None
    return is_empty(paragraph) and not (is_needed or numbered) and child(paragraph, "pPr/sectPr") is None


def _remove_hidden_text(file: WordFile, root: Element, visibility: Visibility) -> int:
    count, holders = _remove_hidden_runs(root, visibility)
    for control in (each for each in holders if each.tag == w("sdt") and next(each.iter(R), None) is None):
        # Word would fill a bound control again from its data.
        for binding in control.findall(f"{w('sdtPr')}/{{*}}dataBinding"):
            detach(binding)
        if parent_of(control).tag == P:
            remove_elements(file, [control])
    for paragraph in [each for each in root.iter(P) if each in holders]:
        if visibility.hides_mark(paragraph) and _is_removable(file, paragraph):
            for mark in [each for each in paragraph if each.tag != w("pPr")]:
                paragraph.addprevious(mark)
            remove_elements(file, [paragraph])
    return count


def _is_grouped(shape: Element) -> bool:
    return (group := shape.getparent()) is not None and local_name(group) in ("wgp", "grpSp", "wpc", "group")


def _hidden_objects(root: Element) -> Iterator[Element]:
    for drawn in list(root.iter(*DRAWINGS)):
        if ObjectDescriber().describe(drawn).get("hidden"):
            choice = next(drawn.iterancestors(R, f"{COMPATIBILITY}AlternateContent"), drawn)
            yield drawn if choice.tag == R else choice
            continue
        for member in filter(is_hidden_shape, list(drawn.iter("{*}cNvPr", f"{VML}*"))):
            shapes = (member, *member.iterancestors())
            yield from [each for each in shapes if each is not drawn and _is_grouped(each)][:1]


def remove_hidden(file: WordFile, parts: Sequence[str], findings: Findings) -> None:
    """Remove hidden text, rows and objects from these parts."""
    package, visibility = file.package, Visibility(file.part("styles"))
    for part in parts:
        root = package.xml(part)
        rows = [each for each in root.iter(w("tr")) if is_on(child(each, "trPr/hidden"))]
        rows = [each for each in rows if all(map(visibility.hides, each.iter(R)))]
        objects = list(dict.fromkeys(_hidden_objects(root)))
        for each in (*rows, *objects):
            remove_elements(file, [each])
        count = len(rows) + (_remove_hidden_text(file, root, visibility) if visibility.may_hide(root) else 0)
        if count or objects:
            package.edit(part)
        findings.remove("hidden_text", count)
        findings.remove("hidden_objects", len(objects))
    file.clear_caches()


def _remove_unshown_headers(file: WordFile, findings: Findings) -> None:
    package, unshown = file.package, set()
    for name, story in file.stories.items():
        is_unshown = name.startswith(("header", "footer")) and not is_story_shown(file, name)
        if is_unshown and (any(file.texts(name)) or package.relationships(story.part)):
            unshown.add(story.part)
    ids = [link.id for link in package.relationships(file.main_part) if link.target in unshown]
    for section in file.sections():
        for reference in list(section.iterchildren(*HEADER_FOOTER_REFERENCES)):
            if reference.get(f"{{{RELATIONSHIPS}}}id") in ids:
                package.edit(file.main_part)
                detach(reference)
    package.unrelate(file.main_part, *ids)
    findings.remove("unshown_headers", len(unshown))


def _remove_uncited_notes(file: WordFile, findings: Findings) -> None:
    for kind in ("footnote", "endnote"):
        cited, notes = {each.get(ID) for each in file.body.iter(w(f"{kind}Reference"))}, file.part(f"{kind}s")
        for note in [] if notes is None else notes.findall(w(kind)):
            if note.get(ID) not in cited and note.get(w("type"), "normal") == "normal":
                file.edit_part(f"{kind}s").remove(note)
                findings.remove("deleted_content")


def remove_unshown_stories(file: WordFile, findings: Findings) -> None:
    """Remove unused first-page and even-page headers, notes that nothing cites, and building blocks."""
    _remove_unshown_headers(file, findings)
    _remove_uncited_notes(file, findings)
    file.clear_caches()
    findings.remove("building_blocks", remove_unused_blocks(file))
    if (glossary := file.part("glossaryDocument")) is not None:
        prompts = filter(None, map(text_of, glossary.iter(P)))
        findings.leave("placeholders", "Content controls keep the text that they show when they are empty.", prompts)


def note_faint_text(file: WordFile, findings: Findings) -> None:
    """Report text that is white, tiny or blacked out. It stays, since it may be meant to look so, as on a cover."""
    stylesheet, faint = Stylesheet(file), []
    for name in (name for name in file.stories if not name.startswith("textbox")):
        for paragraph in file.paragraphs(name):
            shaded = (
                next(paragraph.iterancestors(w("tc")), None) is not None or paragraph.find(f".//{w('shd')}") is not None
            )
            for piece in (each for each in TextMap(paragraph).pieces if each.text.strip()):
                font = stylesheet.font(paragraph, piece.run)
                fill = child(piece.run, "rPr/shd")
                is_white = font["font_color"] == "#FFFFFF" and font["highlight"] == "none" and not shaded
                on_black = font["highlight"] == "black" or (fill is not None and fill.get(w("fill")) == "000000")
                blacked_out = on_black and re.fullmatch("auto|#000000", font["font_color"])
                if is_white or blacked_out or (font["font_size"] or 10) < _SMALLEST_READABLE:
                    faint.append(piece.text)
    findings.leave("faint_text", "This text stays, though it is white, tiny or blacked out. Anyone can copy it.", faint)
