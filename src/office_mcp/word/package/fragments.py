"""New content, built apart from the document that it is for.

A fragment travels as a flat package that names its styles, so the document's own definitions win on every back end.
"""

import copy
from collections.abc import Callable, Sequence

from office_mcp.common.units import EMU_PER_POINT, twips
from office_mcp.common.web_addresses import well_formed
from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import xml
from office_mcp.ooxml.pictures import Picture
from office_mcp.ooxml.xml import DRAWING, RELATIONSHIPS, Element
from office_mcp.word.package.blank import blank_package
from office_mcp.word.package.direction import starts_right_to_left
from office_mcp.word.package.excerpts import make_excerpt, open_excerpt
from office_mcp.word.package.formats import write_font, write_paragraph_format
from office_mcp.word.package.importing import WORD_DRAWING, add_note
from office_mcp.word.package.runs import new_run, runs_for
from office_mcp.word.package.stylesheet import StyleChoice, Stylesheet, style_reference
from office_mcp.word.package.text_map import text_of
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import (
    R,
    detach,
    make,
    paragraph_properties,
    run_properties,
    set_property,
    set_text,
    w,
)

MOST_COLUMNS = 63
_PICTURE = "http://schemas.openxmlformats.org/drawingml/2006/picture"
_WHOLE_WIDTH = 5000
_USUAL_TEXT_WIDTH = 9000
HEADING_FILL = "E8ECF1"
_LINK_SCHEMES = ("http", "https", "mailto", "tel")
_LONGEST_ANCHOR = 255
_FITS_ANY_PAGE = 200


def validate_address(address: str) -> str:
    """Return a web or mail address, or `#` and a bookmark's name. Raises INVALID_ARGUMENT for anything else."""
    try:
        if not address.startswith("#"):
            return well_formed(address, _LINK_SCHEMES)
        if not 1 < len(address) <= _LONGEST_ANCHOR:
            raise ValueError("# is followed by a bookmark's name")
    except ValueError as error:
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            "That is not an address that a link may have.",
            quote={"address": address[:_LONGEST_ANCHOR], "reason": str(error)},
            fix="Give a whole address that starts with https://, http://, mailto: or tel:, or # and a bookmark's name.",
        ) from error
    return address


def hyperlink(file: WordFile, part: str, address: str) -> Element:
    if address.startswith("#"):
        return make("hyperlink", anchor=address[1:])
    link = make("hyperlink")
    link.set(f"{{{RELATIONSHIPS}}}id", file.package.relate(part, address, "hyperlink", external=True))
    return link


def field_marks(code: str, run_format: Element | None = None, stale: bool = False) -> tuple[list[Element], Element]:
    """The runs before a field's result, and the one after. Word offers to update a stale field when it opens."""
    instruction = set_text(make("instrText"), f" {code} ")
    begin = make("fldChar", fldCharType="begin", dirty="true" if stale else None)
    nodes = [begin, instruction, make("fldChar", fldCharType="separate"), make("fldChar", fldCharType="end")]
    runs = [new_run("", run_format) for _ in nodes]
    for run, node in zip(runs, nodes, strict=True):
        run.append(node)
    return runs[:3], runs[3]


def field_runs(code: str, result: str, run_format: Element | None = None, stale: bool = False) -> list[Element]:
    """The runs of a whole field with this code and result."""
    opening, closing = field_marks(code, run_format, stale)
    return [*opening, *([new_run(result, run_format)] if result else []), closing]


def _column_shares(rows: Sequence[Sequence[Element]]) -> list[float]:
    """Each column's share of the width: by its longest text, but evened out so that short texts do not wrap."""
    longest = [max(len("".join(cell.itertext())) for cell in column) for column in zip(*rows, strict=True)]
    weights = [min(length, 45) + 8 for length in longest]
    return [weight / sum(weights) for weight in weights]


def size_to_fit(picture: Picture, room: Callable[[], tuple[float, float]]) -> tuple[float, float]:
    """The picture's natural size, shrunk if the page is too small for it. `room` is asked only where that may be."""
    if max(picture.width, picture.height) <= _FITS_ANY_PAGE:
        return picture.fit()
    width, height = room()
    return picture.shrink(width, max(height - 24, 36))


def _extent(size: tuple[float, float]) -> str:
    return 'cx="{}" cy="{}"'.format(*(max(round(side * EMU_PER_POINT), 1) for side in size))


