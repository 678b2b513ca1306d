"""Formatting text and paragraphs."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.direction import set_direction
from office_mcp.word.package.fonts import has_east_asian, is_east_asian_font
from office_mcp.word.package.formats import (
    Font,
    HighlightColour,
    Name,
    ParagraphFormat,
    convert_to_strict,
    given_fields,
)
from office_mcp.word.package.revisions import Revision, track_formatting
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import describe_location
from office_mcp.word.package.stylesheet import Stylesheet
from office_mcp.word.package.tab_stops import TabStop, inherited_tab_stops, write_tab_stops
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import paragraph_properties
from office_mcp.word.primitives.anchors import ParagraphAnchor, paragraphs_of
from office_mcp.word.primitives.colours import resolve_font_colour
from office_mcp.word.primitives.formatting import FormatAnchored, FormatRuns
from office_mcp.word.primitives.requirements import require_word
from office_mcp.word.primitives.styles import choose_style
from office_mcp.word.primitives.tracking import TrackingOptions
from office_mcp.word.recipes.addressing import TextTarget
from office_mcp.word.recipes.rewriting import plan_rewrite
from office_mcp.word.recipes.text import tracking_facts

AnchorT = TypeVar("AnchorT", bound=ParagraphAnchor)
_LISTED = 10


def _group_by_story(places: Sequence[AnchorT]) -> Iterator[list[AnchorT]]:
    return (list(group) for _, group in itertools.groupby(places, lambda place: place.story))


def describe_anchors(anchors: Sequence[ParagraphAnchor]) -> Json:
    shown = [describe_location(each.story, each.index) | {"text": shorten(each.text, 60)} for each in anchors[:_LISTED]]
    return {"count": len(anchors), "places": shown}


def require_capitals_support(document: Document, font: Font) -> None:
    if font.all_caps is not None or font.small_caps is not None:
        require_word(document, "WordApiDesktop", "1.3", "set capitals")


def font_for_all_scripts(document: Document, font: Font, east_asian_text: bool) -> Font:
    """Also set the East Asian font, which Word keeps separately, if the text or the font is East Asian."""
    if font.east_asian_font or east_asian_text:
        require_word(document, "WordApiDesktop", "1.3", "set the font of Chinese, Japanese or Korean text")
    elif not (is_east_asian_font(font.font or "") and document.supports("WordApiDesktop", "1.3")):
        return font
    return font.model_copy(update={"east_asian_font": font.east_asian_font or font.font})


class FormatText(Recipe, Font, TextTarget, TrackingOptions):
    """Format quoted text, or all the text of paragraphs. Fields, comments and tracked changes stay as they are."""

    op = "format_text"
    example = {"find": "force majeure", "italic": True, "all": True}

    highlight: HighlightColour | None = None
    """One of Word's highlighter colours, by its name or as #RRGGBB."""
    style: Name | None = None
    """A character style, such as `Strong`."""
    reset: bool = False
    """Remove direct formatting first, except highlighting."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (given_fields(self, Font) or self.highlight or self.style or self.reset):
            raise ValueError('give a format, such as "bold": true')
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        spans, revision = [span for span in self.spans(document) if span.quoted], self.revision(document)
        require_capitals_support(document, self)
        if self.reset:
            require_word(document, "WordApiDesktop", "1.3", "remove direct formatting")
        style = choose_style(document, self.style, "character") if self.style else None
        font = Font(**given_fields(self, Font))
        if self.font or self.east_asian_font:
            found = zip(spans, paragraphs_of(document, spans), strict=True)
            pieces = (piece for span, each in found for piece in each.map.within(span.start, span.end))
            font = font_for_all_scripts(document, font, any(has_east_asian(piece.text, piece.run) for piece in pieces))
        others = {"highlight": self.highlight, "style": style and style.name, "reset": self.reset}
        document.report.change(
            "text_formatted",
            **describe_anchors([span.model_copy(update={"text": span.quoted}) for span in spans[:_LISTED]])
            | {"count": len(spans)},
            format=given_fields(font, Font) | {name: value for name, value in others.items() if value},
            **tracking_facts(document, revision),
        )
        font, theme_color = resolve_font_colour(document, font)
        for group in _group_by_story(spans):
            yield FormatRuns(
                spans=group,
                font=font,
                theme_color=theme_color,
                highlight=self.highlight,
                style=style,
                reset=self.reset,
                revision=revision,
            )


class FormatParagraphs(Recipe, ParagraphFormat, TextTarget, TrackingOptions):
    """Give paragraphs a style, an alignment, indents, spacing, tab stops or a direction."""

    op = "format_paragraphs"
    example = {"find": "Limitation of liability", "style": "Heading 2"}

    style: Name | None = None
    """A paragraph style. As in Word, applying it clears direct paragraph formatting and direct numbering. English
    names of built-in styles work in a document of any language."""
    tab_stops: Annotated[list[TabStop], Field(max_length=64)] | None = None
    """All the stops that they are to have, in place of their own and those of their style."""
    direction: Literal["left_to_right", "right_to_left"] | None = None
    """In a right-to-left paragraph, such as one in Arabic or Hebrew, `left` means the side where lines start."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (given_fields(self, ParagraphFormat) or self.style or self.direction) and self.tab_stops is None:
            raise ValueError('give a `style` or a format, such as "align": "center"')
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        anchors, revision = self.anchors(document), self.revision(document)
        if self.keep_with_next is not None and not document.can.set_keep_with_next:
            raise OfficeError(
                Code.UNSUPPORTED_OPERATION,
                "An add-in can set keep_with_next only in a style.",
                fix="Use define_style and apply that style, or ask the user to close the document.",
            )
        style = choose_style(document, self.style, "paragraph") if self.style else None
        format = given_fields(self, ParagraphFormat)
        in_markup = self.model_dump(include={"tab_stops", "direction"}, exclude_none=True)
        facts = {
            "format": format | in_markup | ({"style": style.name} if style else {}),
            **tracking_facts(document, revision),
        }
        document.report.change("paragraphs_formatted", **describe_anchors(anchors), **facts)
        for group in _group_by_story(anchors):
            if style or format:
                yield FormatAnchored(anchors=group, style=style, format=ParagraphFormat(**format), revision=revision)
            if in_markup:
                change = partial(self._rewrite, document.file(WordFile), revision)
                yield from plan_rewrite(document, group[0].story, [anchor.index for anchor in group], change)

    def _rewrite(
        self, file: WordFile, revision: Revision | None, scrap: WordFile, index: int, paragraph: Element
    ) -> None:
        if self.tab_stops is not None:
            with track_formatting(scrap, properties := paragraph_properties(paragraph), revision):
                write_tab_stops(paragraph, self.tab_stops, inherited_tab_stops(Stylesheet(file), paragraph))
                if file.package.strict:
                    convert_to_strict(properties)
        if self.direction:
            set_direction(scrap, paragraph, self.direction == "right_to_left", revision)
