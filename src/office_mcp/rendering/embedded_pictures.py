"""Giving an embedded picture back, as an image in the reply or as a file."""

import io

from PIL import Image

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.ooxml.embedded_pictures import embedded_pictures
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.pictures import picture_of
from office_mcp.rendering import raster
from office_mcp.rendering.requests import ExportResult, RenderedPicture, RenderOptions, RenderResult, RenderSource

_SPELLINGS = {"jpg": "jpeg", "jpe": "jpeg", "jfif": "jpeg", "tif": "tiff"}
_DRAWN = ("emf", "wmf", "emz", "wmz", "svg", "pict", "pct", "wdp")


def _find(app: str, source: RenderSource, number: int) -> tuple[bytes, Json]:
    package = Package.open(source.document.content())
    if number > len(every := embedded_pictures(package, app)):
        message = f"The document has {len(every)} embedded picture{'' if len(every) == 1 else 's'}."
        raise OfficeError(Code.ITEM_NOT_FOUND, message, fix="The embedded_pictures view lists them.")
    return package.read(every[number - 1].part), every[number - 1].facts


def _as_png(content: bytes, format: str) -> bytes:
    if format in _DRAWN:
        fix = f"Save it with office_export to a name that ends in .{format}, or render the page that shows it."
        raise OfficeError(
            Code.UNSUPPORTED_OPERATION, "A picture of that format cannot be converted.", quote=format, fix=fix
        )
    stream = io.BytesIO()
    Image.open(io.BytesIO(picture_of(content).content)).convert("RGBA").save(stream, "PNG")
    return stream.getvalue()


def render(app: str, source: RenderSource, options: RenderOptions) -> RenderResult:
    options.only("an embedded picture", "picture", "width")
    content, facts = _find(app, source, options.picture or 1)
    image = raster.png_picture(_as_png(content, facts["format"]), options.width)
    return RenderResult("builtin", [RenderedPicture(image, {"kind": "picture", **facts})])


def export(app: str, source: RenderSource, number: int, extension: str) -> ExportResult:
    """The very bytes that are stored if the extension is theirs, and otherwise a PNG."""
    content, facts = _find(app, source, number)
    stored, wanted = (_SPELLINGS.get(name, name) for name in (facts["format"], extension[1:]))
    if wanted not in (stored, "png"):
        fix = f"End the target in .{facts['format']}, or in .png."
        raise OfficeError(Code.INVALID_ARGUMENT, "The picture is stored in another format.", quote=stored, fix=fix)
    return ExportResult("builtin", content if wanted == stored else _as_png(content, stored), {"picture": number})