class Fragment:
    """A builder of new paragraphs and tables in a blank document of its own. `package` gives them as Flat OPC."""

    def __init__(self) -> None:
        self.file = WordFile(blank_package())
        self.blocks: list[Element] = []
        self._style_ids: dict[str, str | None] = {}

    @classmethod
    def copied_from(cls, file: WordFile, blocks: Sequence[Element], part: str | None = None) -> "Fragment":
        """A fragment with copies of another document's blocks, and of all that they use."""
        fragment = cls()
        fragment.file = open_excerpt(make_excerpt(file, blocks, part))
        fragment.blocks = list(fragment.file.body)
        return fragment

    def package(self) -> str:
        return make_excerpt(self.file, self.blocks)

    def style_id(self, style: StyleChoice | str) -> str | None:
        """The id of a built-in style, or of a stub for one of the document's styles. None for a default style."""
        name = style if isinstance(style, str) else style.name
        if name not in self._style_ids:
            if not isinstance(style, str) and (stylesheet := Stylesheet(self.file)).find(name) is None:
                # Word ignores a definition that has no formatting at all.
                parts = make("name", val=name), make("rPr", make("noProof", val=0))
                stub = make("style", *parts, type=style.kind, styleId=stylesheet.free_id(name))
                self.file.edit_part("styles").append(stub)
            self._style_ids[name] = style_reference(self.file, name)
        return self._style_ids[name]

    def paragraph(self, *content: Element, style: StyleChoice | str | None = None, **format: object) -> Element:
        properties = paragraph_properties(paragraph := make("p", *content))
        if style and (id := self.style_id(style)):
            set_property(properties, make("pStyle", val=id))
        write_paragraph_format(properties, {name: value for name, value in format.items() if value is not None})
        if not len(properties):
            detach(properties)
        return paragraph

    def run_format(self, style: str | None = None, **switches: bool) -> Element:
        properties = make("rPr", *([make("rStyle", val=self.style_id(style))] if style else []))
        for name in (name for name, on in switches.items() if on):
            write_font(properties, name, True)
        return properties

    def link(self, address: str) -> Element:
        return hyperlink(self.file, self.file.main_part, validate_address(address))

    def picture(self, picture: Picture, size: tuple[float, float], alt_text: str, part: str | None = None) -> Element:
        """A run with a picture, for the main part or another."""
        package = self.file.package
        link = package.relate(part or self.file.main_part, picture.store(package, "word/media"), "image")
        graphic = xml.parse(
            f'<a:graphic xmlns:a="{DRAWING}" xmlns:pic="{_PICTURE}" xmlns:r="{RELATIONSHIPS}">'
            f'<a:graphicData uri="{_PICTURE}"><pic:pic>'
            '<pic:nvPicPr><pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr>'
            f'<pic:blipFill><a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {_extent(size)}/></a:xfrm><a:prstGeom prst="rect">'
            "<a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData></a:graphic>"
        )
        return make("r", self.drawing("Picture", graphic, size, alt_text))

    def drawing(self, noun: str, graphic: Element, size: tuple[float, float], alt_text: str) -> Element:
        """A `w:drawing` in line with the text."""
        locks = '<a:graphicFrameLocks noChangeAspect="1"/>' if noun == "Picture" else ""
        inline = xml.parse(
            f'<wp:inline xmlns:wp="{WORD_DRAWING}" xmlns:a="{DRAWING}" distT="0" distB="0" distL="0" distR="0">'
            f'<wp:extent {_extent(size)}/><wp:docPr id="{self.file.new_id()}" name="{noun}"/>'
            f"<wp:cNvGraphicFramePr>{locks}</wp:cNvGraphicFramePr></wp:inline>"
        )
        inline[1].set("descr", alt_text)
        inline.append(graphic)
        return make("drawing", inline)

    def note(self, kind: str, lines: Sequence[str]) -> Element:
        """Add a footnote or an endnote, and return the run that refers to it."""
        return self.note_of(kind, [self.paragraph(*runs_for(line), style=f"{kind} text") for line in lines])

    def note_of(self, kind: str, paragraphs: Sequence[Element]) -> Element:
        """Like `note`, for paragraphs that have a style."""
        run_format = self.run_format(f"{kind} reference")
        paragraphs[0][1:1] = [make("r", copy.deepcopy(run_format), make(f"{kind}Ref")), new_run(" ")]
        return make("r", run_format, make(f"{kind}Reference", id=add_note(self.file, kind, make(kind, *paragraphs))))

    def table(
        self,
        rows: Sequence[Sequence[Element]],
        heading: bool,
        style: StyleChoice | None = None,
        widths: Sequence[float] | None = None,
    ) -> Element:
        """A table with one paragraph for each cell. Without a style, the heading row is bold on grey."""
        if len(rows[0]) > MOST_COLUMNS:
            raise OfficeError(Code.LIMIT_EXCEEDED, f"A table in Word has at most {MOST_COLUMNS} columns.")
        if widths:
            grid = sizes = list(map(twips, widths))
        else:
            shares = _column_shares(rows)
            grid, sizes = ([round(share * whole) for share in shares] for whole in (_USUAL_TEXT_WIDTH, _WHOLE_WIDTH))
        unit, id = "dxa" if widths else "pct", self.style_id(style or "Table Grid")
        properties = make(
            "tblPr",
            *([make("tblStyle", val=id)] if id else []),
            *([make("bidiVisual")] if starts_right_to_left("".join(map(text_of, rows[0]))) else []),
            make("tblW", w=sum(sizes) if widths else _WHOLE_WIDTH, type=unit),
            *([make("tblLayout", type="fixed")] if widths else []),
            make("tblLook", val="0420" if heading else "0400", firstRow=int(heading), noHBand=0, noVBand=1),
        )
        table = make("tbl", properties, make("tblGrid", *(make("gridCol", w=width) for width in grid)))
        for row in rows:
            cells = [make("tc", make("tcPr", make("tcW", w=n, type=unit)), p) for n, p in zip(sizes, row, strict=True)]
            table.append(make("tr", *cells))
        if heading:
            table[2].insert(0, make("trPr", make("tblHeader")))
        for cell in table[2].iterchildren(w("tc")) if heading and style is None else ():
            cell[0].append(make("shd", val="clear", color="auto", fill=HEADING_FILL))
            for run in cell.iter(R):
                write_font(run_properties(run), "bold", True)
        return table
