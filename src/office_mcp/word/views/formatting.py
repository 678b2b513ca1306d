"""The views of styles and of paragraphs' formatting."""

from collections import Counter
from typing import Literal

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.word.package.fonts import split_by_font
from office_mcp.word.package.formats import PLAIN_FONT, PLAIN_PARAGRAPH
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import BODY, StoryName
from office_mcp.word.package.stylesheet import STYLE_ID, Stylesheet, kind_of
from office_mcp.word.package.tab_stops import tab_stops
from office_mcp.word.package.text_map import TextMap
from office_mcp.word.package.visibility import Visibility
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import VAL, child, is_on, w
from office_mcp.word.primitives.anchors import require_story
from office_mcp.word.primitives.styles import describe_style

_MOST_RUNS = 60


def _without_defaults(format: Json) -> Json:
    plain = PLAIN_FONT | PLAIN_PARAGRAPH | {"font_size": None}
    return {name: value for name, value in format.items() if value not in (None, plain.get(name))}


class StylesView(View, Paging):
    """The document's styles, most used first, each with the format that it gives, inherited or not."""

    view = "styles"
    example = {"kind": "paragraph"}

    kind: Literal["paragraph", "character", "table", "numbering"] | None = None
    """Only styles of this kind."""

    def render(self, document: Document) -> Json:
        file = document.file(WordFile)
        stylesheet, uses = Stylesheet(file), Counter[str | None]()
        for story in file.stories.values():
            styles = map(stylesheet.of_paragraph, story.paragraphs())
            uses.update(style.get(STYLE_ID) for style in styles if style is not None)
            uses.update(each.get(VAL) for each in story.iter(w("rStyle"), w("tblStyle")))
        listed = []
        for id, style in sorted(stylesheet.styles.items(), key=lambda item: -uses[item[0]]):
            if self.kind in (None, kind_of(style)):
                found = describe_style(stylesheet, style)
                facts = {"name": found.name, "kind": found.kind, "uses": uses[id], "built_in": found.built_in}
                listed.append(facts | _without_defaults({"based_on": found.based_on, **found.format}))
        return self.paged("styles", listed)


class FormattingView(View, Paging):
    """Each paragraph's format and that of its stretches of text, with styles taken into account. Plain is left out."""

    view = "formatting"
    example = {"offset": 3, "limit": 1}

    story: StoryName = BODY
    """Such as `body` or `header:1:default`."""

    def render(self, document: Document) -> Json:
        file = document.file(WordFile)
        require_story(file, self.story)
        stylesheet, paragraphs = Stylesheet(file), file.paragraphs(self.story)
        visibility = Visibility(file.part("styles"))

        def describe(index: int) -> Json:
            paragraph, runs = paragraphs[index - 1], list[tuple[Json, str]]()
            for piece in (piece for piece in TextMap(paragraph).pieces if piece.shown):
                for shown, text in split_by_font(stylesheet, paragraph, piece.run, piece.text):
                    font = _without_defaults(shown) | ({"hidden": True} if visibility.hides(piece.run) else {})
                    runs.append((font, (runs.pop()[1] if runs and runs[-1][0] == font else "") + text))
            runs = runs or [
                (_without_defaults(stylesheet.font(paragraph, child(paragraph, "pPr")) | {"east_asian_font": None}), "")
            ]
            style = stylesheet.of_paragraph(paragraph)
            facts = {"index": index, "style": None if style is None else stylesheet.name_of(style.get(STYLE_ID))}
            facts |= _without_defaults(stylesheet.paragraph_format(paragraph))
            stops = [each.model_dump() for each in tab_stops(stylesheet, paragraph)]
            direction = "right_to_left" if is_on(child(paragraph, "pPr/bidi")) else None
            facts |= _without_defaults({"tab_stops": stops or None, "direction": direction})
            more = {"more_runs": len(runs) - _MOST_RUNS} if len(runs) > _MOST_RUNS else {}
            return facts | {"runs": [{"text": shorten(text, 80), **font} for font, text in runs[:_MOST_RUNS]], **more}

        shown, page = self.page(map(describe, range(self.offset + 1, len(paragraphs) + 1)), len(paragraphs))
        return {"paragraphs": shown, "page": page}
