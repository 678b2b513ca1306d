"""Finding a document's sections, and which headers and footers they show."""

from office_mcp.ooxml.xml import Element
from office_mcp.word.package.stories import own_header_footer
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, is_on

SECTION_ORDER = """headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders lnNumType
pgNumType cols formProt vAlign noEndnote titlePg textDirection bidi rtlGutter docGrid printerSettings sectPrChange"""


def edit_section(file: WordFile, number: int) -> Element:
    """A section's properties, for changing. After changing its headers or footers, call `forget_stories`."""
    file.edit_properties("body")
    sections = file.sections()
    if sections[-1].getparent() is None:
        file.body.append(sections[-1])
        file.forget_stories()
    file.section_setups.pop(sections[number - 1], None)
    return sections[number - 1]


def shares_header_footer(file: WordFile, story: str) -> bool:
    """Whether another section shows the same header or footer, or like this one has none."""
    (kind, number, pages), sections = story.split(":"), file.sections()
    owned = [own_header_footer(file.package, each, kind, pages) for each in sections[int(number) - 1 :][:2]]
    if owned[1:] == [None] or (owned[0] is None and number != "1"):
        return True
    every = (own_header_footer(file.package, each, kind, pages) for each in sections)
    return owned[0] is not None and file.repeats_header_parts and list(every).count(owned[0]) > 1


def is_story_shown(file: WordFile, name: str) -> bool:
    """False for a first-page or even-page header or footer that no section has turned on."""
    kind, _, pages = [*name.split(":"), "", ""][:3]
    if pages == "even":
        return is_on(child(file.part("settings"), "evenAndOddHeaders"))
    if pages != "first":
        return True
    asking = (n for n, section in enumerate(file.sections(), 1) if is_on(child(section, "titlePg")))
    return any((each := file.story(f"{kind}:{n}:first")) and each.root is file.stories[name].root for n in asking)
