"""Making a .docx package from a .doc file: the text of every story, with tables, numbering and tracked changes."""

from collections import Counter
from itertools import pairwise

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.doc.lists import numbering_markup
from office_mcp.conversion.doc.markup import attribute_markup
from office_mcp.conversion.doc.properties import number, parse_properties
from office_mcp.conversion.doc.stories import StoryWriter
from office_mcp.conversion.doc.streams import Structure, WordStreams
from office_mcp.conversion.doc.styles import Styles
from office_mcp.conversion.properties import summary_of, write_properties
from office_mcp.conversion.result import Conversion
from office_mcp.ooxml import xml
from office_mcp.ooxml.formats import FORMATS
from office_mcp.ooxml.package import Package

_MAIN = "word/document.xml"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml" '
    f'xmlns:r="{xml.RELATIONSHIPS}"'
)
_PART_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_NEVER_READ = ("formats", "bookmarks", "properties")
# The first six stories among the headers are the notes' separators. Then each section has these.
_HEADERS = [("header", "even"), ("header", "default"), ("footer", "even"), ("footer", "default")]
_HEADERS += [("header", "first"), ("footer", "first")]
_BREAK, _OWN_FIRST_PAGE, _WIDTH, _HEIGHT = 0x3009, 0x300A, 0xB01F, 0xB020
_MARGINS = {"top": (0x9023, 1440), "right": (0xB022, 1800), "bottom": (0x9024, 1440), "left": (0xB021, 1800)}
_SETTINGS = {"trackRevisions": 1 << 47, "evenAndOddHeaders": 1}
_BREAKS = {0: "continuous", 1: "nextColumn", 3: "evenPage", 4: "oddPage"}


def read(content: bytes) -> Conversion:
    streams = WordStreams(content)
    builder = _Builder(streams)
    builder.build()
    write_properties(builder.package, summary_of(streams.file))
    has_macros = streams.file.exists("Macros/VBA")
    builder.left_out["macros"] += has_macros
    macros = content if has_macros else None
    return Conversion(builder.package.to_bytes(), ".docx", builder.left_out, _NEVER_READ, macro_project=macros)


