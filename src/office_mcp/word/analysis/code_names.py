"""The names in a document that macros can use."""

from office_mcp.model.code_mentions import CodeNames, NamedThing, declare_code_names
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import W

_STORIES = ("header", "footer", "footnotes", "endnotes")
# A form field is reached by the name of its bookmark.
_NAMES = {
    f"{{{W}}}bookmarkStart": ("bookmark", f"{{{W}}}name"),
    f"{{{W}}}tag": ("content_control", f"{{{W}}}val"),
    f"{{{W}}}alias": ("content_control", f"{{{W}}}val"),
    "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}docPr": ("shape", "name"),
}


def _named_things(file: WordFile) -> set[NamedThing]:
    package = file.package
    links = package.relationships(package.main_part)
    things = set()
    for part in (
        package.main_part,
        *(link.target for link in links if link.kind in _STORIES and link.target in package),
    ):
        for element in package.xml(part).iter(*_NAMES):
            kind, attribute = _NAMES[str(element.tag)]
            things.add(NamedThing(kind, element.get(attribute, "")))
    if custom := package.related("", "custom-properties"):
        things |= {
            NamedThing("property", each.get("name", "")) for each in package.xml(custom).iterchildren("{*}property")
        }
    return {thing for thing in things if thing.name}


declare_code_names("word", CodeNames(_named_things, ("set_bookmarks", "unwrap_controls", "remove_paragraphs")))
