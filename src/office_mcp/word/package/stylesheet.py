"""A document's styles: finding one by name, adding a built-in one, and the format that they give to text."""

import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import DRAWING, Element
from office_mcp.word.package.builtin_styles import BUILTIN_STYLES, display_name, style_key
from office_mcp.word.package.formats import (
    PLAIN_FONT,
    PLAIN_PARAGRAPH,
    convert_to_strict,
    read_font,
    read_paragraph_format,
)
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import W, child, is_set, val, w

STYLE_ID = w("styleId")
_STYLE_CHILDREN = """name aliases basedOn next link autoRedefine hidden uiPriority semiHidden unhideWhenUsed qFormat
locked personal personalCompose personalReply rsid pPr rPr tblPr trPr tcPr tblStylePr"""
STYLE_ORDER = _STYLE_CHILDREN.split()
_THEME_SLOTS = {"EastAsia": ("ea", "eastAsia"), "Bidi": ("cs", "bidi")}
_SCRIPTS = {"ja": "Jpan", "ko": "Hang", "zh": "Hans", **dict.fromkeys(("zh-TW", "zh-HK", "zh-MO"), "Hant")}
_SCRIPTS |= {**dict.fromkeys(("ar", "fa", "ur"), "Arab"), "he": "Hebr", "th": "Thai", "hi": "Deva", "ta": "Taml"}


def kind_of(style: Element) -> str:
    return style.get(w("type"), "paragraph")


def is_default(style: Element) -> bool:
    return is_set(style, "default")


def is_built_in(style: Element | None) -> bool:
    return style is not None and not is_set(style, "customStyle")


def style_name_of(style: Element) -> str:
    return display_name(val(style, "name") or style.get(STYLE_ID, ""))


