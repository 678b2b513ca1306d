"""Text watermarks. Word keeps one as a WordArt shape in each header, and knows it by the start of its id."""

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.objects import VML, drawing_kind, own_elements
from office_mcp.word.package.text_map import DELETIONS
from office_mcp.word.package.wordml import R, W, w

# Preset shape 136, plain WordArt: the text fills the space between a top and a bottom line.
_RUN = f"""<w:r xmlns:w="{W}" xmlns:v="{VML[1:-1]}" xmlns:o="urn:schemas-microsoft-com:office:office"><w:pict>\
<v:shapetype id="_x0000_t136" coordsize="21600,21600" o:spt="136" path="m0,0l21600,0m0,21600l21600,21600e">\
<v:path textpathok="t"/><v:textpath on="t" fitshape="t"/><o:lock v:ext="edit" text="t" shapetype="t"/></v:shapetype>\
<v:shape type="#_x0000_t136" o:allowincell="f" stroked="f"><v:fill opacity=".5"/>\
<v:textpath style="font-family:&quot;Calibri&quot;;font-size:1pt"/></v:shape></w:pict></w:r>"""
_CENTRED = ";".join(
    f"mso-position-{way}:center;mso-position-{way}-relative:margin" for way in ("horizontal", "vertical")
)
_BEHIND_TEXT = -251657216
_LETTER_WIDTH, _TALLEST = 0.55, 160


def watermark_run(text: str, colour: str, diagonal: bool, room: float, number: int) -> Element:
    """A run with a watermark that fits text of `room` points across. `number` tells it from the document's others."""
    height = min(room * (1.1 if diagonal else 0.95) / (len(text) * _LETTER_WIDTH), _TALLEST)
    size = f"width:{height * len(text) * _LETTER_WIDTH:.0f}pt;height:{height:.0f}pt"
    turned = "rotation:315;" if diagonal else ""
    shape = (run := xml.parse(_RUN))[0][1]
    shape.set("id", f"PowerPlusWaterMarkObject{number}")
    shape.set("style", f"position:absolute;margin-left:0;margin-top:0;{size};{turned}z-index:{_BEHIND_TEXT};{_CENTRED}")
    shape.set("fillcolor", colour)
    shape[1].set("string", text)
    return run


def watermark_runs(paragraph: Element) -> list[Element]:
    """The runs that hold a watermark of text or a picture, without deleted ones."""
    shapes = (each for each in own_elements(paragraph, w("pict"), w("drawing")) if drawing_kind(each) == "watermark")
    runs = (next(each.iterancestors(R)) for each in shapes)
    return [run for run in runs if next(run.iterancestors(*DELETIONS), None) is None]


def watermark_texts(paragraph: Element) -> list[str]:
    """The text of each watermark, which is empty for a picture."""
    runs = watermark_runs(paragraph)
    return ["".join(each.get("string", "") for each in run.iter(f"{VML}textpath")) for run in runs]
