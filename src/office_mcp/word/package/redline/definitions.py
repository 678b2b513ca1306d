"""Making a revised document name its styles and lists as this one does, adding those that this one lacks."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence

from lxml import etree

from office_mcp.ooxml.xml import Element
from office_mcp.word.package.lists import add_definition
from office_mcp.word.package.redline.keys import format_key, properties_key
from office_mcp.word.package.stylesheet import STYLE_ID, Stylesheet, is_default, style_name_of
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import VAL, child, detach, make, val, w

_STYLE_USES = tuple(map(w, ("pStyle", "rStyle", "tblStyle")))
_STYLE_LINKS = tuple(map(w, ("basedOn", "next", "link")))
_STYLE_FORMATS = ("pPr", "rPr", "tblPr", "trPr", "tcPr", "tblStylePr")
_NO_LIST = "0"


class _Lists:
    """A document's list instances and the definitions behind them."""

    def __init__(self, file: WordFile) -> None:
        every = [] if (root := file.part("numbering")) is None else list(root)
        self.instances = {each.get(w("numId"), ""): each for each in every if each.tag == w("num")}
        self.definitions = {each.get(w("abstractNumId")): each for each in every if each.tag == w("abstractNum")}

    def definition_id(self, id: str) -> str | None:
        return val(self.instances.get(id), "abstractNumId")

    def definition(self, id: str) -> Element | None:
        """The element with the levels, which a list that only names a list style has elsewhere."""
        own = self.definitions.get(self.definition_id(id))
        style = val(own, "numStyleLink")
        return next((each for each in self.definitions.values() if style and val(each, "styleLink") == style), own)

    def key(self, id: str, depth: int) -> str | None:
        """Equal for lists that look alike down to this level."""
        if (definition := self.definition(id)) is None:
            return None
        levels = [*definition.findall(w("lvl"))[: depth + 1], *self.instances[id].findall(w("lvlOverride"))]
        return "|".join(properties_key(part for part in each if part.tag != w("pStyle")) for each in levels)


def _listed_texts(file: WordFile) -> Iterator[tuple[str, str, int]]:
    numbering = file.numbering()
    for story in file.stories:
        for paragraph in file.paragraphs(story):
            id, depth = numbering.list_of(paragraph)
            if id is not None:
                yield file.text(paragraph), id, depth


