"""What stands within a paragraph of Markdown. HTML stays text, except that `<br>` breaks a line."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

from office_mcp.model.arguments import XML_FORBIDDEN
from office_mcp.ooxml.pictures import Picture
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.equations import equation
from office_mcp.word.package.fragments import Fragment, hyperlink, size_to_fit, validate_address
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.wordml import w

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_SWITCHES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_REFERENCE = re.compile(r"\[@((?:fig|tbl|eq|sec):[\w:.-]*\w)\]|(?<![\w.])@((?:fig|tbl|eq|sec):[\w:.-]*\w)")
_LONGEST_TIP = 255


def plain_text(node: "Node") -> str:
    return "".join(each.content for each in node.walk() if each.type in ("text", "code_inline", "math_inline"))


@dataclass
class Page:
    """The page that the converter has reached."""

    measure: Callable[[bool], tuple[float, float]]
    """The width and height that there is room for, given whether the page is turned to landscape."""
    load: Callable[[str], Picture]
    is_landscape: bool = False

    def room(self) -> tuple[float, float]:
        return self.measure(self.is_landscape)

    def picture(self, address: str) -> tuple[Picture, tuple[float, float]]:
        """The picture at an address, and its size."""
        return (picture := self.load(address)), size_to_fit(picture, self.room)


class InlineConverter:
    """Converts text, emphasis, links, pictures, notes and maths to a paragraph's content."""

    def __init__(self, fragment: Fragment, page: Page, note_paragraphs: Callable[[str, str], list[Element]]) -> None:
        self._fragment = fragment
        self._page = page
        self._note_paragraphs = note_paragraphs
        self.internal_links: list[tuple[Element, Element | None]] = []
        """Those that name an id or a bookmark. An `@` reference has no text yet, and comes with its format."""
        self._part = fragment.file.main_part

    def convert(self, parent: "Node", style: str | None = None, **switches: bool) -> Iterator[Element]:
        fragment = self._fragment
        for node in parent.children:
            if node.type == "inline":
                yield from self.convert(node)
            elif node.type in _SWITCHES:
                yield from self.convert(node, style, **switches | {_SWITCHES[node.type]: True})
            elif node.type == "link":
                yield self._link(node, switches)
            elif node.type == "image":
                address = unquote(str(node.attrs["src"]))
                yield fragment.picture(*self._page.picture(address), plain_text(node), self._part)
            elif node.type == "code_inline":
                yield new_run(node.content, fragment.run_format(style or "HTML Code", **switches))
            elif node.type == "footnote_ref":
                yield self._footnote(node.meta["label"])
            elif node.type.startswith("math_inline"):
                yield equation(node.content)
            elif text := {"softbreak": " ", "hardbreak": "\n"}.get(node.type) or _LINE_BREAK.sub("\n", node.content):
                yield from self._text(XML_FORBIDDEN.sub("\ufffd", text), style, switches)

    def _text(self, text: str, style: str | None, switches: Mapping[str, bool]) -> Iterator[Element]:
        run_format, at = self._fragment.run_format(style, **switches), 0
        for found in () if style else _REFERENCE.finditer(text):
            yield from [new_run(text[at : found.start()], run_format)] if found.start() > at else []
            self.internal_links.append((link := self._fragment.link(f"#{found[1] or found[2]}"), run_format))
            yield link
            at = found.end()
        yield from [new_run(text[at:], run_format)] if text[at:] else []

    def _footnote(self, label: str) -> Element:
        file = self._fragment.file
        file.edit_part("footnotes")
        self._part = file.package.related(file.main_part, "footnotes") or ""
        paragraphs = self._note_paragraphs(label, "footnote")
        self._part = file.main_part
        return self._fragment.note_of("footnote", paragraphs)

    def _link(self, node: "Node", switches: Mapping[str, bool]) -> Element:
        address = str(node.attrs["href"])
        is_internal = address.startswith("#")
        link = hyperlink(
            self._fragment.file, self._part, validate_address(unquote(address) if is_internal else address)
        )
        if title := node.attrs.get("title"):
            link.set(w("tooltip"), XML_FORBIDDEN.sub("\ufffd", str(title))[:_LONGEST_TIP])
        link.extend(self.convert(node, "Hyperlink", **switches))
        if is_internal:
            self.internal_links.append((link, None))
        return link
