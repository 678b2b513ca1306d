"""Turning a stretch of a .doc file's text into paragraphs, with its formats and tracked changes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from office_mcp.conversion.doc import properties as sprm
from office_mcp.conversion.doc.markup import attribute_markup, text_markup
from office_mcp.conversion.doc.properties import Properties, number
from office_mcp.conversion.doc.streams import Structure, WordStreams
from office_mcp.conversion.doc.styles import Styles
from office_mcp.conversion.doc.tables import Paragraph, blocks_markup

_FIELD_MARK = re.compile("[\x13\x14\x15]")
_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_TEXT_OR_CONTROL = re.compile("[^\x00-\x1f]+|.", re.DOTALL)
_CONTROLS = {"\t": "<w:tab/>", "\x0b": "<w:br/>", "\x0c": '<w:br w:type="page"/>', "\x0e": '<w:br w:type="column"/>'}
_CONTROLS |= {"\x1e": "<w:noBreakHyphen/>", "\x1f": "<w:softHyphen/>"}
_OBJECTS = "\x01\x08"
_DEEPEST_TABLE = 20


def _without_field_codes(text: str, stories: dict[str, range]) -> str:
    """The same text with each field's code and marks turned into nulls, so that only its result is left."""
    characters = list(text)
    for story in stories.values():
        code_starts: list[int | None] = []
        for mark in _FIELD_MARK.finditer(text, story.start, story.stop):
            if mark[0] == "\x13":
                code_starts.append(mark.start())
                continue
            if code_starts and (start := code_starts.pop()) is not None:
                # The ends of cells stay, since tables are built from them.
                characters[start : mark.end()] = re.sub("[^\x07]", "\0", text[start : mark.end()])
            if mark[0] == "\x14":
                code_starts.append(None)
    return "".join(characters)


class StoryWriter:
    """Writes any of a document's stories. What stands at particular positions is added to it first."""

    def __init__(self, streams: WordStreams, styles: Styles, lists: int, left_out: Counter[str]) -> None:
        self.in_runs: dict[int, str] = defaultdict(str)
        """Markup for a run, before the character at a position, such as a note's mark."""
        self.between_runs: dict[int, str] = defaultdict(str)
        self.section_ends: dict[int, str] = {}
        """By the position of each section's last character, its properties."""
        self._streams = streams
        self._styles = styles
        self._lists = lists
        self._left_out = left_out
        self._text = _without_field_codes(streams.text, streams.stories)
        self._authors = [author for author, _ in streams.strings(Structure.REVISION_AUTHORS)]
        self._change_ids = count(100_000)
        left_out["fields"] += streams.text.count("\x13")

    def markup(self, start: int, end: int) -> str:
        """The paragraphs and tables between two positions."""
        return blocks_markup(list(self._iter_paragraphs(start, min(end, len(self._text)))))

    def _iter_paragraphs(self, start: int, end: int) -> Iterator[Paragraph]:
        for mark in _PARAGRAPH_END.finditer(self._text, start, end):
            if mark[0] != "\x0c" or mark.start() in self.section_ends:
                yield self._paragraph(start, mark.start(), mark.start())
                start = mark.end()
        if start < end:
            yield self._paragraph(start, end, end - 1)

    def _paragraph(self, start: int, end: int, mark: int) -> Paragraph:
        style, own = self._streams.paragraph_at(mark)
        inherited = self._styles.resolved(style)
        ((_, _, of_mark),) = self._streams.iter_runs(mark, mark + 1)
        changes = "".join(f"<{change}/>" for change in self._changes(of_mark))
        self._note_format_change(own)
        head = self._styles.reference("pStyle", style) + sprm.paragraph_markup(own, inherited, self._lists)
        head += (changes and f"<w:rPr>{changes}</w:rPr>") + self.section_ends.get(mark, "")
        runs = "".join(self._runs(*run, inherited) for run in self._streams.iter_runs(start, end))
        markup = f"<w:p>{head and f'<w:pPr>{head}</w:pPr>'}{runs}{self.between_runs.pop(end, '')}</w:p>"
        is_cell_mark = self._text[mark] == "\x07"
        depth = number(own, sprm.TABLE_DEPTH, sprm.IN_TABLE) or is_cell_mark
        return Paragraph(
            markup,
            min(depth, _DEEPEST_TABLE),
            ends_cell=is_cell_mark or bool(number(own, sprm.ENDS_INNER_CELL)),
            ends_row=bool(depth and (number(own, sprm.ENDS_ROW) or number(own, sprm.ENDS_INNER_ROW))),
            cell_definitions=own.get(sprm.CELL_DEFINITIONS, b""),
            row_changes=changes,
        )

    def _note_format_change(self, properties: Properties) -> None:
        self._left_out["format_changes"] += any(any(properties.get(code, b"")[:1]) for code in sprm.FORMAT_CHANGES)

    def _changes(self, properties: Properties) -> list[str]:
        """The start tags, without their brackets, of the tracked insertion and deletion that text is in."""
        tags = []
        kinds = [
            ("ins", sprm.INSERTED, (sprm.INSERTED_BY,), sprm.INSERTED_ON),
            ("del", sprm.DELETED, (sprm.DELETED_BY, sprm.INSERTED_BY), sprm.DELETED_ON),
        ]
        for tag, flag, by, on in kinds:
            if number(properties, flag) & 1:
                index, date = number(properties, *by), sprm.date_of(properties.get(on, b""))
                author = attribute_markup(self._authors[index] if 0 <= index < len(self._authors) else "Unknown")
                dated = f' w:date="{date}"' if date else ""
                tags.append(f'w:{tag} w:id="{next(self._change_ids)}" w:author="{author}"{dated}')
        return tags

    def _runs(self, start: int, end: int, own: Properties, inherited: Properties) -> str:
        self._note_format_change(own)
        marked = [at for at in range(start + 1, end) if at in self.in_runs or at in self.between_runs]
        style = number(own, sprm.CHARACTER_STYLE)
        head = self._styles.reference("rStyle", style)
        head += sprm.character_markup(
            sprm.with_toggles_resolved(own, inherited | (self._styles.resolved(style) if head else {}))
        )
        markup = ""
        for first, stop in zip([start, *marked], [*marked, end], strict=True):
            markup += self.between_runs.pop(first, "")
            if content := self._run_content(first, stop, own):
                run = f"<w:r>{head and f'<w:rPr>{head}</w:rPr>'}{content}</w:r>"
                for change in reversed(self._changes(own)):
                    run = f"<{change}>{run}</{change.partition(' ')[0]}>"
                markup += run
        return markup

    def _run_content(self, start: int, end: int, properties: Properties) -> str:
        markup = self.in_runs.pop(start, "")
        tag = "w:delText" if number(properties, sprm.DELETED) & 1 else "w:t"
        for piece in _TEXT_OR_CONTROL.findall(self._text, start, end):
            if piece[0] < " ":
                markup += _CONTROLS.get(piece, "")
                self._left_out["drawings"] += piece in _OBJECTS
            elif sprm.SYMBOL in properties and set(piece) == {"("}:
                # The file holds a bracket in place of a character from a symbol font.
                self._left_out["symbols"] += 1
                markup += f"<{tag}>{'□' * len(piece)}</{tag}>"
            else:
                markup += f'<{tag} xml:space="preserve">{text_markup(piece)}</{tag}>'
        return markup
