"""Reads Markdown's paragraphs, lists and emphasis as formatted text, and writes a text body as Markdown.

Beyond CommonMark, `[words]{accent2}` colours words, and the end of a line breaks the line.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from office_mcp.common.web_addresses import well_formed
from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markdown_parser import parse_line
from office_mcp.powerpoint.package.markup import A, R, parse_flag, parse_percentage
from office_mcp.powerpoint.package.palette import STATUS_COLOURS
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, ParagraphStyle, RunStyle, Span, overlay
from office_mcp.powerpoint.package.text import RUNS, run_text

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

CODE_FONT = "Courier New"
_LINK_SCHEMES = ("http", "https", "mailto", "tel")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_EMPHASIS = {"strong": RunStyle(bold=True), "em": RunStyle(italic=True), "s": RunStyle(strike=True)}
SUPERSCRIPT = RunStyle(baseline=30)
_TAGS = {f"<{name}>": style for name, style in _EMPHASIS.items()} | {
    "<b>": RunStyle(bold=True),
    "<i>": RunStyle(italic=True),
    "<u>": RunStyle(underline=True),
    "<sup>": SUPERSCRIPT,
    "<sub>": RunStyle(baseline=-25),
}
_TASK_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_SPECIAL = re.compile(r"[\\*`\[\]]|~(?=~)|(?<!\w)_|_(?!\w)|<(?=\S)|&(?=#?\w+;)")
_DEEPEST = 8
_HIGHEST_START = 32_767


def link_address(address: str) -> str:
    """Returns the address as a deck may store it. Raises INVALID_ARGUMENT."""
    try:
        return well_formed(address, _LINK_SCHEMES)
    except ValueError as error:
        message = "That is not an address that a link may have."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote=address, fix=f"Mend it: {error}.") from error


def _iter_tagged(nodes: Sequence["SyntaxTreeNode"], style: RunStyle) -> Iterator[tuple["SyntaxTreeNode", RunStyle]]:
    """Yields the nodes with the style that pairs of tags such as `<sup>` give them, and without those tags."""
    tags = [node.content.lower() if node.type == "html_inline" else "" for node in nodes]
    last = {tag: at for at, tag in enumerate(tags)}
    opened: dict[str, RunStyle] = {}
    for at, (node, tag) in enumerate(zip(nodes, tags, strict=True)):
        if tag in _TAGS and last.get(closing := f"</{tag[1:]}", 0) > at:
            opened[closing] = _TAGS[tag]
        elif not opened.pop(tag, None):
            yield node, reduce(overlay, opened.values(), style)


def iter_spans(node: "SyntaxTreeNode", outer: RunStyle | None = None) -> Iterator[Span]:
    """Yields the words within a paragraph, heading or cell. Raises INVALID_ARGUMENT at a picture or a bad link."""
    for child, style in _iter_tagged(node.children, outer or RunStyle()):
        match child.type:
            case "softbreak" | "hardbreak":
                yield Span("\v", style)
            case "text" | "html_inline" if child.content:
                yield Span("\v" if _LINE_BREAK.fullmatch(child.content) else child.content, style)
            case "footnote_mark":
                yield Span(child.content, overlay(style, SUPERSCRIPT))
            case "code_inline":
                yield Span(child.content, replace(style, font=CODE_FONT))
            case "link":
                yield from iter_spans(child, replace(style, link=link_address(str(child.attrs["href"]))))
            case "colour":
                yield from iter_spans(child, replace(style, colour=Paint(str(child.attrs["colour"]))))
            case "image":
                fix = "Put it in a paragraph of its own in add_slides_from_markdown, or use add_image."
                raise OfficeError(
                    Code.INVALID_ARGUMENT, "A picture cannot stand within text.", quote=child.content, fix=fix
                )
            case _:
                yield from iter_spans(child, overlay(style, _EMPHASIS.get(child.type, RunStyle())))


def inline_paragraphs(markdown: str) -> list[Paragraph]:
    """Returns a paragraph for each line. Only emphasis, colours and links are read, so `1.` and `#` stay text."""
    lines = markdown.split("\n") if markdown else []
    return [Paragraph(tuple(iter_spans(parse_line(line)))) for line in lines]


def _list_paragraphs(node: "SyntaxTreeNode", level: int) -> Iterator[Paragraph]:
    numbered = node.type == "ordered_list"
    bullet = f"1{node.markup}" if numbered else "•–"[level % 2]
    start = min(max(int(node.attrs.get("start", 1)), 1), _HIGHEST_START) if numbered else None
    mark = ParagraphStyle(level=min(level, _DEEPEST) or None, bullet=bullet, start=start)
    for item in node.children:
        own = list(itertools.takewhile(lambda block: block.type == "paragraph", item.children))
        lines = [[Span("\v"), *iter_spans(block)] for block in own]
        spans = list(itertools.chain(*lines))[1:]
        if spans and (box := _TASK_BOXES.get(spans[0].text[:4])) and not spans[0].style.font:
            spans[0] = replace(spans[0], text=box + spans[0].text[4:])
        yield Paragraph(tuple(spans), mark)
        yield from iter_paragraphs(item.children[len(own) :], level + 1)


def iter_paragraphs(blocks: Iterable["SyntaxTreeNode"], level: int = 0) -> Iterator[Paragraph]:
    """Yields the text of these blocks. Raises INVALID_ARGUMENT at a table."""
    plain = ParagraphStyle(level=min(level, _DEEPEST) or None, bullet="")
    for block in blocks:
        match block.type:
            case "paragraph" | "heading":
                yield Paragraph(tuple(iter_spans(block, RunStyle(bold=block.type == "heading" or None))), plain)
            case "bullet_list" | "ordered_list":
                yield from _list_paragraphs(block, level)
            case "blockquote":
                yield from (
                    each.with_defaults(RunStyle(italic=True)) for each in iter_paragraphs(block.children, level)
                )
            case "fence" | "html_block":
                text = block.content.rstrip("\n").replace("\n", "\v")
                yield Paragraph((Span(text, RunStyle(font=CODE_FONT if block.type == "fence" else None)),), plain)
            case "table":
                fix = "Use add_table, or put it outside any list in add_slides_from_markdown."
                raise OfficeError(Code.INVALID_ARGUMENT, "A table cannot stand within text.", fix=fix)


def _status_of(properties: Element) -> str | None:
    fixed = {f"#{each.get('val')}" for each in properties.iterfind(f"{A}solidFill/{A}srgbClr")}
    return next((name for name, colours in STATUS_COLOURS.items() if fixed & set(colours)), None)


def paragraph_markdown(paragraph: Element, links: Mapping[str, str]) -> str:
    """Returns a paragraph's words with their links and statuses, and with the emphasis that only some of them have."""

    def marks_of(run: Element) -> tuple[frozenset[str], str | None, str | None]:
        properties = next(run.iterfind(f"{A}rPr"), run)
        switches = {"**": parse_flag(properties.get("b")), "*": parse_flag(properties.get("i"))}
        switches["~~"] = properties.get("strike", "noStrike") != "noStrike"
        baseline = parse_percentage(properties.get("baseline", "0"))
        switches |= {"<sup>": baseline > 0, "<sub>": baseline < 0}
        address = next((links.get(each.get(f"{R}id", "")) for each in properties.iterfind(f"{A}hlinkClick")), None)
        return frozenset(mark for mark, on in switches.items() if on), address, _status_of(properties)

    runs = itertools.groupby(paragraph.iterchildren(*RUNS), marks_of)
    groups = [(marks, "".join(map(run_text, members))) for marks, members in runs]
    shared = frozenset.intersection(*(marks[0] for marks, _ in groups)) if groups else frozenset()
    pieces = []
    for (emphasis, address, status), text in groups:
        words = _SPECIAL.sub(r"\\\g<0>", text.strip())
        for mark in sorted(emphasis - shared) if words else ():
            words = f"{mark}{words}{mark.replace('<', '</')}"
        words = f"[{words}]{{{status}}}" if status else words
        words = f"[{words}](<{address}>)" if address else words
        pieces.append(text.replace(text.strip(), words, 1).replace("\v", "<br>"))
    return "".join(pieces)
