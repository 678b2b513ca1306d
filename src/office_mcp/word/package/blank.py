"""The document that `office_create` makes without a template."""

from functools import cache

from office_mcp.ooxml import xml
from office_mcp.ooxml.formats import FORMATS
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.properties import add_core_properties
from office_mcp.word.package.builtin_styles import BUILTIN_STYLES, style_key
from office_mcp.word.package.wordml import child, make, w

_NAMESPACES = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{xml.RELATIONSHIPS}"'
_PART_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_MAIN = "word/document.xml"

# A4 with margins of one inch.
_BODY = (
    '<w:body><w:p/><w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" '
    'w:left="1440" w:header="720" w:footer="720" w:gutter="0"/><w:cols w:space="720"/></w:sectPr></w:body>'
)
_DEFAULTS = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>'
    '<w:sz w:val="22"/><w:szCs w:val="22"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr>'
    '<w:spacing w:after="160" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>'
)
# Without mode 15, Word opens the document in Compatibility Mode.
_SETTINGS = (
    '<w:defaultTabStop w:val="720"/><w:characterSpacingControl w:val="doNotCompress"/><w:compat>'
    '<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>'
    "</w:compat>"
)


@cache
def _styles() -> str:
    def id_of(name: str | None) -> str | None:
        return BUILTIN_STYLES[style_key(name)].id if name else None

    held = (style for style in BUILTIN_STYLES.values() if not style.on_demand)
    return "".join(style.xml(style.id, id_of(style.based_on), id_of(style.next)) for style in held)


def blank_package() -> Package:
    package = Package.empty()
    package.put(_MAIN, xml.parse(f"<w:document {_NAMESPACES}>{_BODY}</w:document>"), FORMATS[".docx"][1])
    package.relate("", _MAIN, "officeDocument")
    for kind, content in {"styles": _DEFAULTS + _styles(), "settings": _SETTINGS}.items():
        part = f"word/{kind}.xml"
        package.put(part, xml.parse(f"<w:{kind} {_NAMESPACES}>{content}</w:{kind}>"), _PART_TYPE.format(kind))
        package.relate(_MAIN, part, kind)
    add_core_properties(package)
    return package


def new_document() -> Package:
    """The blank package, with the settings that a finished page needs.

    Fragments are built on `blank_package`, and stored plans hold their digests, so that has to stay as it is.
    """
    package = blank_package()
    styles = package.edit("word/styles.xml")
    for spacing in styles.iter(w("spacing")):
        spacing.set(w("before"), spacing.get(w("before"), "0"))
    defaults = child(styles, "docDefaults/pPrDefault/pPr")
    assert defaults is not None
    # Word takes the larger of the spaces between two paragraphs, so this shows below a table and hardly elsewhere.
    defaults[0].set(w("before"), "160")
    defaults.insert(0, make("widowControl"))
    for chapter in styles.iterfind(f"{w('style')}[@{w('styleId')}='TOC1']"):
        next(chapter.iter(w("spacing"))).set(w("before"), "140")
        chapter.append(make("rPr", make("b"), make("bCs")))
    return package
