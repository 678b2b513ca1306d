"""The fill of a picture: its image, its SVG drawing and its crop."""

from office_mcp.ooxml.pictures import Picture
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.markup import fragment
from office_mcp.powerpoint.package.slide_parts import SlidePart

_SVG_EXTENSION = (
    '<a:extLst><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="{}"/></a:ext></a:extLst>'
)


def picture_fill(slide: SlidePart, picture: Picture, svg: str | None, frame: Box | None) -> Element:
    """Stores the picture and returns its `p:blipFill`. With `frame` it is cropped evenly to those proportions."""
    package, extension, crop = slide.package, "", ""
    link = package.relate(slide.part, picture.store(package, "ppt/media"), "image")
    if svg:
        drawing = Picture(svg.encode(), "svg", picture.width, picture.height)
        extension = _SVG_EXTENSION.format(package.relate(slide.part, drawing.store(package, "ppt/media"), "image"))
    if frame:
        scale = max(frame.width / picture.width, frame.height / picture.height)
        across = round((1 - frame.width / (picture.width * scale)) * 50_000)
        down = round((1 - frame.height / (picture.height * scale)) * 50_000)
        crop = f'<a:srcRect l="{across}" t="{down}" r="{across}" b="{down}"/>'
    return fragment(
        f'<p:blipFill><a:blip r:embed="{link}">{extension}</a:blip>{crop}'
        "<a:stretch><a:fillRect/></a:stretch></p:blipFill>"
    )
