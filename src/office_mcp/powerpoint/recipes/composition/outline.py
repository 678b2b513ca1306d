"""Divides Markdown into what each slide is to show."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from office_mcp.errors import Code, OfficeError
from office_mcp.powerpoint.package.markdown_text import iter_paragraphs, iter_spans, parse_blocks
from office_mcp.powerpoint.package.rich_text import Paragraph
from office_mcp.powerpoint.recipes.charts import AddChart
from office_mcp.powerpoint.recipes.pictures import AddImage
from office_mcp.powerpoint.recipes.placement import PlacedObject

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_MOST_SECTIONS = 500
_COMMENT = re.compile(r"\s*<!--(.*?)-->(.*)", re.DOTALL)
_LAYOUT = re.compile(r"layout:\s*(.+)", re.IGNORECASE)
_NOTES = re.compile(r"(speaker )?notes:\s*", re.IGNORECASE)
_SOURCE = re.compile(r"sources?:", re.IGNORECASE)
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


def _read_block(section: Section, node: "SyntaxTreeNode", top: str) -> None:
    if node.type == "html_block" and (comment := _COMMENT.match(node.content)):
        if layout := _LAYOUT.fullmatch(comment[1].strip()):
            section.layout = layout[1]
        else:
            section.notes.append(_NOTES.sub("", comment[1].strip(), count=1))
        for rest in parse_blocks(comment[2]):
            _read_block(section, rest, top)
    elif node.type == "heading" and int(node.tag[1]) == int(top[1]) + 1:
        section.columns.append(Column(Paragraph(tuple(iter_spans(node)))))
    elif node.type == "table":
        section.add(_grid(node))
    elif node.type == "fence" and node.info.strip() == "chart":
        section.add(_chart(node.content, section.title.text))
    elif node.type == "paragraph":
        _read_paragraph(section, node)
    else:
        section.add(Text(list(iter_paragraphs([node]))))


def _read_section(title: Paragraph, nodes: Sequence["SyntaxTreeNode"], top: str, lines: Sequence[str]) -> Section:
    section = Section(title)
    for at, node in enumerate(nodes):
        if node.type == "paragraph" and _NOTES.match(node.children[0].content) and node.map and nodes[-1].map:
            # Notes are plain text, so they are taken as they were typed.
            typed = "\n".join(lines[node.map[0] : nodes[-1].map[1]]).strip()
            section.notes.append(_NOTES.sub("", typed, count=1))
            break
        if node.type == "table":
            _require_whole_rows(node, lines)
        if node.type == "blockquote" and all(map(_is_aside, nodes[at + 1 : at + 2])):
            section.takeaway += iter_paragraphs(node.children)
        else:
            _read_block(section, node, top)
    return section


def _is_aside(node: "SyntaxTreeNode") -> bool:
    """Whether the block is a source or notes, which may follow the takeaway."""
    words = node.children[0].content if node.type == "paragraph" else ""
    return bool(_NOTES.match(words) or _SOURCE.match(words) or (node.type == "html_block" and "<!--" in node.content))


def read_outline(markdown: str) -> list[Section]:
    """Raises INVALID_ARGUMENT if there is no heading, or text before the first."""
    markdown = _FRONT_MATTER.sub("", markdown)
    nodes, lines = parse_blocks(markdown), markdown.split("\n")
    top = min((node.tag for node in nodes if node.type == "heading"), default="")
    runs: list[tuple[Paragraph, bool, list[SyntaxTreeNode]]] = []
    for node in nodes:
        if node.type == "heading" and node.tag == top:
            runs.append((Paragraph(tuple(iter_spans(node))), True, []))
        elif node.type == "hr":
            runs += [(title, False, []) for title, _, _ in runs[-1:]]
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
    return [_read_section(title, held, top, lines) for title, has_heading, held in runs if held or has_heading]
