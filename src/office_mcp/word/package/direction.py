"""Right-to-left text. Word needs it said of the paragraph, and of each run that reads that way."""

import itertools
import re

from office_mcp.ooxml.xml import Element
from office_mcp.word.package.revisions import Revision, track_formatting
from office_mcp.word.package.runs import isolate_runs
from office_mcp.word.package.text_map import text_of
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, is_on, make, paragraph_properties, run_properties, set_property

# Hebrew, Arabic, Syriac, Thaana, N'Ko and their presentation forms.
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
_RIGHT_TO_LEFT = re.compile(rf"[{_LETTERS}](?:[\W\d_]*[{_LETTERS}])*")
_LEFT_TO_RIGHT = re.compile(rf"{_OTHER_LETTER}(?:[^\w{_LETTERS}]*[^\W{_LETTERS}])*")
_FIRST_LETTER = re.compile(r"[^\W\d_]")


def has_right_to_left(text: str) -> bool:
    return _RIGHT_TO_LEFT.search(text) is not None


def starts_right_to_left(text: str) -> bool:
    """Unicode's rule for a paragraph's direction: its first letter decides."""
    first = _FIRST_LETTER.search(text)
    return first is not None and has_right_to_left(first[0])


def set_direction(file: WordFile, paragraph: Element, right_to_left: bool, revision: Revision | None = None) -> None:
    """Set the paragraph's direction, and mark its runs. Spaces and signs between scripts follow the paragraph."""
    with track_formatting(file, properties := paragraph_properties(paragraph), revision):
        set_property(properties, make("bidi", val=None if right_to_left else 0))
    text = text_of(paragraph)
    against = (_LEFT_TO_RIGHT if right_to_left else _RIGHT_TO_LEFT).finditer(text)
    edges = [0, *(edge for found in against for edge in found.span()), len(text)]
    for position, (start, end) in enumerate(itertools.pairwise(edges)):
        wanted = right_to_left != bool(position % 2)
        for run in isolate_runs(paragraph, start, end):
            if wanted != is_on(child(run, "rPr/rtl")):
                with track_formatting(file, properties := run_properties(run), revision):
                    set_property(properties, make("rtl", val=None if wanted else 0))
