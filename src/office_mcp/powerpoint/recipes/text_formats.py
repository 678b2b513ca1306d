"""Formatting words, paragraphs and the frame around them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, field_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_shape, slide_of
from office_mcp.powerpoint.analysis.text_changes import detached_copy, height_for_text, shrunk_scale
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber, SlideText
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import body_of
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.markdown_text import link_address
from office_mcp.powerpoint.package.rich_text import (
    NUMBERINGS,
    Paint,
    ParagraphStyle,
    RunStyle,
    hanging_bullet,
    no_link_ids,
)
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text_formats import (
    FrameStyle,
    ParagraphChange,
    RunChange,
    shown_paragraphs,
    style_body,
    style_frame,
)
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.formatting import ShapeChange, StyleShapes
from office_mcp.powerpoint.primitives.text import Search
from office_mcp.powerpoint.primitives.text_formats import StyleText
from office_mcp.powerpoint.recipes.routes import route_edits

Distance = Annotated[float, Field(ge=0, le=1584)]
_BASELINES = {"normal": 0, "superscript": 30, "subscript": -25}
_USUAL_COLUMN_GAP = 24


class FormatText(Recipe):
    """Format some of a shape's words or paragraphs, link words, or set line spacing, bullets, columns, margins and
    autofit. What is left out stays as it is."""

    op = "format_text"
    example = {"slide": 2, "shape": "body", "line_spacing": 1.1, "space_before": 12, "bullet": "–", "fit": "shrink"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type such as `title`, `body` or `body 2`."""
    words: SlideText | None = Field(default=None, min_length=1)
    """Only where these words stand, and the paragraphs that hold them."""
    paragraphs: list[Annotated[int, Field(ge=1)]] | None = Field(default=None, min_length=1)
    """Only these paragraphs, from 1."""
    bold: bool | None = None
    """Bold text."""
    italic: bool | None = None
    """Italic text."""
    underline: bool | None = None
    """Underlined text."""
    strikethrough: bool | None = None
    """Text with a line through it."""
    script: Literal["normal", "superscript", "subscript"] | None = None
    """Raised or lowered text."""
    font_size: Annotated[float, Field(ge=1, le=4000)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""
    link: str | None = None
    """A web, mail or telephone address. Empty text removes the link."""
    level: Annotated[int, Field(ge=1, le=9)] | None = None
    """The outline level, from 1."""
    align: Literal["left", "center", "right", "justify"] | None = None
    """How the paragraphs are aligned."""
    bullet: str | None = None
    """One character such as `–`, `none`, or how numbering starts: `1.`, `1)`, `a.`, `a)`, `A.`, `i.` or `I.`."""
    start_at: Annotated[int, Field(ge=1, le=32_767)] | None = None
    """The first number of the numbering that `bullet` gives."""
    bullet_color: Colour | None = None
    """Given like `font_color`."""
    line_spacing: Annotated[float, Field(ge=0.5, le=9.99)] | None = None
    """In lines, such as 1.5."""
    space_before: Distance | None = None
    """Above each paragraph."""
    space_after: Distance | None = None
    """Below each paragraph."""
    columns: Annotated[int, Field(ge=1, le=16)] | None = None
    """Text fills one column to the shape's bottom before it starts the next."""
    column_gap: Distance | None = None
    """Between the columns."""
    margins: Distance | tuple[Distance, Distance, Distance, Distance] | None = None
    """Between the shape's edge and its text: one for all sides, or [left, top, right, bottom]."""
    wrap: bool | None = None
    """Whether lines break at the shape's edge."""
    fit: Literal["none", "shrink", "resize"] | None = None
    """`shrink` makes the text smaller until it fits, and refuses to go under 12 points. `resize` fits the shape's
    height to its text."""

    @field_validator("bullet")
    @classmethod
    def _known_mark(cls, bullet: str) -> str:
        is_character = len(bullet) == 1 and bullet.isprintable() and not bullet.isspace() and ord(bullet) < 0x10000
        if not (is_character or bullet == "none" or bullet in NUMBERINGS):
            raise ValueError(f"give one character that is no emoji, none, or one of {' '.join(NUMBERINGS)}")
        return bullet

    def lower(self, document: Document) -> Iterator[Operation]:
        path, found = find_shape(slide_of(document, self.slide), self.shape)
        if found.text is None:
            fix = "Use format_cells for a table, or name one of a group's members."
            raise OfficeError(Code.INVALID_ARGUMENT, f"That {found.kind} holds no text.", quote=found.name, fix=fix)
        asked = self.model_dump(exclude_none=True, exclude={"slide", "shape", "force"})
        if not asked.keys() - {"words", "paragraphs"}:
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing to change was given.")
        if self.start_at and self.bullet not in NUMBERINGS:
            raise OfficeError(Code.INVALID_ARGUMENT, "`start_at` needs a numbering.", fix='Add "bullet": "1.".')
        shape, spans = document.file(Deck).slide(self.slide).at(path), self._spans(found.text)
        runs = [RunChange(start, end, style) for start, end in spans if start < end and (style := self._run_style())]
        if self._run_style() and not runs:
            raise OfficeError(Code.INVALID_ARGUMENT, "There are no words to format.", fix="Use set_text first.")
        chosen = sorted({found.text[:start].count("\n") for start, _ in spans})
        change = StyleText(
            slide=self.slide, path=path, text=found.text, runs=runs, paragraphs=self._paragraph_changes(shape, chosen)
        )
        edits = self._with_frame(shape, change)
        document.report.change("text_formatted", slide=self.slide, shape=found.id, **asked)
        yield from route_edits(document, *edits)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        lines, spans, start = text.split("\n"), [], 0
        if max(self.paragraphs or [1]) > len(lines):
            raise OfficeError(Code.ITEM_NOT_FOUND, f"The shape has {len(lines)} paragraphs.")
        for number, line in enumerate(lines, 1):
            if self.paragraphs is None or number in self.paragraphs:
                matches = Search(find=self.words, match_case=True).pattern.finditer(line) if self.words else None
                within = [(0, len(line))] if matches is None else [match.span() for match in matches]
                spans += [(start + first, start + last) for first, last in within]
            start += len(line) + 1
        if not spans:
            raise OfficeError(Code.ITEM_NOT_FOUND, "The shape lacks those words.", quote=text[:500])
        return spans

    def _run_style(self) -> RunStyle | None:
        style = RunStyle(
            bold=self.bold,
            italic=self.italic,
            underline=self.underline,
            strike=self.strikethrough,
            baseline=_BASELINES.get(self.script or ""),
            size=self.font_size,
            colour=Paint(self.font_color) if self.font_color else None,
            link=self.link and link_address(self.link),
        )
        return None if style == RunStyle() else style

    def _paragraph_changes(self, shape: Shape, chosen: Sequence[int]) -> list[ParagraphChange]:
        style = ParagraphStyle(
            level=self.level and self.level - 1,
            align=self.align,
            bullet="" if self.bullet == "none" else self.bullet,
            start=self.start_at,
            bullet_colour=Paint(self.bullet_color) if self.bullet_color else None,
            before=self.space_before,
            after=self.space_after,
            line=self.line_spacing,
        )
        body_of(trial := detached_copy(shape))
        shown, changes = shown_paragraphs(trial), []
        for at in chosen if style != ParagraphStyle() else ():
            own, held = style, shown[at].style
            has_own_indent = bool(trial.element.xpath(f"*/*[local-name()='p'][{at + 1}]/*/@marL"))
            # An indent that the paragraph states would hold it in its place at any level.
            if style.bullet is not None or (self.level and has_own_indent):
                mark = ParagraphStyle(held.level if style.level is None else style.level, bullet=held.bullet)
                size = self.font_size or next((span.style.size for span in shown[at].spans), None) or 18
                hung = hanging_bullet(mark if style.bullet is None else replace(mark, bullet=style.bullet), size)
                own = replace(style, margin=hung.margin, indent=hung.indent)
            changes.append(ParagraphChange(at, own))
        return changes

    def _with_frame(self, shape: Shape, change: StyleText) -> list[DeckEdit]:
        """Adds the frame's settings, and fits the text as it will be once all else is applied."""
        needs_gap = (
            (self.columns or 1) > 1 and self.column_gap is None and not TextFrame(shape).setting("spcCol").strip("0")
        )
        frame = FrameStyle(
            columns=self.columns,
            column_gap=_USUAL_COLUMN_GAP if needs_gap else self.column_gap,
            margins=(self.margins,) * 4 if isinstance(self.margins, float | int) else self.margins,
            wrap=self.wrap,
            fit=self.fit,
        )
        style_body(body := body_of(trial := detached_copy(shape)), change.runs, change.paragraphs, no_link_ids)
        style_frame(body, frame)
        if self.fit == "shrink":
            frame = replace(frame, font_scale=shrunk_scale(trial))
        edits: list[DeckEdit] = [change.model_copy(update={"frame": frame})]
        if self.fit == "resize":
            box = shape.box._replace(height=height_for_text(trial)).rounded()
            edits.insert(0, StyleShapes(slide=self.slide, shapes=[ShapeChange(path=change.path, box=box)]))
        return edits