class _Builder:
    def __init__(self, streams: WordStreams) -> None:
        self.package = Package.empty()
        self.left_out: Counter[str] = Counter()
        self._streams = streams
        self._styles = Styles(streams)
        self._numbering, self._lists = numbering_markup(streams)
        self._writer = StoryWriter(streams, self._styles, self._lists, self.left_out)

    def build(self) -> None:
        streams, writer = self._streams, self._writer
        self.package.put(_MAIN, b"", FORMATS[".docx"][1])
        self.package.relate("", _MAIN, "officeDocument")
        self._add("styles", "styles", self._styles.markup(self._lists))
        flags = int.from_bytes(streams.structure(Structure.SETTINGS)[:6], "little")
        self._add("settings", "settings", "".join(f"<w:{tag}/>" for tag, bit in _SETTINGS.items() if flags & bit))
        if self._numbering:
            self._add("numbering", "numbering", self._numbering)
        self._add_notes("footnote", Structure.FOOTNOTE_MARKS, Structure.FOOTNOTE_TEXTS)
        self._add_notes("endnote", Structure.ENDNOTE_MARKS, Structure.ENDNOTE_TEXTS)
        self._add_comments()
        self._add_text_boxes("text_boxes", Structure.TEXT_BOXES, Structure.SHAPES, "body")
        self._add_text_boxes("header_text_boxes", Structure.HEADER_TEXT_BOXES, Structure.HEADER_SHAPES, "headers")
        last_section = self._add_sections()
        body = writer.markup(0, streams.stories["body"].stop)
        # A text box whose anchor was not met, as in a group of shapes, still has text that must be read.
        unplaced = "".join(f"<w:r>{markup}</w:r>" for markup in writer.in_runs.values() if markup.startswith("<w:pict"))
        body += (unplaced and f"<w:p>{unplaced}</w:p>") + last_section
        self.package.put(_MAIN, xml.parse(f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>"))

    def _add(self, kind: str, tag: str, content: str) -> str:
        part = self.package.free_name(f"word/{kind}{{}}.xml") if kind in ("header", "footer") else f"word/{kind}.xml"
        self.package.put(part, xml.parse(f"<w:{tag} {_NAMESPACES}>{content}</w:{tag}>"), _PART_TYPE.format(kind))
        return self.package.relate(_MAIN, part, kind)

    def _texts(self, story: str, which: Structure, size: int = 0) -> list[tuple[int, int]]:
        """Where each of the notes, comments, headers or text boxes of a story starts and ends."""
        place = self._streams.stories[story]
        edges = [min(place.start + position, place.stop) for position in self._streams.positions(which, size)[0]]
        return list(pairwise(edges)) if place else []

    def _add_notes(self, kind: str, marks: Structure, texts: Structure) -> None:
        positions, flags = self._streams.positions(marks, 2)
        notes = ""
        for id, (at, is_numbered, text) in enumerate(
            zip(positions, flags, self._texts(f"{kind}s", texts), strict=False), 1
        ):
            own_mark = "" if any(is_numbered) else ' w:customMarkFollows="1"'
            self._writer.in_runs[at] += f'<w:{kind}Reference{own_mark} w:id="{id}"/>'
            self._writer.in_runs[text[0]] += "" if own_mark else f"<w:{kind}Ref/>"
            notes += f'<w:{kind} w:id="{id}">{self._writer.markup(*text)}</w:{kind}>'
        if notes:
            self._add(f"{kind}s", f"{kind}s", notes)

    def _comment_ranges(self) -> dict[int, tuple[int, int]]:
        """By each range's tag, its start and end."""
        streams = self._streams
        tags = [Cursor(extra).number("2xi") for _, extra in streams.strings(Structure.COMMENT_RANGE_TAGS)]
        starts, links = streams.positions(Structure.COMMENT_RANGE_STARTS, 4)
        ends = streams.positions(Structure.COMMENT_RANGE_ENDS)[0]
        return {
            tag: (start, ends[Cursor(link).number("H")]) for tag, start, link in zip(tags, starts, links, strict=False)
        }

    def _add_comments(self) -> None:
        writer, authors, comments = self._writer, [], ""
        names = Cursor(self._streams.structure(Structure.COMMENT_AUTHORS))
        while not names.at_end:
            authors.append(names.utf16(names.number("H")))
        positions, records = self._streams.positions(Structure.COMMENT_MARKS, 30)
        texts, ranges = self._texts("comments", Structure.COMMENT_TEXTS), self._comment_ranges() if records else {}
        for id, (at, record, text) in enumerate(zip(positions, records, texts, strict=False)):
            index, tag = Cursor(record).unpack("20xH4xi")
            start, end = ranges.get(tag, (at, at))
            writer.between_runs[start] += f'<w:commentRangeStart w:id="{id}"/>'
            writer.between_runs[end] += f'<w:commentRangeEnd w:id="{id}"/>'
            writer.in_runs[at] += f'<w:commentReference w:id="{id}"/>'
            author = attribute_markup(authors[index] if index < len(authors) else "")
            comments += f'<w:comment w:id="{id}" w:author="{author}">{writer.markup(*text)}</w:comment>'
        if comments:
            self._add("comments", "comments", comments)

    def _add_text_boxes(self, story: str, texts: Structure, shapes: Structure, anchored_in: str) -> None:
        positions, records = self._streams.positions(shapes, 26)
        origin = self._streams.stories[anchored_in].start
        anchors = {Cursor(record).number("i"): origin + at for at, record in zip(positions, records, strict=False)}
        # The last record only closes the list.
        boxes = zip(self._texts(story, texts, 22), self._streams.positions(texts, 22)[1][:-1], strict=False)
        for (start, end), record in boxes:
            is_spare, shape = Cursor(record).unpack("8xH4xi")
            if not is_spare and self._streams.text[start:end].strip():
                content = f"<v:textbox><w:txbxContent>{self._writer.markup(start, end - 1)}</w:txbxContent></v:textbox>"
                box = f'<w:pict><v:rect style="width:300pt;height:72pt">{content}</v:rect></w:pict>'
                self._writer.in_runs[anchors.get(shape, -start)] += box

    def _add_sections(self) -> str:
        """Returns the last section's properties, which end the body."""
        positions, records = self._streams.positions(Structure.SECTIONS, 12)
        stories = self._texts("headers", Structure.HEADERS)
        markups = [
            self._section(Cursor(record).number("2xi"), stories[6 * position :][:6])
            for position, record in enumerate(records, 1)
        ]
        self._writer.section_ends = {end - 1: markup for end, markup in zip(positions[1:], markups[:-1], strict=False)}
        return markups[-1] if markups else ""

    def _section(self, offset: int, stories: list[tuple[int, int]]) -> str:
        cursor = Cursor(self._streams.main, offset)
        own = parse_properties(cursor.take(cursor.number("H"))) if offset >= 0 else {}
        markup = ""
        for (kind, pages), (start, end) in zip(_HEADERS, stories, strict=False):
            if start < end:
                id = self._add(kind, "hdr" if kind == "header" else "ftr", self._writer.markup(start, end - 1))
                markup += f'<w:{kind}Reference w:type="{pages}" r:id="{id}"/>'
        if kind_of_break := _BREAKS.get(number(own, _BREAK, default=2)):
            markup += f'<w:type w:val="{kind_of_break}"/>'
        width, height = abs(number(own, _WIDTH, default=12240)), abs(number(own, _HEIGHT, default=15840))
        margins = " ".join(
            f'w:{side}="{abs(number(own, code, default=usual))}"' for side, (code, usual) in _MARGINS.items()
        )
        markup += f'<w:pgSz w:w="{width}" w:h="{height}" w:orient="{"landscape" if width > height else "portrait"}"/>'
        markup += f'<w:pgMar {margins} w:header="720" w:footer="720" w:gutter="0"/>'
        return f"<w:sectPr>{markup}{'<w:titlePg/>' if number(own, _OWN_FIRST_PAGE) else ''}</w:sectPr>"
