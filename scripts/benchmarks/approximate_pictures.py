"""How near the `pictures` extra comes to LibreOffice, on the Word and PowerPoint files in a folder.

Usage: python scripts/benchmarks/approximate_pictures.py FOLDER [--every N] [--skip N] [--sheets OUTPUT_FOLDER]

Both pictures of a page are cut into squares of a twenty-fourth of the width. A square agrees if its mean colours differ
by less than 24 of 255 in every channel. Squares that are plain background in both pictures do not count, since they
would flatter any renderer. The first four pages or slides of each file are compared.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from harness import print_table
from PIL import Image, ImageChops

from office_mcp.errors import OfficeError
from office_mcp.model.report import Report
from office_mcp.ooxml.package import Package
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.rendering import approximate, libreoffice, raster
from office_mcp.settings import Settings

WIDTH, SQUARES, TOLERANCE, PLAIN, MOST_PAGES = 480, 24, 24, 4, 4


@dataclass
class Results:
    """What was measured for one kind of file."""

    files: int = 0
    same_count: int = 0
    pairs: list[tuple[Image.Image, Image.Image]] = field(default_factory=list)
    agreements: list[float] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)


def agreement(reference: Image.Image, picture: Image.Image) -> float:
    grid = (SQUARES, max(1, round(SQUARES * reference.height / reference.width)))
    ours, theirs = (each.resize(grid, Image.Resampling.BOX) for each in (picture, reference))
    background = Image.new("RGB", grid, max(theirs.getcolors(grid[0] * grid[1]) or [])[1])

    def distances(one: Image.Image, other: Image.Image) -> list[int]:
        channels = ImageChops.difference(one, other).tobytes()
        return [max(channels[at : at + 3]) for at in range(0, len(channels), 3)]

    squares = zip(distances(ours, theirs), distances(ours, background), distances(theirs, background), strict=True)
    inked = [apart for apart, mine, other in squares if max(mine, other) > PLAIN]
    return sum(apart < TOLERANCE for apart in inked) / len(inked) if inked else 1


def approximate_pictures(settings: Settings, path: Path) -> tuple[int, list[Image.Image]]:
    package = Package.open(path.read_bytes())
    if path.suffix == ".docx":
        total = raster.page_count(pdf := approximate.print_pages(settings, Report(), package))
        return total, [raster.page_picture(pdf, number + 1, WIDTH) for number in range(min(total, MOST_PAGES))]
    deck = Deck(package)
    shown = [number for number in range(1, len(deck) + 1) if not deck.slide(number).hidden]
    points = deck.slide(1).size.width
    return len(shown), approximate.draw_slides(settings, Report(), package, shown[:MOST_PAGES], points, WIDTH)


def measure(settings: Settings, path: Path, results: Results) -> None:
    started, package = time.perf_counter(), Package.open(path.read_bytes())
    if path.suffix == ".pptx" and not len(Deck(package)):
        return
    pdf = libreoffice.print_pdf(settings, package, lambda message: None)
    theirs, started = time.perf_counter() - started, time.perf_counter()
    results.files += 1
    try:
        total, pictures = approximate_pictures(settings, path)
    except OfficeError as error:
        print(path.name, error.message, error.quote)
        return
    results.ratios.append((time.perf_counter() - started) / theirs)
    results.same_count += total == raster.page_count(pdf)
    references = [
        raster.page_picture(pdf, number + 1, WIDTH) for number in range(min(raster.page_count(pdf), MOST_PAGES))
    ]
    results.agreements.append(statistics.mean(map(agreement, references, pictures)))
    results.pairs.append((references[-1], pictures[: len(references)][-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--sheets", type=Path, help="Where to save pictures of both renderings side by side.")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as state:
        settings = Settings.model_construct(state_dir=Path(state))
        for extension in ("pptx", "docx"):
            results = Results()
            for path in sorted(options.folder.rglob(f"*.{extension}"))[options.skip :: options.every]:
                measure(settings, path, results)
            scores = results.agreements
            counts = [results.files, len(scores), results.same_count, sum(score >= 0.8 for score in scores)]
            rows.append(
                [
                    extension,
                    *map(str, counts),
                    f"{statistics.median(scores):.0%}",
                    f"{statistics.median(results.ratios):.2f}",
                ]
            )
            if options.sheets:
                tiles = [
                    (name, tile)
                    for pair in results.pairs
                    for name, tile in zip(("LibreOffice", "extra"), pair, strict=True)
                ]
                small = [(name, tile.resize((300, 300 * tile.height // tile.width))) for name, tile in tiles[:36]]
                raster.contact_sheet(small, 1900).save(options.sheets / f"{extension}.png")
    print_table(["Kind", "Files", "Drawn", "Same page count", "80% agree", "Median agreement", "Time ratio"], rows)


if __name__ == "__main__":
    main()
