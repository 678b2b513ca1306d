"""Divides Markdown into what each slide is to show."""

import itertools
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from office_mcp.errors import Code, OfficeError
from office_mcp.powerpoint.package.markdown_parser import FOOTNOTE_MARK, parse_blocks, parse_line
from office_mcp.powerpoint.package.markdown_text import SUPERSCRIPT, iter_paragraphs, iter_spans
from office_mcp.powerpoint.package.rich_text import Paragraph, Span
from office_mcp.powerpoint.recipes.charts import AddChart
from office_mcp.powerpoint.recipes.pictures import AddImage
from office_mcp.powerpoint.recipes.placement import PlacedObject

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_MOST_SECTIONS = 500
_COMMENT = re.compile(r"\s*<!--(.*?)-->(.*)", re.DOTALL)
_LAYOUT = re.compile(r"layout:\s*(.+)", re.IGNORECASE)
_NOTES = re.compile(r"[*_]{0,3}(?:(?:speaker|presenter) notes?|notes)[*_]{0,3}:(?:[*_]{1,3}(?!\w))?\s*", re.IGNORECASE)
_NOTES_HEADING = re.compile(r"(?:speaker|presenter) notes?:?|notes:", re.IGNORECASE)
_SOURCE = re.compile(r"[*_]{0,3}sources?[*_]{0,3}:", re.IGNORECASE)
_FOOTNOTE = re.compile(f"{FOOTNOTE_MARK.pattern}:")
_OWN_PARAGRAPH = re.compile("|".join(each.pattern for each in (_NOTES, _SOURCE, _FOOTNOTE)), re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_FRONT_MATTER = re.compile(r"\A\ufeff?---\n(?:[\w-]+:.*\n|[ \t].*\n)+---\n")


@dataclass
class Text:
    """Running text: paragraphs and lists."""

    paragraphs: list[Paragraph]


@dataclass
class Grid:
    """A table, whose first row is its heading."""

    rows: list[list[Paragraph]]
    aligns: list[str | None]


Block = Text | Grid | PlacedObject


@dataclass
class Column:
    """A subheading and what follows it."""

    heading: Paragraph
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Section:
    """What stands under one top-level heading, or after a rule."""

    title: Paragraph
    layout: str | None = None
    blocks: list[Block] = field(default_factory=list)
    """Those before the first subheading."""
    columns: list[Column] = field(default_factory=list)
    takeaway: list[Paragraph] = field(default_factory=list)
    source: list[Paragraph] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, block: Block) -> None:
        blocks = self.columns[-1].blocks if self.columns else self.blocks
        append_block(blocks, block)


def append_block(blocks: list[Block], block: Block) -> None:
    """Text that follows text joins it."""
    if isinstance(block, Text) and blocks and isinstance(blocks[-1], Text):
        blocks[-1].paragraphs += block.paragraphs
    elif not isinstance(block, Text):
        blocks.append(block)
    elif block.paragraphs:
        blocks.append(Text(list(block.paragraphs)))


def _picture(node: "SyntaxTreeNode") -> AddImage:
    address = str(node.attrs["src"])
    if address.lower().startswith(("http:", "https:")):
        fix = "Save the picture as a file and give its path."
        raise OfficeError(Code.INVALID_ARGUMENT, "Pictures are not fetched.", quote=address, fix=fix)
    where = {"base64": address} if address.startswith("data:") else {"path": unquote(address)}
    return AddImage.parse({"slide": 1, "alt_text": node.content or None, **where}, "a picture")


def _chart(content: str, title: str) -> AddChart:
    try:
        arguments = json.loads(content)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        fix = "Write add_chart's arguments in it as one JSON object, without `slide` or a position."
        raise OfficeError(Code.INVALID_ARGUMENT, "A chart block is not a JSON object.", quote=content[:200], fix=fix)
    return AddChart.parse({"alt_text": f"Chart: {title}", **arguments, "slide": 1}, "a chart block")


