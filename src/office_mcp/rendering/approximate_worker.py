"""Draws one document in a process of its own, so that a renderer that hangs or crashes can be ended.

Its argument is a folder with `job.json` and `document`. It writes `pages.pdf` or a PNG for each slide there, and
`omissions.json`. It imports nothing of ours, to start quickly.
"""

import json
import sys
from pathlib import Path
from typing import Any

_PIXELS_PER_POINT = 96 / 72


def _draw_slides(folder: Path, job: dict[str, Any]) -> list[str]:
    from betteroffice_pptx import Presentation

    deck, omissions = Presentation.open((folder / "document").read_bytes()), []
    for family, path, bold, italic in job["fonts"]:
        deck.register_font(family, Path(path).read_bytes(), bold=bold, italic=italic)
    for number in job["slides"]:
        picture = deck.render_png(number - 1, scale=job["pixels"] / job["points"] / _PIXELS_PER_POINT)
        picture.write(folder / f"{number}.png")
        if picture.skipped_images:
            omissions.append(f"slide {number}: {picture.skipped_images} of its pictures")
    return omissions


def _print_pages(folder: Path) -> list[str]:
    from rdocx import Document

    document = Document.from_bytes((folder / "document").read_bytes())
    pdf, omissions = document.to_pdf_with_diagnostics(revision_view="tracked")
    (folder / "pages.pdf").write_bytes(pdf)
    return list(omissions)


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_bytes())
    omissions = _draw_slides(folder, job) if "slides" in job else _print_pages(folder)
    (folder / "omissions.json").write_text(json.dumps(omissions), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
