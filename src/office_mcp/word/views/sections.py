"""The view of sections."""

from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P
from office_mcp.word.primitives.section_details import DetailsOfSection
from office_mcp.word.primitives.sections import Sections


class SectionsView(View, Paging):
    """Each section's paragraphs, its page set-up, and the text of its headers and footers by story."""

    view = "sections"

    def render(self, document: Document) -> Json:
        file, listed, first = document.file(WordFile), [], 1
        indexes = {each: index for index, each in enumerate(file.paragraphs(), 1)}
        setups = document.read(Sections()).sections
        for number, (section, setup) in enumerate(zip(file.sections(), setups, strict=False), 1):
            last = indexes.get(next(section.iterancestors(P), section), len(indexes))
            names = [
                f"{kind}:{number}:{pages}" for kind in ("header", "footer") for pages in ("default", "first", "even")
            ]
            stories = {name: shorten("\n".join(file.texts(name))) for name in names if file.story(name)}
            facts = setup.model_dump() | read_file(file, DetailsOfSection(section=number)).details.model_dump()
            listed.append({"section": number, "paragraph": first, "through": last, **facts, "stories": stories})
            first = last + 1
        return self.paged("sections", listed)