def _require_whole_rows(table: "SyntaxTreeNode", lines: Sequence[str]) -> None:
    """The parser drops the cells that a row has beyond its heading's."""
    width = len(table.children[0].children[0].children)
    for line in lines[slice(*table.map or (0, 0))]:
        if any(cell.strip() for cell in _CELL_BORDER.split(line.strip().removeprefix("|"))[width:]):
            message = "A table's row has more cells than its heading."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=line[:200], fix="Write a | within a cell as \\|.")


def _grid(node: "SyntaxTreeNode") -> Grid:
    rows = [row.children for part in node.children for row in part.children]
    aligns = [str(cell.attrs.get("style", "")).removeprefix("text-align:") or None for cell in rows[0]]
    return Grid([[Paragraph(tuple(iter_spans(cell))) for cell in row] for row in rows], aligns)


def _read_paragraph(section: Section, node: "SyntaxTreeNode") -> None:
    """Pictures are taken out of the words around them."""
    words = node.children[0]
    pictures = [each for each in words.children if each.type == "image"]
    words.children = [each for each in words.children if each.type != "image"]
    paragraphs = [each for each in iter_paragraphs([node]) if each.text.strip()]
    if paragraphs and _SOURCE.match(paragraphs[0].text):
        section.source += paragraphs
    else:
        section.add(Text(paragraphs))
    for picture in pictures:
        section.add(_picture(picture))


def _read_comment(section: Section, comment: str) -> None:
    if layout := _LAYOUT.fullmatch(comment := comment.strip()):
        section.layout = layout[1]
    else:
        section.notes.append(comment[label.end() :] if (label := _NOTES.match(comment)) else comment)


def _read_block(section: Section, node: "SyntaxTreeNode", subheading: str) -> None:
    """`subheading` is the tag of the headings that start columns."""
    if node.type == "html_block" and (comment := _COMMENT.match(node.content)):
        _read_comment(section, comment[1])
        for rest in parse_blocks(comment[2]):
            _read_block(section, rest, subheading)
    elif node.type == "heading" and node.tag == subheading:
        section.columns.append(Column(Paragraph(tuple(iter_spans(node)))))
    elif node.type == "table":
        section.add(_grid(node))
    elif node.type == "fence" and node.info.strip() == "chart":
        section.add(_chart(node.content, section.title.text))
    elif node.type == "paragraph":
        _read_paragraph(section, node)
    else:
        section.add(Text(list(iter_paragraphs([node]))))


def _opening_words(node: "SyntaxTreeNode") -> str:
    return node.children[0].content if node.type in ("paragraph", "heading") else ""


def _starts_notes(node: "SyntaxTreeNode") -> bool:
    if node.type == "blockquote":
        return any(map(_starts_notes, node.children[:1]))
    return bool((_NOTES_HEADING.fullmatch if node.type == "heading" else _NOTES.match)(_opening_words(node)))


def _is_only_words(node: "SyntaxTreeNode") -> bool:
    """Whether the block can be a part of the notes, which are plain text."""
    is_chart = node.type == "fence" and node.info.strip() == "chart"
    return not is_chart and all(each.type not in ("table", "image") for each in node.walk())


def _typed_notes(nodes: Sequence["SyntaxTreeNode"], lines: Sequence[str]) -> str:
    """Notes are plain text, so they are taken as they were typed, without their label."""
    typed = [line for node in nodes if node.map for line in ("", *lines[slice(*node.map)])]
    if nodes[0].type == "blockquote":
        typed = [line.removeprefix(">").removeprefix(" ") for line in typed]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(typed[2:] if nodes[0].type == "heading" else typed)).strip()
    return text[label.end() :] if (label := _NOTES.match(text)) else text


def _take_comments(section: Section, node: "SyntaxTreeNode") -> None:
    """A comment within a line, a cell or a list is not meant for the audience either."""
    kept = []
    for child in node.children:
        comment = _COMMENT.match(child.content) if child.type in ("html_inline", "html_block") else None
        if comment:
            _read_comment(section, comment[1])
        kept += parse_blocks(comment[2]) if comment else [child]
        _take_comments(section, child)
    node.children = kept


