"""Keeping a header's centred and right-aligned parts in place where a section's text is wider or narrower."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.formats import convert_to_strict
from office_mcp.word.package.revisions import Revision, track_formatting
from office_mcp.word.package.stories import own_header_footer
from office_mcp.word.package.stylesheet import Stylesheet
from office_mcp.word.package.tab_stops import inherited_tab_stops, tab_stops, write_tab_stops
from office_mcp.word.package.text_map import TextMap
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import cell_of, paragraph_properties, w
from office_mcp.word.primitives.reading import ParagraphTexts
from office_mcp.word.primitives.sections import LinkHeader, PageSetup, Sections
from office_mcp.word.recipes.rewriting import plan_rewrite

# Word's own Header style has its right stop up to a quarter of an inch from the margin of other paper sizes.
_NEAR = 20


def shown_stories(setup: PageSetup, number: int, kinds: Sequence[str] = ("header", "footer")) -> list[str]:
    """The names of the headers and footers that a section's pages have."""
    pages = {"default": True, "first": setup.different_first_page, "even": setup.different_even_pages}
    return [f"{kind}:{number}:{name}" for kind in kinds for name, is_shown in pages.items() if is_shown]


def _tabs_in(paragraph: Element) -> list[Element]:
    return [piece.node for piece in TextMap(paragraph).pieces if piece.node.tag == w("tab")]


def _paragraphs_made_for(file: WordFile, story: str, old: float, new: float) -> list[int]:
    """Those with a tab, whose last stop is at the right margin of the old width and not of the new."""
    stylesheet, found = Stylesheet(file), []
    for index, paragraph in enumerate(file.paragraphs(story), 1):
        stops = tab_stops(stylesheet, paragraph) if _tabs_in(paragraph) and cell_of(paragraph) is None else []
        if (
            stops
            and stops[-1].align == "right"
            and abs(stops[-1].position - old) < _NEAR
            and abs(stops[-1].position - new) > 1
        ):
            found.append(index)
    return found


def _move_stops(
    file: WordFile, story: str, width: float, revision: Revision | None, scrap: WordFile, index: int, paragraph: Element
) -> None:
    stylesheet, original = Stylesheet(file), file.paragraph(story, index)
    stops = tab_stops(stylesheet, original)
    scale = width / stops[-1].position
    moved = [
        each if each.align == "left" else each.model_copy(update={"position": each.position * scale}) for each in stops
    ]
    with track_formatting(scrap, paragraph_properties(paragraph), revision):
        write_tab_stops(paragraph, moved, inherited_tab_stops(stylesheet, original))
    if file.package.strict:
        convert_to_strict(paragraph)


def _tie_to_margins(file: WordFile, story: str, scrap: WordFile, index: int, paragraph: Element) -> None:
    """Turn tabs into Word's alignment tabs, which fit any section. LibreOffice 7.4 does not know them."""
    for tab, stop in zip(_tabs_in(paragraph), tab_stops(Stylesheet(file), file.paragraph(story, index)), strict=False):
        if stop.align in ("center", "right"):
            tab.tag = w("ptab")
            tab.attrib.update({w("relativeTo"): "margin", w("alignment"): stop.align, w("leader"): stop.leader})


def _iter_parted(file: WordFile, story: str, sections: Sequence[PageSetup]) -> Iterator[str]:
    """The stories that must get a copy of their own before this one changes, the later one first."""
    kind, number, pages = story.split(":")
    width, elements = sections[int(number) - 1].text_width, file.sections()
    for later in range(int(number), len(sections)):
        if own_header_footer(file.package, elements[later], kind, pages):
            break
        if sections[later].text_width != width:
            yield f"{kind}:{later + 1}:{pages}"
            break
    if not own_header_footer(file.package, elements[int(number) - 1], kind, pages):
        yield story


def plan_header_fit(
    document: Document, made_for: Mapping[int, float], revision: Revision | None = None
) -> Iterator[Operation]:
    """`made_for` has, by section, the width of text that its headers and footers fit now."""
    sections = document.read(Sections()).sections
    for number, old in made_for.items():
        new = sections[number - 1].text_width
        for story in shown_stories(sections[number - 1], number) if new != old else ():
            if not any("\t" in text for text in document.read(ParagraphTexts(story=story)).texts):
                continue
            if not (indexes := _paragraphs_made_for(document.file(WordFile), story, old, new)):
                continue
            document.report.effect("header_fitted", story=story)
            parted = list(_iter_parted(document.file(WordFile), story, sections))
            if parted and not document.can.unlink_headers:
                yield from plan_rewrite(
                    document, story, indexes, partial(_tie_to_margins, document.file(WordFile), story)
                )
                continue
            yield from (LinkHeader(story=each, linked=False) for each in parted)
            yield from plan_rewrite(
                document, story, indexes, partial(_move_stops, document.file(WordFile), story, new, revision)
            )
