"""Reads a composed diagram back from its slide. The names of its shapes say what each one holds.

`Process | 2 | title, text` is the second step's shape, with a paragraph for each of those fields, and
`Two by two | x_axis` holds an argument of the whole diagram.
Names survive every route into an open deck, and tags do not.
"""

from collections.abc import Sequence
from typing import NamedTuple

from office_mcp.model.arguments import Json
from office_mcp.powerpoint.package.markdown_text import paragraph_markdown
from office_mcp.powerpoint.package.markup import A
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart


class DiagramKind(NamedTuple):
    """The operation that draws a diagram, and the argument that lists its items."""

    op: str
    items: str


DIAGRAMS = {
    "Key figures": DiagramKind("add_key_figures", "figures"),
    "Comparison": DiagramKind("add_comparison", "options"),
    "Process": DiagramKind("add_process", "steps"),
    "Timeline": DiagramKind("add_timeline", "events"),
    "Two by two": DiagramKind("add_two_by_two", "quadrants"),
    "Org chart": DiagramKind("add_org_chart", "people"),
    "Agenda": DiagramKind("add_agenda", "items"),
}
GANTT = "Gantt"
"""The label of a chart that is drawn from a plan, and so has no items to read back."""
WHOLE_SLIDE = "Slide"
"""The label of the takeaway and the source, which any composed slide may have."""
HIGHLIGHT = "highlight"
_SEPARATOR = " | "
_FIELDS = ("title", "text", "value", "label", "note", "points", "date", "name", "role", "detail")
_ARGUMENTS = ("x_axis", "y_axis", "takeaway", "source")


def shape_name(label: str, *parts: object) -> str:
    return _SEPARATOR.join(map(str, (label, *parts)))


def is_composed(shape: Shape) -> bool:
    label, separator, _ = shape.name.partition(_SEPARATOR)
    return bool(separator) and (label in DIAGRAMS or label in (GANTT, WHOLE_SLIDE))


def markdown_lines(shape: Shape) -> list[str]:
    slide = shape.slide_part
    links = {link.id: link.target for link in slide.package.relationships(slide.part) if link.external}
    return [paragraph_markdown(paragraph, links) for paragraph in shape.element.iter(f"{A}p")]


def _fields_in(shape: Shape, names: Sequence[str]) -> Json:
    """The last field takes the paragraphs that are left, which a person may have added."""
    lines = markdown_lines(shape)
    rest = lines[len(names) - 1 :]
    values = dict(zip(names, lines, strict=False)) | {names[-1]: rest if names[-1] == "points" else "\n".join(rest)}
    return {name: value for name, value in values.items() if name in (*_FIELDS, *_ARGUMENTS) and value}


def _add_managers(slide: SlidePart, people: dict[str, Json]) -> None:
    """By the connectors, so that one which a person has glued elsewhere counts."""
    for line in slide.walk():
        ends = [each.get("id", "") for each in line.element.iter(f"{A}stCxn", f"{A}endCxn")]
        if line.kind == "connector" and len(ends) == 2 and set(ends) <= people.keys():
            people[ends[1]]["reports_to"] = people[ends[0]].get("name")


def read_diagram(slide: SlidePart) -> Json:
    """Returns the operation that would draw the slide's diagram with its present words, without `slide` and `title`.

    A slide with no diagram may still give a takeaway and a source.
    """
    found: Json = {}
    items: dict[int, Json] = {}
    by_id: dict[str, Json] = {}
    kind = None
    for shape in filter(is_composed, slide.walk()):
        label, *parts = shape.name.split(_SEPARATOR)
        kind = DIAGRAMS.get(label, kind)
        if len(parts) == 1 and parts[0] in _ARGUMENTS:
            found |= _fields_in(shape, parts)
        elif parts[1:] and parts[0].isdecimal() and (fields := _fields_in(shape, parts[1].split(", "))):
            # A shape that a person has copied has the same name as the original, and is one more item.
            number = int(parts[0])
            number = max(items) + 1 if fields.keys() & items.get(number, {}).keys() else number
            by_id[shape.id] = items.setdefault(number, {})
            by_id[shape.id] |= fields | ({HIGHLIGHT: True} if HIGHLIGHT in parts else {})
    if kind is None:
        return found
    if kind.items == "people":
        _add_managers(slide, by_id)
    return {"op": kind.op, kind.items: [items[number] for number in sorted(items)], **found}
