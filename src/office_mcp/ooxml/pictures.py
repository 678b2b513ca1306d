"""Pictures on their way into a package: validated, measured and stored once."""

import base64
import binascii
import hashlib
import io
import re
import warnings
from dataclasses import dataclass

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import disk
from office_mcp.ooxml.package import Package
from office_mcp.settings import Settings

MOST_BYTES = 50 * 1024**2
_KEPT = ("PNG", "JPEG", "GIF")
_CONVERTED = ("BMP", "TIFF", "WEBP")
_ORIENTATION = 0x0112
_SCREEN_DPI = 96


@dataclass(frozen=True)
class Picture:
    """A validated picture's bytes, format and natural size."""

    content: bytes
    extension: str
    """png, jpeg or gif, or svg for the drawing beside a PNG."""
    width: float
    """The natural size, in points."""
    height: float

    @property
    def content_type(self) -> str:
        return "image/svg+xml" if self.extension == "svg" else f"image/{self.extension}"

    @property
    def base64(self) -> str:
        return base64.b64encode(self.content).decode()

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def fit(self, width: float | None = None, height: float | None = None) -> tuple[float, float]:
        """The largest size with the picture's proportions inside the given sides; the natural size without any."""
        scale = min((side / own for side, own in ((width, self.width), (height, self.height)) if side), default=1)
        return round(self.width * scale, 2), round(self.height * scale, 2)

    def shrink(self, width: float | None = None, height: float | None = None) -> tuple[float, float]:
        """Like `fit`, but never larger than the natural size."""
        return min(self.fit(width, height), self.fit())

    def store(self, package: Package, folder: str) -> str:
        """The part that holds this picture in a folder such as `ppt/media`, added unless it is there already."""
        for part in (part for part in package if part.startswith(f"{folder}/")):
            if package.content_type(part) == self.content_type and package.read(part) == self.content:
                return part
        part = package.free_name(f"{folder}/image{{}}.{self.extension}")
        package.put(part, self.content, self.content_type)
        return part


def load_picture(settings: Settings, *, path: str | None = None, encoded: str | None = None) -> Picture:
    """A caller's picture, from exactly one of a path inside the allowed roots and base64 text."""
    if (path is None) == (encoded is None):
        raise OfficeError(Code.INVALID_ARGUMENT, "Give the picture as a path or as base64, and not both.")
    if path is not None:
        return picture_of(disk.read_bytes(settings.allowed_path(path)))
    return decode_picture(encoded or "")


def decode_picture(encoded: str) -> Picture:
    """A picture from base64 text or a `data:` address."""
    bare = "".join(re.sub(r"^\s*data:[^,]*,", "", encoded).split())
    try:
        return picture_of(base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True))
    except (binascii.Error, ValueError) as error:
        raise OfficeError(Code.INVALID_ARGUMENT, "The picture is not valid base64.", fix="Pass its path.") from error


def picture_of(content: bytes, kept: tuple[str, ...] = _KEPT) -> Picture:
    """Validate a picture. The formats in `kept` keep their bytes, and others become PNG, which every Office accepts."""
    from PIL import Image, ImageOps

    smaller = "Save a smaller copy of the picture and use that."
    if len(content) > MOST_BYTES:
        raise OfficeError(Code.LIMIT_EXCEEDED, f"The limit is {MOST_BYTES:,} bytes in a picture.", fix=smaller)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(io.BytesIO(content), formats=_KEPT + _CONVERTED)
            image.load()
        # Phones store a photograph with its preview, which Pillow calls MPO.
        kind = "JPEG" if image.format == "MPO" else image.format or ""
        across, down = (float(dpi) if dpi > 1 else _SCREEN_DPI for dpi in image.info.get("dpi", (0, 0)))
        # Readers disagree on whether a photograph's orientation tag applies, so it is applied here.
        if kind not in kept or image.getexif().get(_ORIENTATION, 1) != 1:
            image, kind = ImageOps.exif_transpose(image), "JPEG" if kind == "JPEG" else "PNG"
            if kind == "PNG" and image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA"):
                image = image.convert("RGBA")
            image.save(saved := io.BytesIO(), kind, dpi=(across, down), quality=95)
            content = saved.getvalue()
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise OfficeError(Code.LIMIT_EXCEEDED, "The picture has too many pixels.", fix=smaller) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            "The picture is damaged, or is not a PNG, JPEG, GIF, BMP, TIFF or WebP image.",
            fix="Save it as PNG or JPEG and use that file.",
        ) from error
    return Picture(content, kind.lower(), image.width * 72 / across, image.height * 72 / down)