def _read_section(heading: "SyntaxTreeNode", nodes: Sequence["SyntaxTreeNode"], lines: Sequence[str]) -> Section:
    section = Section(Paragraph(()))
    _take_comments(section, heading)
    section.title = Paragraph(tuple(iter_spans(heading)))
    subheading = min((node.tag for node in nodes if node.type == "heading" and not _starts_notes(node)), default="")
    notes_end = 0
    for at, node in enumerate(nodes):
        if at < notes_end:
            continue
        if _starts_notes(node):
            notes = [node, *itertools.takewhile(_is_only_words, nodes[at + 1 :])]
            section.notes.append(_typed_notes(notes, lines))
            notes_end = at + len(notes)
            continue
        _take_comments(section, node)
        if node.type == "table":
            _require_whole_rows(node, lines)
        if node.type == "blockquote" and all(map(_is_aside, nodes[at + 1 : at + 2])):
            section.takeaway += iter_paragraphs(node.children)
        else:
            _read_block(section, node, subheading)
    return section


def _is_aside(node: "SyntaxTreeNode") -> bool:
    """Whether the block is a source or notes, which may follow the takeaway."""
    is_comment = node.type == "html_block" and "<!--" in node.content
    return is_comment or _starts_notes(node) or bool(_SOURCE.match(_opening_words(node)))


def _cited_labels(nodes: Iterable["SyntaxTreeNode"]) -> list[str]:
    marks = (each.content for node in nodes for each in node.walk() if each.type == "footnote_mark")
    return list(dict.fromkeys(marks))


def _take_footnotes(nodes: Sequence["SyntaxTreeNode"]) -> tuple[list["SyntaxTreeNode"], dict[str, list[Paragraph]]]:
    """Returns the other blocks, and the footnotes by label. One that nothing cites stays where it is, as text."""
    definitions = {node: found for node in nodes if (found := _FOOTNOTE.match(_opening_words(node)))}
    cited = set(_cited_labels(node for node in nodes if node not in definitions))
    taken = {node: found for node, found in definitions.items() if found[1] in cited}
    footnotes: dict[str, list[Paragraph]] = {}
    for found in taken.values():
        spans = iter_spans(parse_line(" " + found.string[found.end() :].strip()))
        footnotes.setdefault(found[1], []).append(Paragraph((Span(found[1], SUPERSCRIPT), *spans)))
    return [node for node in nodes if node not in taken], footnotes


def read_outline(markdown: str) -> list[Section]:
    """Raises INVALID_ARGUMENT if there is no heading, or text before the first."""
    markdown = _FRONT_MATTER.sub("", markdown)
    lines = markdown.split("\n")
    labels = frozenset(found[1] for line in lines if (found := _FOOTNOTE.match(line)))
    nodes, footnotes = _take_footnotes(parse_blocks(markdown, _OWN_PARAGRAPH, labels))
    top = min((node.tag for node in nodes if node.type == "heading"), default="")
    runs: list[tuple[SyntaxTreeNode, bool, list[SyntaxTreeNode]]] = []
    for node in nodes:
        if node.type == "heading" and node.tag == top:
            runs.append((node, True, []))
        elif node.type == "hr":
            runs += [(heading, False, []) for heading, _, _ in runs[-1:]]
        elif runs:
            runs[-1][2].append(node)
        else:
            break
    if not runs:
        fix = "Begin each slide with a heading, such as `# Results`."
        raise OfficeError(Code.INVALID_ARGUMENT, "The Markdown does not start with a top-level heading.", fix=fix)
    if len(runs) > _MOST_SECTIONS:
        message = f"The limit is {_MOST_SECTIONS} slides' headings in one operation; this has {len(runs):,}."
        raise OfficeError(Code.LIMIT_EXCEEDED, message, fix="Divide the Markdown among several operations.")
    sections = []
    for heading, has_heading, held in runs:
        if held or has_heading:
            sections.append(section := _read_section(heading, held, lines))
            section.source[:0] = [
                each for label in _cited_labels([heading, *held]) for each in footnotes.get(label, ())
            ]
    return sections
