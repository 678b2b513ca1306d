"""Reading and changing a text body, keeping its formatting."""

import copy
import re
from collections.abc import Iterator

from lxml import etree

from office_mcp.common.matching import TextPattern
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import split_levels
from office_mcp.powerpoint.package.markup import A, detach

RUNS = (f"{A}r", f"{A}fld", f"{A}br")


def run_text(run: Element) -> str:
    return "\v" if run.tag == f"{A}br" else (run.findtext(f"{A}t") or "").replace("\n", "\v").replace("\r", "\v")


def paragraph_text(paragraph: Element) -> str:
    return "".join(map(run_text, paragraph.iterchildren(*RUNS)))


def text_of(body: Element | None) -> str:
    return "" if body is None else "\n".join(map(paragraph_text, body.iterfind(f"{A}p")))


def level_of(paragraph: Element) -> int:
    return next((int(each.get("lvl", "0")) for each in paragraph.iterfind(f"{A}pPr")), 0)


def iter_runs(text: str, properties: Element | None) -> Iterator[Element]:
    for piece in filter(None, re.split("(\v)", text)):
        run = etree.Element(f"{A}br" if piece == "\v" else f"{A}r")
        if properties is not None:
            run.append(_as(properties, "rPr"))
        if piece != "\v":
            etree.SubElement(run, f"{A}t").text = piece
        yield run


def _as(properties: Element, name: str) -> Element:
    clone = copy.deepcopy(properties)
    clone.tag = f"{A}{name}"
    clone.attrib.pop("err", None)
    return clone


def _link_of(run: Element) -> tuple[str, ...]:
    return tuple(value for link in run.iter(f"{A}hlinkClick") for value in link.values())


def write_text(body: Element, text: str, levels: bool = True) -> None:
    """Replaces all of a body's text.

    Each paragraph is formatted like the first earlier one of its level, and its words like that one's first run.
    """
    earlier = body.findall(f"{A}p")
    # A link on some of the old words says nothing about the new ones.
    if len({_link_of(run) for run in body.iter(f"{A}r")}) > 1:
        etree.strip_elements(body, f"{A}hlinkClick")
    for level, line in split_levels(text) if levels else [(0, line) for line in text.split("\n")]:
        paragraph = etree.SubElement(body, f"{A}p")
        model = next((each for each in earlier if level_of(each) == level), None)
        if model is None:
            paragraph.extend([paragraph.makeelement(f"{A}pPr", lvl=str(level))] if level else [])
            model = earlier[0] if earlier else paragraph
        else:
            paragraph.extend(map(copy.deepcopy, model.findall(f"{A}pPr")))
        first = next(model.iterchildren(f"{A}r", f"{A}fld"), None)
        properties = model.find(f"{A}endParaRPr") if first is None else first.find(f"{A}rPr")
        paragraph.extend(iter_runs(line, properties))
        if not line and properties is not None:
            paragraph.append(_as(properties, "endParaRPr"))
    for paragraph in earlier:
        body.remove(paragraph)
    # Office worked these out for the earlier text, and does so again only when someone edits it.
    for shrunk in body.iterfind(f"{A}bodyPr/{A}normAutofit"):
        shrunk.attrib.clear()


def _split(run: Element, at: int) -> None:
    text = run_text(run)
    run.addnext(rest := copy.deepcopy(run))
    for piece, words in ((run, text[:at]), (rest, text[at:])):
        _set_text(piece, words)


def _set_text(run: Element, words: str) -> None:
    for held in run.iterfind(f"{A}t"):
        held.text = words.replace("\v", "\n")


def _spans(body: Element) -> Iterator[tuple[Element, int, int]]:
    position = 0
    for paragraph in body.findall(f"{A}p"):
        for run in list(paragraph.iterchildren(*RUNS)):
            start, position = position, position + len(run_text(run))
            yield run, start, position
        position += 1


def runs_between(body: Element, start: int, end: int) -> list[Element]:
    """The runs that hold exactly these characters, split where needed."""
    for cut in (start, end):
        for run, first, last in _spans(body):
            if first < cut < last:
                _split(run, cut - first)
                break
    return [run for run, first, last in _spans(body) if start <= first < last <= end]


def splice(body: Element, start: int, length: int, new: str) -> None:
    """Replace characters within one paragraph. The new ones join the run of the first that they replace."""
    end = start + length
    spans = list(_spans(body))
    touched = [span for span in spans if span[1] < end and span[2] > start] if length else []
    touched = touched or [span for span in spans if span[1] <= start <= span[2]][:1]
    if not touched:
        paragraph = body.findall(f"{A}p")[text_of(body)[:start].count("\n")]
        for at, run in enumerate(iter_runs(new, paragraph.find(f"{A}endParaRPr")), len(paragraph.findall(f"{A}pPr"))):
            paragraph.insert(at, run)
    for run, first, _ in touched:
        text = run_text(run)
        words, new = text[: max(start - first, 0)] + new + text[max(end - first, 0) :], ""
        if run.tag == f"{A}r" and words and "\v" not in words:
            _set_text(run, words)
            continue
        for piece in iter_runs(words, run.find(f"{A}rPr")):
            run.addprevious(piece)
        detach(run)


def replace_in(body: Element, pattern: TextPattern, new: str) -> None:
    for match in reversed(list(pattern.finditer(text_of(body)))):
        splice(body, match.start(), len(match[0]), new)
