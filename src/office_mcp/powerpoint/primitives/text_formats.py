"""The primitive that formats words, paragraphs and the frame around them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import not_kept
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, RunStyle
from office_mcp.powerpoint.package.text_formats import FrameStyle, ParagraphChange, RunChange, unmet_settings
from office_mcp.powerpoint.primitives.formatting import newest_version
from office_mcp.powerpoint.primitives.markup import MarkupOnlyEdit


class TextFormatState(State):
    """A shape's text and frame, with what they inherit filled in. Empty if there is no such shape."""

    paragraphs: list[Paragraph] = []
    frame: FrameStyle = FrameStyle()


class TextFormatAt(Probe[TextFormatState]):
    """Reads how a shape's text is formatted."""

    probe = "text_format"
    state = TextFormatState

    slide: int
    path: ShapePath


def is_fixed_colour(paint: Paint | None) -> bool:
    """Whether Office.js can set it, which it cannot for a theme's colour."""
    return paint is None or paint.colour not in THEME_COLOURS


def _run_version(style: RunStyle) -> str | None:
    # Office.js is not documented to take a link off some words, only to delete a whole one.
    if not is_fixed_colour(style.colour) or style.link == "":
        return None
    if style.link:
        return "1.10"
    return "1.4" if style.strike is None and style.baseline is None else "1.8"


def _as_read_back(style: RunStyle, *, is_link: bool) -> RunStyle:
    """PowerPoint chooses how far it raises text, and how it shows a link."""
    shown = replace(style, baseline=style.baseline and style.baseline // abs(style.baseline))
    return replace(shown, colour=None, underline=None) if is_link else shown


class StyleText(MarkupOnlyEdit):
    """Formats parts of one shape's text. Later changes to the same characters win."""

    op = "style_text"

    path: ShapePath
    text: str
    """All of the shape's text, in which `runs` count."""
    runs: list[RunChange] = []
    paragraphs: list[ParagraphChange] = []
    frame: FrameStyle = FrameStyle()

    def api_version(self) -> str | None:
        if self.paragraphs or self.frame.columns or self.frame.column_gap is not None:
            return None
        return newest_version(["1.8" if len(self.path) > 1 else "1.4", *(_run_version(run.style) for run in self.runs)])

    def for_pane(self) -> Json:
        """Office counts UTF-16 units."""
        sent = self.dump()
        for run in sent["runs"]:
            run |= {end: len(self.text[: run[end]].encode("utf-16-le")) // 2 for end in ("start", "end")}
        return sent

    def targets(self) -> Sequence[Probe[Any]]:
        return [*super().targets(), TextFormatAt(slide=self.slide, path=self.path)]

    def _iter_unmet_runs(self, paragraphs: Sequence[Paragraph]) -> Iterator[str]:
        position = 0
        for paragraph in paragraphs:
            for span in paragraph.spans:
                start, position = position, position + len(span.text)
                asked = [run.style for run in self.runs if run.start < position and start < run.end]
                settings = {name: value for each in asked for name, value in vars(each).items() if value is not None}
                if span.text.strip():
                    wanted = _as_read_back(RunStyle(**settings), is_link=bool(span.style.link))
                    yield from unmet_settings(wanted, _as_read_back(span.style, is_link=False))
            position += 1

    def confirm(self, document: Document) -> None:
        found = document.read(TextFormatAt(slide=self.slide, path=self.path))
        unmet = [
            *unmet_settings(replace(self.frame, font_scale=None), found.frame),
            *self._iter_unmet_runs(found.paragraphs),
        ]
        for at, style in self.paragraphs:
            unmet += unmet_settings(style, found.paragraphs[at].style) if at < len(found.paragraphs) else ["paragraphs"]
        if unmet or (self.runs and not found.paragraphs):
            raise not_kept(self, settings=sorted(set(unmet)))