class Stylesheet:
    """A document's styles, for looking one up and for working out the format that text inherits."""

    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._root = file.part("styles")
        styles = () if self._root is None else self._root.iterchildren(w("style"))
        self.styles = {style.get(STYLE_ID, ""): style for style in styles}
        self._fonts: dict[tuple[str | None, str | None], Json] = {}

    def find(self, name: str) -> Element | None:
        """The style with this exact name, or else with this name or id in any spelling."""
        key, styles = style_key(name), self.styles.values()
        candidates = itertools.chain(
            (style for style in styles if style_name_of(style) == name),
            (style for style in styles if style_key(style_name_of(style)) == key),
            (style for style in styles if key not in BUILTIN_STYLES and style_key(style.get(STYLE_ID, "")) == key),
        )
        return next(candidates, None)

    def default(self, kind: str) -> Element | None:
        return next((style for style in self.styles.values() if is_default(style) and kind_of(style) == kind), None)

    @cached_property
    def _normal(self) -> Element | None:
        return self.default("paragraph")

    def of_paragraph(self, paragraph: Element) -> Element | None:
        return self.styles.get(val(paragraph, "pPr/pStyle") or "", self._normal)

    def name_of(self, id: str | None) -> str | None:
        return style_name_of(self.styles[id]) if id in self.styles else None

    def lineage(self, style: Element | None) -> Iterator[Element]:
        """The style and those that it is based on, starting with the most distant."""
        found: list[Element] = []
        while style is not None and style not in found:
            found.append(style)
            style = self.styles.get(val(style, "basedOn") or "")
        return reversed(found)

    def theme_font(self, reference: str) -> str | None:
        """The font for a reference such as `minorEastAsia`. Most themes choose it by the document's language."""
        theme = self._file.part("theme")
        if theme is None or (fonts := theme.find(f".//{{{DRAWING}}}{reference[:5]}Font")) is None:
            return None
        tag, language_kind = _THEME_SLOTS.get(reference[5:], ("latin", "val"))
        languages = child(self._file.part("settings"), "themeFontLang")
        language = "" if languages is None else languages.get(w(language_kind), "")
        script = _SCRIPTS.get(language) or _SCRIPTS.get(language.partition("-")[0])
        found = [fonts.find(f"{{{DRAWING}}}{tag}"), fonts.find(f"{{{DRAWING}}}font[@script='{script}']")]
        return next((name for each in found if each is not None and (name := each.get("typeface"))), None)

    def _with_theme(self, font: Json) -> Json:
        references = {name: font.get(name) or "" for name in ("font", "east_asian_font")}
        return font | {name: self.theme_font(each[1:]) for name, each in references.items() if each.startswith("+m")}

    def run_properties(self, paragraph: Element, run: Element) -> list[Element]:
        """Every `w:rPr` that applies to a run, from the document's defaults to its own."""
        styles = self.of_paragraph(paragraph), self.styles.get(val(run, "rPr/rStyle") or "")
        holders = [child(self._root, "docDefaults/rPrDefault"), *itertools.chain(*map(self.lineage, styles)), run]
        return [properties for each in holders if (properties := child(each, "rPr")) is not None]

    def font_of_styles(self, *styles: Element | None) -> Json:
        font = PLAIN_FONT | read_font(child(self._root, "docDefaults/rPrDefault/rPr"))
        for each in itertools.chain(*map(self.lineage, styles)):
            font |= read_font(child(each, "rPr"))
        return self._with_theme(font)

    def inherited_font(self, paragraph: Element, run: Element | None) -> Json:
        """What a run would look like without its direct formatting. A table's style is not counted."""
        key = val(paragraph, "pPr/pStyle"), val(run, "rPr/rStyle")
        if key not in self._fonts:
            self._fonts[key] = self.font_of_styles(self.of_paragraph(paragraph), self.styles.get(key[1] or ""))
        return self._fonts[key]

    def font(self, paragraph: Element, run: Element | None) -> Json:
        return self._with_theme(self.inherited_font(paragraph, run) | read_font(child(run, "rPr")))

    def format_of_style(self, style: Element | None) -> Json:
        found = PLAIN_PARAGRAPH | read_paragraph_format(child(self._root, "docDefaults/pPrDefault/pPr"))
        for each in self.lineage(style):
            found |= read_paragraph_format(child(each, "pPr"))
        return found

    def paragraph_format(self, paragraph: Element) -> Json:
        """A paragraph's format with its styles applied, but without the indents of its list."""
        return self.format_of_style(self.of_paragraph(paragraph)) | read_paragraph_format(child(paragraph, "pPr"))

    def free_id(self, name: str) -> str:
        stem, taken = re.sub(r"[^A-Za-z0-9]", "", name) or "Style", {id.lower() for id in self.styles}
        return next(id for n in itertools.count() if (id := f"{stem}{n or ''}").lower() not in taken)


def ensure_style(file: WordFile, name: str) -> Element:
    """The document's style of this name. A built-in one that it lacks is added; any other raises ITEM_NOT_FOUND."""
    stylesheet = Stylesheet(file)
    if (style := stylesheet.find(name)) is not None:
        return style
    if (builtin := BUILTIN_STYLES.get(style_key(name))) is None:
        raise OfficeError(Code.ITEM_NOT_FOUND, "The document has no such style.", quote=name)
    if builtin.based_on is None and (style := stylesheet.default(builtin.kind)) is not None:
        return style
    base, following = (other and ensure_style(file, other).get(STYLE_ID) for other in (builtin.based_on, builtin.next))
    definition = builtin.xml(Stylesheet(file).free_id(builtin.id), base, following)
    file.edit_part("styles").append(style := xml.parse(f'<w:styles xmlns:w="{W}">{definition}</w:styles>')[0])
    if file.package.strict:
        convert_to_strict(style)
    return style


def style_reference(file: WordFile, name: str) -> str | None:
    """The id by which content refers to a style. None for a default style, which needs no reference."""
    style = ensure_style(file, name)
    return None if is_default(style) else style.get(STYLE_ID)


class StyleChoice(Arguments):
    """A style that a caller named, resolved so that every back end can apply it."""

    name: str
    kind: str
    portable: str | None = None
    """Office.js's name for a built-in style in any language."""
    defined: bool = True
    """Whether the document or we have its definition."""
    maybe_translated: bool = False
    """An open document gives a built-in style's name in Word's language, while its file has the English one."""
