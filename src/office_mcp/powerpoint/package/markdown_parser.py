"""Parses Markdown for slides: CommonMark, with rules for colours, footnotes and common departures from it."""

import re
from functools import cache
from typing import TYPE_CHECKING

from office_mcp.common.colours import parse_colour
from office_mcp.common.font_widths import is_full_width
from office_mcp.powerpoint.package.palette import STATUS_COLOURS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.tree import SyntaxTreeNode

FOOTNOTE_MARK = re.compile(r"\[\^([^\]\s]{1,20})\]")
_COLOUR = re.compile(r"\{(#?\w{3,20})\}")
_STATUS_NAMES = {name: name for name in STATUS_COLOURS} | {"amber": "warning"}
_LINK_DEFINITION = re.compile(r"\[(?!\^).*\]:\s*(?:$|<|\S*[:/\\]|\S+\.(?:png|jpe?g|gif|svg)\b)", re.IGNORECASE)


def _coloured_words(state: "StateInline", silent: bool) -> bool:
    """The rule for `[words]{colour}`. With anything but a colour in the braces, it is plain text."""
    # While the parser only looks ahead for the end of a link's words, a match here would count as a link within them.
    if silent or state.src[state.pos] != "[" or (end := state.md.helpers.parseLinkLabel(state, state.pos)) < 0:
        return False
    if not (found := _COLOUR.match(state.src, end + 1, state.posMax)):
        return False
    try:
        colour = _STATUS_NAMES.get(found[1].lower()) or parse_colour(found[1])
    except ValueError:
        return False
    limit, state.pos, state.posMax = state.posMax, state.pos + 1, end
    state.push("colour_open", "span", 1).attrs = {"colour": colour}
    state.md.inline.tokenize(state)
    state.push("colour_close", "span", -1)
    state.pos, state.posMax = found.end(), limit
    return True


def _footnote_mark(state: "StateInline", silent: bool) -> bool:
    found = None if silent else FOOTNOTE_MARK.match(state.src, state.pos, state.posMax)
    if not found or found[1] not in state.env.get("footnotes", ()):
        return False
    state.push("footnote_mark", "sup", 0).content = found[1]
    state.pos = found.end()
    return True


def _emphasis(state: "StateInline", silent: bool) -> bool:
    """CommonMark wants a space outside emphasis that ends in punctuation. Chinese and Japanese have no spaces, and
    people write `**Result:**12%`.
    """
    from markdown_it.rules_inline import emphasis

    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after, length = state.src[start - 1 : start] or " ", state.src[state.pos :][:1] or " ", state.pos - start
    if state.src[start] == "*" and not (before.isspace() or after.isspace()):
        for mark in state.delimiters[-length:]:
            mark.open |= is_full_width(before)
            mark.close |= is_full_width(after) or (length > 1 and before == ":")
    return True


def _line_text(state: "StateBlock", line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _link_definition(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """CommonMark would also take `[Owner]: Finance` for the definition of a link, and show nothing."""
    from markdown_it.rules_block import reference

    return bool(_LINK_DEFINITION.match(_line_text(state, start))) and reference(state, start, end, silent)


def _paragraph_start(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """Only ends the block before it, which is what the parser asks `silent` rules."""
    pattern = state.env.get("paragraph_start")
    return bool(silent and pattern and not state.tShift[start] and pattern.match(_line_text(state, start)))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        """Leaves addresses as they were typed, since a picture's is a path and a link's is checked later."""

        def normalizeLink(self, url: str) -> str:
            return url

        def validateLink(self, url: str) -> bool:
            return True

    # Without `lheading`, a rule right under a paragraph stays a rule. Without `code`, indented text stays text.
    parser = Parser("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable(["lheading", "code"])
    parser.inline.ruler.before("link", "colour", _coloured_words)
    parser.inline.ruler.before("link", "footnote_mark", _footnote_mark)
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.block.ruler.at("reference", _link_definition)
    parser.block.ruler.before("paragraph", "paragraph_start", _paragraph_start, {"alt": ["paragraph", "blockquote"]})
    return parser


def parse_blocks(
    markdown: str, paragraph_start: re.Pattern[str] | None = None, footnotes: frozenset[str] = frozenset()
) -> list["SyntaxTreeNode"]:
    """A line that matches `paragraph_start` needs no empty line before it. `footnotes` are the labels that have one."""
    from markdown_it.tree import SyntaxTreeNode

    settings = {"paragraph_start": paragraph_start, "footnotes": footnotes}
    return SyntaxTreeNode(_parser().parse(markdown.removeprefix("\ufeff"), settings)).children


def parse_line(line: str) -> "SyntaxTreeNode":
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(_parser().parseInline(line))
