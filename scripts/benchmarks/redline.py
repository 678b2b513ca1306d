"""Redlining a long contract, against python-redlines with its Docxodus engine.

Usage: python scripts/benchmarks/redline.py [paragraphs]
"""

import asyncio
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import docx
from harness import ROOT, ours, peer, print_table

sys.path.insert(0, str(ROOT))
from tests.support.redlines import marked_words, resolved

_WORDS = """the Supplier Customer shall may deliver pay provide keep goods services records fees notice within days
of each under this Agreement any and to in writing reasonable costs loss party term invoice law consent prior without
data"""
_RUNS = 3
# Timed inside the peer's Python, after its engine is unpacked, so that only its own call counts.
_THEIR_RUN = """
import json, os, sys, time
from python_redlines import DocxodusEngine
engine = DocxodusEngine()
cpu, began = sum(os.times()[:4]), time.perf_counter()
content, _, _ = engine.run_redline("Test", sys.argv[1], sys.argv[2], detect_moves=True)
print(json.dumps([time.perf_counter() - began, sum(os.times()[:4]) - cpu]))
open(sys.argv[3], "wb").write(content)
"""

Clause = tuple[str, list[str]]


def _clause(chance: random.Random) -> Clause:
    words = _WORDS.split()
    return f"{chance.choice(words).title()} {chance.randrange(10_000)}. ", chance.choices(
        words, k=chance.randint(15, 60)
    )


def _revise(clauses: list[Clause], share: float, chance: random.Random) -> list[Clause]:
    """Change this share of the clauses. Of ten changes, seven reword one, and one each adds, deletes and moves one."""
    revised = [(heading, list(words)) for heading, words in clauses]
    for _ in range(round(len(clauses) * share)):
        at, kind = chance.randrange(len(revised)), chance.randrange(10)
        if kind == 0:
            revised.insert(at, _clause(chance))
        elif kind == 1:
            del revised[at]
        elif kind == 2:
            revised.insert(chance.randrange(len(revised)), revised.pop(at))
        else:
            start = chance.randrange(len(words := revised[at][1]))
            words[start : start + chance.randrange(4)] = chance.choices(_WORDS.split(), k=chance.randint(1, 4))
    return revised


def _write(path: Path, clauses: list[Clause]) -> Path:
    document = docx.Document()
    end = document.add_paragraph("Signed.")
    for heading, words in clauses:
        paragraph = end.insert_paragraph_before()
        paragraph.add_run(heading).bold = True
        paragraph.add_run(f"{' '.join(words)}.")
    document.save(str(path))
    return path


def _holds(result: Path, original: Path, revised: Path) -> str:
    same = (
        resolved(result.read_bytes(), accept) == resolved(wanted.read_bytes(), accept)
        for accept, wanted in ((True, revised), (False, original))
    )
    return "yes" if all(same) else "no"


async def main(folder: Path) -> None:
    python = peer("redlines", "python-redlines[docxodus]==2.0.0") / "python"
    chance, rows = random.Random(1), []
    clauses = [_clause(chance) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 5_000)]
    original, own, other = _write(folder / "original.docx", clauses), folder / "ours.docx", folder / "theirs.docx"
    async with ours(folder) as server:
        small = _write(folder / "small.docx", clauses[:5])
        subprocess.run([python, "-c", _THEIR_RUN, small, small, other], check=True, capture_output=True, timeout=600)
        await server.call("office_edit", document=small, operations=[{"op": "redline", "revised": small}])
        for share in (0.02, 0.2):
            revised, times = _write(folder / "revised.docx", _revise(clauses, share, chance)), []
            for run in range(_RUNS):
                shutil.copyfile(original, own)
                # Each run gets files that the server has never seen, so no parsed document is reused.
                for path in (own, revised):
                    with zipfile.ZipFile(path, "a") as archive:
                        archive.comment = f"{share} {run}".encode()
                timed = await server.call(
                    "office_edit", document=own, operations=[{"op": "redline", "revised": revised}]
                )
                command = [python, "-c", _THEIR_RUN, original, revised, other]
                theirs = json.loads(subprocess.run(command, check=True, capture_output=True, timeout=900).stdout)
                times.append([timed.seconds, timed.cpu_seconds, *theirs])
            medians = [statistics.median(column) for column in zip(*times, strict=True)]
            words = [marked_words(each.read_bytes()) for each in (own, other)]
            holds = [_holds(each, original, revised) for each in (own, other)]
            rows.append([f"{share:.0%}", *medians, medians[2] / medians[0], *words, *holds])
    headings = ["Clauses changed", "Ours, s", "CPU", "Docxodus, s", "CPU", "Times faster", "Our words", "Its words"]
    print_table([*headings, "Ours holds", "Its holds"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary).resolve()))
