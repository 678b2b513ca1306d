"""Approximate pictures of slides and Word pages, for a computer with neither Office nor LibreOffice."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from office_mcp.common.font_widths import font_files
from office_mcp.common.keyring import current_keyring
from office_mcp.errors import Code, OfficeError
from office_mcp.extras import has_pictures_extra
from office_mcp.model.arguments import Json
from office_mcp.model.report import Report
from office_mcp.ooxml.archive import Member
from office_mcp.ooxml.cleaning import iter_links, remove_link
from office_mcp.ooxml.disk import translate_os_errors
from office_mcp.ooxml.package import Package
from office_mcp.rendering import libreoffice, newer_charts, raster
from office_mcp.rendering.memory_folder import memory_folder
from office_mcp.rendering.requests import RenderSource
from office_mcp.settings import Settings
from office_mcp.storage import private_folder

_WORKER = Path(__file__).with_name("approximate_worker.py")
_MOST_FONTS, _MOST_OMISSIONS = 12, 10
_SAME_WIDTHS = {"calibri": "carlito", "calibri light": "carlito", "cambria": "caladea", "arial": "liberation sans"}
_SAME_WIDTHS |= {"times new roman": "liberation serif", "courier new": "liberation mono"}
_STYLES = {"regular": (False, False), "book": (False, False), "bold": (True, False), "italic": (False, True)}
_STYLES |= {"bold italic": (True, True)}
_GET_BETTER = "Ask the user to install LibreOffice, or to open the document in Office with the Office Live pane."

Face = tuple[str, str, bool, bool]
"""A font's family, its file, and whether it is bold and italic."""


def is_needed(source: RenderSource) -> bool:
    """Whether nothing better can print a closed file. A LibreOffice that is named but missing is an error to report."""
    settings = source.document.settings
    has_better = source.print_in_office or settings.libreoffice or libreoffice.find(settings)
    return not has_better and has_pictures_extra()


def mark(picture: Image.Image) -> None:
    """Writes in a corner that the picture is approximate, since it may be passed on without the reply."""
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(max(10, picture.width // 100))
    corner = (picture.width - 4, picture.height - 3)
    left, top, _, _ = pen.textbbox(corner, "Approximate", font, "rd")
    pen.rectangle((left - 4, top - 3, *picture.size), "#555555")
    pen.text(corner, "Approximate", "white", font, "rd")


def _prepared(package: Package, report: Report) -> bytes:
    """The renderers refuse Strict files and some kinds of comment, and are to open no other file."""
    newer_charts.replace_newer_charts(package, list(package), report, lambda reference: None)
    libreoffice.cut_links(package)
    for source, link in list(iter_links(package)):
        if link.kind.startswith("comments") and link.kind != "comments":
            remove_link(package, source, link)
    if package.strict:
        package = Package({part: Member.of(package.read(part)) for part in package})
    return package.to_bytes()


@contextlib.contextmanager
def _job_folder(settings: Settings) -> Iterator[Path]:
    if current_keyring().is_confidential:
        with memory_folder(settings) as in_memory:
            yield in_memory
        return
    with (
        translate_os_errors(settings.state_dir),
        tempfile.TemporaryDirectory(dir=private_folder(settings.state_dir / "pictures")) as folder,
    ):
        yield Path(folder)


def _run(settings: Settings, report: Report, folder: Path, package: Package, job: Json) -> None:
    (folder / "document").write_bytes(_prepared(package, report))
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    seconds, command = settings.render_timeout_seconds, [sys.executable, "-P", str(_WORKER), str(folder)]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=True)
    except subprocess.TimeoutExpired as error:
        message = f"The approximate renderer did not finish in {seconds:g} seconds."
        raise OfficeError(Code.COMMAND_TIMEOUT, message, fix=_GET_BETTER) from error
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        message = "The approximate renderer cannot draw this document."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=cause, fix=_GET_BETTER) from error
    omissions = list(dict.fromkeys(json.loads((folder / "omissions.json").read_bytes())))
    message = (
        "Drawn without Office or LibreOffice. Line and page breaks may differ, and some charts, drawings and scripts "
        "are missing. Do not correct the document for what only this picture shows."
    )
    report.warn("approximate_picture", message, not_drawn=[each[:200] for each in omissions[:_MOST_OMISSIONS]])


@cache
def _installed_faces(family: str) -> list[tuple[str, bool, bool]]:
    """Opening every font takes seconds. A font's file, or in Office's cache its folder, starts like its name."""
    found = {}
    for path in font_files():
        if path.name.lower().startswith(family[:3]) or path.parent.name.lower() == family:
            with contextlib.suppress(OSError):
                name, style = (str(each).lower() for each in ImageFont.truetype(path).getname())
                if name == family and style in _STYLES:
                    found[_STYLES[style]] = str(path)
                elif f"{name} {style}" == family:
                    found[False, False] = str(path)
    return [(path, *style) for style, path in sorted(found.items())]


def _faces_for(package: Package, folder: Path) -> list[Face]:
    """The slide renderer has no fonts of its own, and takes the first family for any that it is not given."""
    parts = [part for part in package if part.startswith(("ppt/theme/", "ppt/slide")) and part.endswith(".xml")]
    named = Counter(each.get("typeface", "") for part in parts for each in package.xml(part).iter("{*}latin", "{*}ea"))
    families = ["Arial", *(name for name, _ in named.most_common() if name[:1] not in "+" and name != "Arial")]
    faces: list[Face] = []
    for family in families[:_MOST_FONTS]:
        key = family.lower()
        faces += [(family, *face) for face in _installed_faces(key) or _installed_faces(_SAME_WIDTHS.get(key, key))]
    if not faces or faces[0][0] != "Arial":
        bundled = ImageFont.load_default(10)
        assert isinstance(bundled, ImageFont.FreeTypeFont)
        (folder / "fallback.ttf").write_bytes(bundled.font_bytes)
        faces.insert(0, ("Arial", str(folder / "fallback.ttf"), False, False))
    return faces


def draw_slides(
    settings: Settings, report: Report, package: Package, numbers: Sequence[int], points: float, pixels: int
) -> list[Image.Image]:
    """Draws slides that are `points` wide, `pixels` wide. The package may be changed."""
    with _job_folder(settings) as folder:
        job = {"slides": list(numbers), "points": points, "pixels": pixels, "fonts": _faces_for(package, folder)}
        _run(settings, report, folder, package, job)
        return [raster.png_picture((folder / f"{number}.png").read_bytes(), pixels) for number in numbers]


def print_pages(settings: Settings, report: Report, package: Package) -> bytes:
    """Returns a Word document as a PDF. The package may be changed."""
    with _job_folder(settings) as folder:
        _run(settings, report, folder, package, {})
        return (folder / "pages.pdf").read_bytes()
