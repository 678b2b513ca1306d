"""Works out the formatting that turns plainly written text into Markdown's, and that makes text fit its shape."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

from office_mcp.errors import Code, OfficeError
from office_mcp.powerpoint.package.formatting import body_of
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.layout.measure import text_box
from office_mcp.powerpoint.package.markdown_parser import parse_blocks
from office_mcp.powerpoint.package.markdown_text import iter_paragraphs
from office_mcp.powerpoint.package.palette import is_dark, with_status_colours
from office_mcp.powerpoint.package.rich_text import Paragraph, ParagraphStyle, RunStyle, with_template_bullets
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import write_text
from office_mcp.powerpoint.package.text_formats import (
    FrameStyle,
    ParagraphChange,
    RunChange,
    shown_paragraphs,
    style_frame,
)

SMALLEST_SHRUNK_TEXT = 12
_SCALE_STEP = 0.025


def detached_copy(shape: Shape) -> Shape:
    """Returns a copy to try changes on, which inherits as the shape does."""
    return Shape(shape.slide_part, copy.deepcopy(shape.node), shape.path, shape.group)


def outline_text(paragraphs: Sequence[Paragraph]) -> str:
    """Returns the words as set_text takes them, with a tab for each level."""
    return "\n".join("\t" * (each.style.level or 0) + each.text.lstrip("\t") for each in paragraphs)


def text_or_markdown(text: str | None, markdown: str | None) -> tuple[str, list[Paragraph]]:
    """Returns the words to write, and the Markdown's paragraphs if that was given. Raises INVALID_ARGUMENT."""
    if (text is None) == (markdown is None):
        raise OfficeError(Code.INVALID_ARGUMENT, "Give `text` or `markdown`, and not both.")
    if markdown is None:
        return text or "", []
    paragraphs = list(iter_paragraphs(parse_blocks(markdown)))
    return outline_text(paragraphs), paragraphs


def iter_run_changes(paragraphs: Sequence[Paragraph], background: str) -> Iterator[RunChange]:
    """Yields the emphasis of each span of `outline_text`."""
    position = 0
    for paragraph in with_status_colours(paragraphs, [background]):
        start, position = position, position - (len(paragraph.text) - len(paragraph.text.lstrip("\t")))
        for span in paragraph.spans:
            if span.style != RunStyle() and position + len(span.text) > start:
                yield RunChange(max(position, start), position + len(span.text), span.style)
            position += len(span.text)
        position += 1


def background_of(shape: Shape) -> str:
    """Returns the shape's fill, or else black or white, whichever its text is written for."""
    if (fill := shape.fill) and fill != "none":
        return fill
    colours = (run.colour for each in TextFrame(shape).paragraphs for run in each.runs if run.colour)
    return "#FFFFFF" if is_dark(next(colours, "#000000")) else "#000000"


def _reset_to_usual(shape: Shape, written: Sequence[Paragraph]) -> Iterator[RunChange]:
    """New text takes the look of the old text's first words, which may have been its only bold or coloured ones."""
    earlier = [(each.style.level, span) for each in shown_paragraphs(shape) for span in each.spans]
    position = 0
    for paragraph in written:
        alike = [span for level, span in earlier if level == paragraph.style.level] or [span for _, span in earlier]
        if alike and paragraph.spans:
            usual, taken = max(alike, key=lambda span: len(span.text)).style, paragraph.spans[0].style
            names = [name for name in vars(usual) if getattr(usual, name) != getattr(taken, name) and name != "link"]
            if names:
                reset = RunStyle(**{name: getattr(usual, name) for name in names})
                yield RunChange(position, position + len(paragraph.text), reset)
        position += len(paragraph.text) + 1


def markdown_changes(shape: Shape, paragraphs: Sequence[Paragraph]) -> tuple[list[RunChange], list[ParagraphChange]]:
    """Returns what is left to format once the paragraphs' `outline_text` has been written to the shape."""
    write_text(body_of(trial := detached_copy(shape)), outline_text(paragraphs))
    written, marks = shown_paragraphs(trial), []
    for at, (paragraph, shown) in enumerate(zip(paragraphs, TextFrame(trial).paragraphs, strict=False)):
        style = with_template_bullets(paragraph.style, shown, shown.runs[0].size)
        if (style := replace(style, level=None)) != ParagraphStyle():
            marks.append(ParagraphChange(at, style))
    return [*_reset_to_usual(shape, written), *iter_run_changes(paragraphs, background_of(shape))], marks


def height_for_text(shape: Shape) -> float:
    frame = TextFrame(shape)
    return round(text_box(shape, frame)[0].height + frame.insets[1] + frame.insets[3], 2)


def shrunk_scale(trial: Shape) -> float | None:
    """Returns how far the text of a `detached_copy` has to shrink to fit, or None if it need not.

    Raises INVALID_ARGUMENT if that would make it too small to read.
    """
    sizes = [run.size for each in TextFrame(trial).paragraphs for run in each.runs if run.text.strip()]
    scale = 1.0
    while scale == 1 or min(sizes) * scale >= SMALLEST_SHRUNK_TEXT:
        style_frame(body_of(trial), FrameStyle(fit="shrink", font_scale=scale))
        if not sizes or height_for_text(trial) <= trial.box.height:
            return None if scale == 1 else scale
        scale = round(scale - _SCALE_STEP, 3)
    message = f"The text would have to be smaller than {SMALLEST_SHRUNK_TEXT} points to fit."
    fix = "Shorten it, make the shape larger, or use add_slides_from_markdown, which continues on another slide."
    raise OfficeError(Code.INVALID_ARGUMENT, message, quote=trial.name, fix=fix)
