"""SVG drawings, which Office stores beside a PNG of them for readers that know no SVG."""

import base64
import binascii
import contextlib
import re
import subprocess
import sys
from functools import lru_cache

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import disk, xml
from office_mcp.ooxml.pictures import Picture, load_picture, picture_of
from office_mcp.settings import Settings

_SVG = "{http://www.w3.org/2000/svg}"
_MOST_BYTES = 5 * 1024**2
_SECONDS = 30
_PIXELS = 1600
_OUTSIDE_STYLE = re.compile(r"""@import|url\(\s*+["']?+\s*+(?!#|data:)""", re.IGNORECASE)
_EMBEDDED = re.compile(r"\s*(#|data:image/(png|jpeg|jpg|gif|webp)[;,])")
_RENDER = (
    "import sys, resvg_py; "
    "markup = sys.stdin.buffer.read().decode(); "
    f"sys.stdout.buffer.write(resvg_py.svg_to_bytes(svg_string=markup, dpi=96, width={_PIXELS}, height={_PIXELS}))"
)
_USE_PNG = "Save it as a plain SVG with its pictures embedded, or as a PNG."


def load_picture_or_svg(settings: Settings, *, path: str | None, encoded: str | None) -> tuple[Picture, str | None]:
    """Like `load_picture`. For an SVG drawing it returns a PNG of it, and its markup."""
    content = b""
    if path is not None and encoded is None:
        content = disk.read_bytes(settings.allowed_path(path))
    elif encoded is not None and path is None:
        with contextlib.suppress(binascii.Error, ValueError):
            content = base64.b64decode(encoded.rpartition(",")[2] + "==")
    if not content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return load_picture(settings, path=path, encoded=encoded), None
    markup = _checked_markup(content)
    return _rendering(markup), markup


def _checked_markup(content: bytes) -> str:
    """Refuses a drawing that runs code or names other files, which the renderer would read and Office might fetch."""
    if len(content) > _MOST_BYTES:
        raise OfficeError(Code.LIMIT_EXCEEDED, f"The limit is {_MOST_BYTES:,} bytes in an SVG drawing.", fix=_USE_PNG)
    try:
        # Illustrator names its namespaces by entities of the file's own.
        root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", remove_pis=True))
    except etree.XMLSyntaxError as error:
        raise OfficeError(Code.INVALID_ARGUMENT, "The SVG drawing is not well-formed.", fix=_USE_PNG) from error
    if root.tag != f"{_SVG}svg":
        raise OfficeError(Code.INVALID_ARGUMENT, "The file is XML, but no SVG drawing.", fix=_USE_PNG)
    if any(map(_reaches_outside, root.iter(etree.Element))):
        message = "The SVG drawing has a script, or refers to other files."
        raise OfficeError(Code.INVALID_ARGUMENT, message, fix=_USE_PNG)
    return etree.tostring(root, encoding="unicode")


def _reaches_outside(element: xml.Element) -> bool:
    attributes = {etree.QName(name).localname: str(value) for name, value in element.items()}
    addresses = [str(value) for name, value in element.items() if etree.QName(name).localname == "href"]
    styles = [*attributes.values(), (element.text or "") if element.tag == f"{_SVG}style" else ""]
    return (
        element.tag == f"{_SVG}script"
        or any(name.startswith("on") for name in attributes)
        or not all(map(_EMBEDDED.match, addresses))
        or any(map(_OUTSIDE_STYLE.search, styles))
    )


@lru_cache(maxsize=2)
def _rendering(markup: str) -> Picture:
    # In a process of its own, since a few filters can keep a renderer busy for hours.
    command = [sys.executable, "-P", "-c", _RENDER]
    try:
        drawn = subprocess.run(command, input=markup.encode(), capture_output=True, timeout=_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        message = f"The SVG drawing could not be drawn, or not in {_SECONDS} seconds."
        raise OfficeError(Code.INVALID_ARGUMENT, message, fix=_USE_PNG) from error
    return picture_of(drawn.stdout)
