"""Formatting text and paragraphs, and lists."""

import contextlib
from collections.abc import Sequence

from office_mcp.com.applications import temporary_setting
from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.errors import Code, OfficeError
from office_mcp.word.com.block_edits import apply_list, list_start, paragraph_at
from office_mcp.word.com.live_story import LiveStory
from office_mcp.word.com.positions import LiveParagraph
from office_mcp.word.com.stories import edit_story
from office_mcp.word.com.styles import set_font, set_paragraph_format, style_of
from office_mcp.word.package.lists import ListLevel
from office_mcp.word.primitives.formatting import ArrangeList, FormatAnchored, FormatRuns
from office_mcp.word.primitives.in_place import InPlacePrimitive

_WD_COLOR_INDEXES = {
    "none": 0,
    "black": 1,
    "blue": 2,
    "cyan": 3,
    "green": 4,
    "magenta": 5,
    "red": 6,
    "yellow": 7,
    "dark_blue": 9,
    "dark_cyan": 10,
    "dark_green": 11,
    "dark_magenta": 12,
    "dark_red": 13,
    "dark_yellow": 14,
    "dark_gray": 15,
    "light_gray": 16,
}
_WD_LIST_NUMBER_STYLES = {
    "decimal": 0,
    "lowerRoman": 2,
    "upperLetter": 3,
    "lowerLetter": 4,
    "bullet": 23,
}


def _paragraphs(story: LiveStory, edit: InPlacePrimitive) -> list[LiveParagraph]:
    """The paragraph of each place, all found before any is changed."""
    if story.revised:
        story.excerpts(edit.indexes)
    found = {
        index: LiveParagraph.at(story, place) for index, place in {each.index: each for each in edit.places}.items()
    }
    return [found[place.index] for place in edit.places]


def _without_automatic_update(paragraph: ComObject) -> contextlib.AbstractContextManager[object]:
    """Keep a style that updates automatically from taking on the format, and passing it to its other paragraphs."""
    return temporary_setting(paragraph.child("Style"), "AutomaticallyUpdate", False)


@on_com(FormatRuns)
def _format_runs(document: ComObject, edit: FormatRuns) -> None:
    with edit_story(document, edit.story, edit.revision) as story:
        style, spans = (
            edit.style and style_of(document, edit.style.name),
            zip(edit.spans, _paragraphs(story, edit), strict=True),
        )
        for piece in [piece for span, paragraph in spans for piece in paragraph.pieces(span.start, span.end)]:
            range = story.range(*piece)
            if edit.reset:
                range.child("Font").get("Reset")
            if style:
                range.put("Style", style)
            with _without_automatic_update(paragraph_at(story, piece[0])):
                set_font(range.child("Font"), edit.font, edit.theme_color)
            if edit.highlight:
                range.put("HighlightColorIndex", _WD_COLOR_INDEXES[edit.highlight])


@on_com(FormatAnchored)
def _format_paragraphs(document: ComObject, edit: FormatAnchored) -> None:
    with edit_story(document, edit.story, edit.revision) as story:
        style = edit.style and style_of(document, edit.style.name)
        for each in _paragraphs(story, edit):
            paragraph = paragraph_at(story, each.place.mark)
            if style:
                paragraph.put("Style", style)
            with _without_automatic_update(paragraph):
                set_paragraph_format(paragraph, edit.format)


def new_template(document: ComObject, levels: Sequence[ListLevel]) -> ComObject:
    """Add a list template to the document. Changing one of the gallery's would change the user's Word."""
    template = document.child("ListTemplates").child("Add", True)
    theirs = template.child("ListLevels")
    for number, level in enumerate(levels, 1):
        target = theirs.child("Item", number)
        # A bullet's format may be only one character, so that comes first.
        target.put("NumberFormat", level.text)
        target.put("NumberStyle", _WD_LIST_NUMBER_STYLES[level.format])
        target.put("NumberPosition", level.indent - level.hanging)
        target.put("TextPosition", level.indent)
        if level.start != 1:
            target.put("StartAt", level.start)
    return template


@on_com(ArrangeList)
def _arrange_list(document: ComObject, edit: ArrangeList) -> None:
    with edit_story(document, edit.story, edit.revision) as story:
        formats = [each.range().child("ListFormat") for each in _paragraphs(story, edit)]
        if edit.depths is None:
            for format in formats:
                format.get("RemoveNumbers")
            return
        model = edit.joins and LiveParagraph.at(story, edit.joins).range().child("ListFormat")
        template = model.child("ListTemplate") if model else edit.levels and new_template(document, edit.levels)
        for format, depth in zip(formats, edit.depths, strict=True):
            if template:
                apply_list(format, template, bool(model) or format is not formats[0], depth + 1)
            else:
                format.put("ListLevelNumber", depth + 1)
        if model and list_start(model) != list_start(formats[-1]):
            fix = "Name a paragraph of the nearest such list above, or ask the user to close the document."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, "Word would only go on with another list.", fix=fix)