class Translator:
    """Rewrites the references in a revised document. Lists are matched by the paragraphs that they share."""

    def __init__(self, file: WordFile, revised: WordFile) -> None:
        self._file = file
        self._ours, self._theirs = Stylesheet(file), Stylesheet(revised)
        self._our_lists, self._their_lists = _Lists(file), _Lists(revised)
        self._by_name = {style_name_of(each).lower(): id for id, each in self._ours.styles.items()}
        self._styles: dict[str, str] = {}
        self._lists: dict[str, str] = {}
        self._definitions: dict[str | None, str | None] = {}
        self.redefined_styles: list[str] = []
        """Styles in use that both documents have, but define differently."""
        if self._their_lists.instances:
            self._match_lists(revised)
        if (normal := self._theirs.default("paragraph")) is not None and self._ours.default("paragraph") is not None:
            self._style(normal.get(STYLE_ID, ""))
        defaults = (child(each.part("styles"), "docDefaults") for each in (file, revised))
        if len({properties_key(() if each is None else each) for each in defaults}) > 1:
            self.redefined_styles.append("(defaults)")

    def _match_lists(self, revised: WordFile) -> None:
        ours, theirs = list(_listed_texts(self._file)), list(_listed_texts(revised))
        depths = {id: depth for _, id, depth in sorted(theirs, key=lambda each: each[2])}
        by_text = {text: id for text, id, _ in ours}
        votes = Counter((id, by_text[text]) for text, id, _ in theirs if text in by_text)
        in_order = zip(*(dict.fromkeys(id for _, id, _ in each) for each in (theirs, ours)), strict=False)
        same_ids = [(id, id) for id in self._their_lists.instances]
        candidates = [*((id, id) for id in depths if votes[id, id]), *(pair for pair, _ in votes.most_common())]
        taken, taken_definitions = set(), set()
        for their_id, our_id in (*candidates, *same_ids, *in_order):
            definitions = self._their_lists.definition_id(their_id), self._our_lists.definition_id(our_id)
            # Instances of one definition count on from each other, so definitions must correspond too.
            known = self._definitions.get(definitions[0])
            is_consistent = known == definitions[1] if known else definitions[1] not in taken_definitions
            depth = depths.get(their_id, 0)
            if their_id in self._lists or our_id in taken or not is_consistent:
                continue
            if self._their_lists.key(their_id, depth) == self._our_lists.key(our_id, depth) is not None:
                self._lists[their_id], self._definitions[definitions[0]] = our_id, definitions[1]
                taken.add(our_id)
                taken_definitions.add(definitions[1])

    def translate(self, root: Element) -> None:
        for reference in list(root.iter(*_STYLE_USES, *_STYLE_LINKS, w("numId"))):
            id = reference.get(VAL, "")
            if reference.tag == w("numId"):
                reference.set(VAL, self._list(id))
            elif id in self._theirs.styles:
                reference.set(VAL, self._style(id))
            elif id in self._ours.styles:
                # It names nothing there, and must not come to name something here.
                detach(reference)

    def _style(self, id: str) -> str:
        if id in self._styles:
            return self._styles[id]
        style = self._theirs.styles[id]
        if (own := self._by_name.get(style_name_of(style).lower())) is not None:
            self._styles[id] = own
            theirs, ours = (val(each, "pPr/numPr/numId") or _NO_LIST for each in (style, self._ours.styles[own]))
            has_other_list = self._lists.get(theirs, _NO_LIST) != (
                ours if ours in self._our_lists.instances else _NO_LIST
            )
            if has_other_list or _style_key(style) != _style_key(self._ours.styles[own]):
                self.redefined_styles.append(style_name_of(style))
            if (base := val(style, "basedOn")) in self._theirs.styles:
                self._style(base or "")
            return own
        added = copy.deepcopy(style)
        self._styles[id] = own = self._ours.free_id(id)
        added.set(STYLE_ID, own)
        if is_default(added):
            del added.attrib[w("default")]
        self._ours.styles[own] = added
        self.translate(added)
        self._file.edit_part("styles").append(added)
        return own

    def _list(self, id: str) -> str:
        if id in self._lists:
            return self._lists[id]
        if (definition := self._their_lists.definition(id)) is None:
            return _NO_LIST if id in self._our_lists.instances else id
        overrides = [copy.deepcopy(each) for each in self._their_lists.instances[id].findall(w("lvlOverride"))]
        shared = self._definitions.get(self._their_lists.definition_id(id))
        self._lists[id] = self._add_instance(shared, overrides) if shared else self._add_list(id, definition, overrides)
        return self._lists[id]

    def _add_list(self, id: str, definition: Element, overrides: Sequence[Element]) -> str:
        added = copy.deepcopy(definition)
        etree.strip_elements(added, w("pStyle"), w("styleLink"), w("lvlPicBulletId"))
        etree.strip_attributes(added, "{http://schemas.microsoft.com/office/word/2012/wordml}*")
        own = add_definition(self._file, added, overrides)
        self._definitions[self._their_lists.definition_id(id)] = added.get(w("abstractNumId"))
        return own

    def _add_instance(self, definition: str, overrides: Sequence[Element]) -> str:
        instances = self._file.edit_part("numbering").findall(w("num"))
        id = max(int(text) for each in instances if (text := each.get(w("numId"), "")).isdecimal()) + 1
        instances[-1].addnext(make("num", make("abstractNumId", val=definition), *overrides, numId=id))
        self._file.newest_list = None
        return str(id)


def _style_key(style: Element) -> str:
    """Its list is left out, since ids differ between files."""
    parts = [copy.deepcopy(each) for each in style.iterchildren(*map(w, _STYLE_FORMATS))]
    for each in parts:
        etree.strip_elements(each, w("numId"))
    return "".join(properties_key([each]) if each.tag == w("tblStylePr") else format_key(each) for each in parts)
