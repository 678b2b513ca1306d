"""Setting and removing a watermark."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from pydantic import Field

from office_mcp.model.arguments import Text
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.control_locks import is_editable
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.nesting import is_value_control
from office_mcp.word.package.revisions import Revision, delete_runs, wrap_insertion
from office_mcp.word.package.watermarks import watermark_run, watermark_runs, watermark_texts
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import w
from office_mcp.word.primitives.colours import resolve_colour
from office_mcp.word.primitives.sections import Sections
from office_mcp.word.primitives.tables import InsertBlocks
from office_mcp.word.primitives.tracking import TrackingOptions
from office_mcp.word.recipes.header_fit import shown_stories
from office_mcp.word.recipes.rewriting import plan_rewrite
from office_mcp.word.recipes.text import tracking_facts


def _takes_shapes(paragraph: Element) -> bool:
    return is_editable(paragraph) and not any(map(is_value_control, paragraph.iterancestors(w("sdt"))))


def _replace(
    holder: int, new: list[Element], revision: Revision | None, file: WordFile, index: int, paragraph: Element
) -> None:
    delete_runs(file, watermark_runs(paragraph), revision)
    if index == holder:
        paragraph.extend(wrap_insertion(file, new, revision))


class SetWatermark(Recipe, TrackingOptions):
    """Put pale text such as DRAFT behind every page, in place of any watermark that is there."""

    op = "set_watermark"
    example = {"text": "DRAFT"}

    text: Annotated[Text, Field(max_length=100, pattern=r"^[^\n\r\t]*$")]
    """One line. Empty removes the watermark."""
    color: Colour = "#C0C0C0"
    """#RRGGBB or a name. It is drawn half transparent."""
    diagonal: bool = True
    """False sets it level."""

    def lower(self, document: Document) -> Iterator[Operation]:
        file, revision, text = document.file(WordFile), self.revision(document), self.text.strip()
        sections, colour = document.read(Sections()).sections, resolve_colour(document, self.color, False)[0] or ""
        headers = [name for name in file.stories if name.startswith("header")]
        was = [each for name in headers for paragraph in file.paragraphs(name) for each in watermark_texts(paragraph)]
        document.report.change("watermark_set", text=text, was=sorted(set(was)), **tracking_facts(document, revision))
        shown = [name for n, setup in enumerate(sections, 1) for name in shown_stories(setup, n, ["header"])]
        room, done = min(each.text_width for each in sections), set[str]()
        for number, name in enumerate([*(shown if text else ()), *headers], 1):
            new = [watermark_run(text, colour, self.diagonal, room, number)] if text else []
            if (story := document.file(WordFile).story(name)) is None:
                (fragment := Fragment()).blocks.append(fragment.paragraph(*new, style="header"))
                yield InsertBlocks(story=name, index=1, place="over", package=fragment.package(), revision=revision)
            elif story.part not in done:
                paragraphs = dict(enumerate(document.file(WordFile).paragraphs(name), 1))
                holder = next((index for index, each in paragraphs.items() if each.getparent() is story.root), None)
                holder = holder or next((index for index, each in paragraphs.items() if _takes_shapes(each)), 1)
                indexes = {holder, *(index for index, each in paragraphs.items() if watermark_runs(each))}
                yield from plan_rewrite(document, name, indexes, partial(_replace, holder, new, revision))
            story = document.file(WordFile).story(name)
            done.add(story.part if story else "")
