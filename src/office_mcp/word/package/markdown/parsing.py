"""Parsing Markdown, and refusing what the parser would drop without a word. The parser loads on first use."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from office_mcp.errors import Code, OfficeError
from office_mcp.word.package.shortening import shorten

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock
    from markdown_it.tree import SyntaxTreeNode as Node

_MOST_NESTING = 60
_END_OF_MATHS = re.compile(r"([^$]*(?:\\\$[^$]*)*)\$\$\s*(?:\{#([^\s{}]+)\})?\s*")
_ATTRIBUTE = r"#[\w:.-]+|\.[a-z]+|-|width=[\d.]+(?:%|pt|cm|mm|in)?"
_ATTRIBUTES = re.compile(rf"\s*\{{\s*((?:{_ATTRIBUTE})(?:\s+(?:{_ATTRIBUTE}))*)\s*\}}\s*$")
_CLASSES = ("unnumbered", "appendix", "landscape", "newpage")


@dataclass(frozen=True)
class Attributes:
    """What Pandoc's braces after a heading, a picture or a caption say, as in `{#costs .landscape}`."""

    id: str | None = None
    classes: frozenset[str] = frozenset()
    width: str | None = None


def take_attributes(block: "Node") -> Attributes:
    """Read the attributes at the end of a heading or a paragraph, and take them out of its text."""
    last = block.children[0].children[-1] if block.children and block.children[0].children else None
    if last is None or last.token is None or last.type != "text" or not (found := _ATTRIBUTES.search(last.content)):
        return Attributes()
    words = [".unnumbered" if word == "-" else word for word in found[1].split()]
    classes = frozenset(word[1:] for word in words if word[0] == ".")
    if not classes.issubset(_CLASSES):
        return Attributes()
    last.token.content = last.content[: found.start()]
    id = next((word[1:] for word in words if word[0] == "#"), None)
    return Attributes(id, classes, next((word[6:] for word in words if word[0] == "w"), None))


def _strict_table_rule(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """Wrap the parser's rule for tables, which silently drops the cells that a row has beyond the heading's."""
    from markdown_it.rules_block.table import escapedSplit, getLine, table

    found = table(state, start, end, silent)
    lines = [getLine(state, line).strip() for line in range(start, state.line)] if found and not silent else []
    rows = [escapedSplit(line.removeprefix("|")) for line in lines]
    for line, cells in zip(lines[2:], rows[2:], strict=True):
        if any(cell.strip() for cell in cells[len(list(filter(str.strip, rows[1]))) :]):
            raise OfficeError(
                Code.INVALID_ARGUMENT,
                "A row of a Markdown table has more cells than its heading.",
                quote=shorten(line),
                fix="Add a column to the heading, or write a | that belongs to a cell's text as \\|.",
            )
    return found


def _maths_block_rule(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """`$$` lines `$$`, which may end in `{#id}`. The plug-in's own rule knows no such id."""
    lines: list[str] = []
    for line in range(start, end):
        text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
        if not text.strip() or (not lines and not text.startswith("$$")):
            return False
        lines.append(text if lines else text[2:])
        if "$$" in lines[-1]:
            break
    if not (found := _END_OF_MATHS.fullmatch(lines[-1])):
        return False
    if not silent:
        token, state.line = state.push("math_block", "math", 0), start + len(lines)
        token.content, token.info = "\n".join([*lines[:-1], found[1]]), found[2] or ""
    return True


def parse_markdown(text: str) -> "Node":
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    options = {"html": False, "maxNesting": _MOST_NESTING, "store_labels": True}
    parser, definitions = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]), dict[str, Any]()
    # As in Pandoc, "$5 and $10" is money.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.at("table", _strict_table_rule, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.at("math_block", _maths_block_rule, {"alt": ["paragraph"]})
    tokens = parser.parse(text, definitions)
    every = [each for token in tokens for each in (token, *(token.children or ()))]
    # Past its limit the parser drops text without a word.
    if any(each.level >= _MOST_NESTING - 1 for each in every):
        raise OfficeError(Code.LIMIT_EXCEEDED, "The Markdown is nested too deeply.", fix="Use fewer levels.")
    used = {each.meta.get("label") for each in every if not each.type.startswith("footnote")}
    for label, definition in definitions.get("references", {}).items():
        if label not in used and not re.search("[:/#]", definition["href"]):
            message = "Markdown takes a line such as `[Note]: text` for a link's definition, and would not show it."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=label, fix="Write its first bracket as \\[.")
    notes = [each.meta["label"] for each in every if each.type == "footnote_reference_open"]
    cited = {each.meta["label"] for each in every if each.type == "footnote_ref"}
    if lost := [label for label, count in Counter(notes).items() if count > 1 or label not in cited]:
        message, fix = "A footnote is defined twice, or nothing refers to it.", "Put its [^label] in the text."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote=lost[:10], fix=fix)
    return SyntaxTreeNode(tokens)
