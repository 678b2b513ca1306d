"""Adding list definitions to a package."""

import zlib
from collections.abc import Sequence
from typing import Literal

from office_mcp.model.arguments import Arguments
from office_mcp.ooxml.xml import Element, insert_in_order
from office_mcp.word.package.formats import write_paragraph_format
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import VAL, child, make, paragraph_properties, set_property, w

ListNumberFormat = Literal["bullet", "decimal", "lowerLetter", "upperLetter", "lowerRoman"]


class ListLevel(Arguments):
    """The definition of one level of a list."""

    format: ListNumberFormat
    text: str
    """A bullet, or a pattern such as `%1.%2`."""
    indent: float
    hanging: float
    start: int = 1


_ORDER = ("numPicBullet", "abstractNum", "num", "numIdMacAtCleanup")
_BULLETS = "•◦▪"
_COUNTERS: dict[str, tuple[ListNumberFormat, ...]] = {
    "bullet": ("bullet",) * 3,
    "number": ("decimal", "lowerLetter", "lowerRoman"),
    "letter": ("lowerLetter", "lowerRoman", "upperLetter"),
    "roman": ("lowerRoman", "upperLetter", "decimal"),
}


def list_level(kind: str, depth: int, start: int = 1) -> ListLevel:
    """A level, from 0, of a list of one of the kinds that `set_list` offers."""
    if kind == "legal":
        text = ".".join(f"%{level + 1}" for level in range(depth + 1)) if depth else "%1."
        width = 36 + 9 * depth
        return ListLevel(format="decimal", text=text, indent=width, hanging=width, start=start)
    text = {"bullet": _BULLETS[depth % 3], "number": f"%{depth + 1}."}.get(kind, f"(%{depth + 1})")
    format, hanging = _COUNTERS[kind][depth % 3], 18 if kind in ("bullet", "number") else 27
    return ListLevel(format=format, text=text, indent=36 * (depth + 1), hanging=hanging, start=start)


def heading_levels(kind: Literal["decimal", "appendix"]) -> list[ListLevel]:
    """Numbers for headings: 1, 1.1 and 1.1.1, or Appendix A and A.1."""
    levels = []
    for depth in range(9):
        text, width = ".".join(f"%{level + 1}" for level in range(depth + 1)), 28 + 7 * depth
        levels.append(ListLevel(format="decimal", text=text, indent=width, hanging=width))
    if kind == "appendix":
        levels[0] = ListLevel(format="upperLetter", text="Appendix %1", indent=108, hanging=108)
    return levels


def _next_id(elements: Sequence[Element], attribute: str) -> int:
    ids = (each.get(w(attribute), "") for each in elements)
    return max((int(id) for id in ids if id.isdecimal()), default=0) + 1


def add_definition(file: WordFile, definition: Element, overrides: Sequence[Element] = ()) -> str:
    """Add an `abstractNum` as a list of its own, and return the id that paragraphs use."""
    root = file.edit_part("numbering")
    newest = (
        file.newest_list if file.newest_list and all(each.getparent() is root for each in file.newest_list) else None
    )
    definitions, instances = ([each] for each in newest) if newest else (root.findall(w(tag)) for tag in _ORDER[1:3])
    key, id = _next_id(definitions, "abstractNumId"), _next_id(instances, "numId")
    definition.set(w("abstractNumId"), str(key))
    # Word takes definitions with one `nsid` for the same list, and would number a pasted list on from the other.
    if (identity := child(definition, "nsid")) is None:
        definition.insert(0, identity := make("nsid"))
    identity.set(VAL, f"{zlib.crc32(f'{identity.get(VAL)} {key}'.encode()):08X}")
    instance = make("num", make("abstractNumId", val=key), *overrides, numId=id)
    if newest:
        newest[0].addnext(definition)
        newest[1].addnext(instance)
    else:
        insert_in_order(root, definition, _ORDER)
        insert_in_order(root, instance, _ORDER)
    file.newest_list = definition, instance
    return str(id)


def add_list(file: WordFile, levels: Sequence[ListLevel], seed: str = "") -> str:
    """Define a new list and return its id. `seed` tells it from other lists that may be inserted into the same
    document.
    """
    definition = make("abstractNum", make("nsid", val=seed), make("multiLevelType", val="multilevel"))
    for depth, level in enumerate(levels):
        indents = {"left_indent": level.indent, "first_line_indent": -level.hanging}
        write_paragraph_format(properties := make("pPr"), indents, file.package.strict)
        described = make("start", val=level.start), make("numFmt", val=level.format), make("lvlText", val=level.text)
        definition.append(make("lvl", *described, properties, ilvl=depth))
    return add_definition(file, definition)


def add_to_list(paragraph: Element, id: str, depth: int) -> None:
    set_property(paragraph_properties(paragraph), make("numPr", make("ilvl", val=depth), make("numId", val=id)))
