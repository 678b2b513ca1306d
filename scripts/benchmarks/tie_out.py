"""How often the tie-out passes a wrong figure, on generated packs with planted errors and 100,000 numbers.

Usage: python scripts/benchmarks/tie_out.py [--seed N] [--packs N]
"""

import argparse
import asyncio
import calendar
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import docx
import xlsxwriter
from harness import Server, ours, print_table

_MEASURES = ["Revenue", "Costs", "Freight", "Rebates", "Returns", "Payroll", "Rent", "Marketing", "Energy", "Repairs"]
_REGIONS = ["North", "South", "East", "West", "Central", "Export", "Online", "Wholesale"]
_MONTHS = list(calendar.month_name[1:])
_STORES, _FIGURES = 9_900, 400
_STATES = ("agrees", "differs", "ambiguous", "unmatched")
_NAMED = [
    "{measure} {scope} came to {figure}.",
    "We booked {figure} of {lower} {scope}.",
    "{measure} {scope}: {figure}, in line with what we had expected.",
    "As the board will know, {lower} {scope} stood at {figure}.",
]
_VAGUE = ["{measure} at one of the stores was {figure}.", "That line came to {figure}.", "Goodwill was {figure}."]

Facts = dict[str, dict[str, float]]
"""By the words that give the scope, and then by measure."""


def write_workbook(path: Path, chance: random.Random) -> tuple[Facts, Facts]:
    """A summary, a sheet for each region by month, and a long list of stores, all of like sizes."""

    def numbers() -> dict[str, float]:
        return {measure: round(chance.lognormvariate(13, 1)) for measure in _MEASURES}

    headline: Facts = {"for the group": numbers()}
    stores: Facts = {f"at store S{number}": numbers() for number in range(_STORES)}
    with xlsxwriter.Workbook(path) as book:
        summary = book.add_worksheet("Summary")
        for row, pair in enumerate(headline["for the group"].items()):
            summary.write_row(row, 0, pair)
        for region in _REGIONS:
            sheet = book.add_worksheet(region)
            sheet.write_column(1, 0, _MEASURES)
            for column, month in enumerate(_MONTHS, 1):
                headline[f"for {region} in {month}"] = own = numbers()
                sheet.write_column(0, column, [month[:3], *own.values()])
        sheet = book.add_worksheet("Detail")
        sheet.write_row(0, 0, ["Store", *_MEASURES])
        for row, (scope, own) in enumerate(stores.items(), 1):
            sheet.write_row(row, 0, [scope.split()[-1], *own.values()])
    return headline, stores


def _written(value: float, style: int) -> str:
    return [f"{value:,.0f}", f"£{value / 1e6:.2f}m", f"{value / 1e3:,.0f}k", f"£{value / 1e6:.1f} million"][style]


def _wrong(value: float, kind: str, neighbours: list[float], chance: random.Random) -> float:
    digits = f"{value:.0f}"
    return {
        "Two digits swapped": float(digits[0] + digits[2] + digits[1] + digits[3:]),
        "Out of date by up to 10%": value * chance.uniform(0.9, 1.1),
        "Ten times too large": value * 10,
        "Another cell's number": chance.choice(neighbours),
    }[kind]


def write_report(path: Path, headline: Facts, stores: Facts, chance: random.Random) -> list[str]:
    """One figure in each paragraph. Returns the kind of each."""
    document, kinds = docx.Document(), list[str]()
    while len(kinds) < _FIGURES:
        facts = chance.choice([headline, headline, stores])
        scope = chance.choice([*facts, *["for the group"] * 30 * (facts is headline)])
        measure, style = chance.choice(_MEASURES), chance.randrange(4)
        value, sentence = facts[scope][measure], chance.choice(_NAMED)
        kind = chance.choice(["Right", "Right", "Right", "Wrong", "Wrong", "Made up, with vague words or none"])
        figure = _written(value, style)
        if kind == "Wrong":
            kind = chance.choice(["Two digits swapped", "Out of date by up to 10%", "Ten times too large"])
            kind = "Another cell's number" if chance.random() < 0.25 else kind
            right, figure = figure, _written(_wrong(value, kind, list(facts[scope].values()), chance), style)
            if figure == right:
                continue
        elif kind != "Right":
            sentence, figure = chance.choice(_VAGUE), _written(chance.lognormvariate(13, 1), style)
        document.add_paragraph(sentence.format(measure=measure, lower=measure.lower(), scope=scope, figure=figure))
        kinds.append(kind)
    document.save(str(path))
    return kinds


async def states_of(server: Server, report: Path, workbook: Path) -> tuple[list[str], float]:
    states, offset, seconds = list[str](), 0, list[float]()
    while offset is not None:
        options = {"workbook": workbook, "offset": offset, "limit": _FIGURES}
        timed = await server.call("office_read", document=report, view="tie_out", options=options)
        page = json.loads(timed.texts[1].partition(">")[2].rpartition("<")[0])
        states, offset = states + [figure["state"] for figure in page["figures"]], page["page"].get("next")
        seconds.append(timed.cpu_seconds)
    return states, seconds[0]


async def main(folder: Path, seed: int, packs: int) -> None:
    counts, times = defaultdict[str, Counter[str]](Counter), []
    async with ours(folder) as server:
        for number in range(packs):
            chance, report, workbook = random.Random(seed + number), folder / "report.docx", folder / "book.xlsx"
            kinds = write_report(report, *write_workbook(workbook, chance), chance)
            states, seconds = await states_of(server, report, workbook)
            times.append(seconds)
            for kind, state in zip(kinds, states, strict=True):
                counts[kind][state] += 1
    rows = [[kind, found.total(), *(found[state] for state in _STATES)] for kind, found in sorted(counts.items())]
    print_table(["Figures", "Count", *(f"`{state}`" for state in _STATES)], rows)
    print(f"A call takes {min(times):.1f} to {max(times):.1f} CPU seconds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--packs", type=int, default=5)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary).resolve(), **vars(parser.parse_args())))
