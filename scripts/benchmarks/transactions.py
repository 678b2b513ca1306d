"""How the cost of a transaction grows with its length, for every operation of every app.

Usage: python scripts/benchmarks/transactions.py [--items N] [--cap SECONDS] [an app, or app.operation]...

The document grows with the transaction. On one of a fixed size, work that every step repeats over the whole document
would look linear. The engine runs in this process, and times are its CPU seconds, without Project's scheduler.
"""

import argparse
import contextlib
import gc
import importlib
import json
import math
import os
import re
import shutil
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import openpyxl
from harness import ROOT, print_table
from PIL import Image
from workloads import PICTURE, PLAN, TEXT_FILE, WORKBOOK, Json, Workloads

from office_mcp.engine.apps import app_named
from office_mcp.engine.engine import Engine
from office_mcp.engine.outcome import Call, Outcome, Request
from office_mcp.errors import OfficeError
from office_mcp.model.app import APP_NAMES
from office_mcp.settings import Settings

GROWTH, TARGET = 10, 12


class Stopped(BaseException):
    """A transaction ran into the cap."""


@dataclass(frozen=True)
class Result:
    document: Path
    seconds: float
    ids: dict[str, str]
    """What the transaction made, by the names that later workloads use: `$edit`, `$comment0` and so on."""


def workloads_of(app: str) -> Workloads:
    workloads: Workloads = importlib.import_module(f"workloads.{app}").WORKLOADS
    # The rest are every app's backups, permissions and leases, which change records and no document.
    own = {name for name, kind in app_named(app).public_operations.items() if ".engine." not in kind.__module__}
    if odd := own ^ (workloads.operations.keys() | workloads.needing_office):
        sys.exit(f"workloads/{app}.py and the app disagree about: {', '.join(sorted(odd))}")
    return workloads


class Bench:
    """One app's workloads at one size, in a folder of their own."""

    def __init__(self, engine: Engine, folder: Path, workloads: Workloads, items: int, cap: float) -> None:
        self._engine, self._folder, self._workloads, self._items, self._cap = engine, folder, workloads, items, cap
        self._results: dict[str | None, Result] = {}
        self._stopped: set[str | None] = set()
        folder.mkdir()
        Image.new("RGB", (8, 8)).save(folder / PICTURE)
        (folder / TEXT_FILE).write_text("k,n\na,1\nb,2\n")
        task = (
            "<Task><ID>1</ID><Name>Build</Name><Start>2027-03-01T08:00:00</Start><Finish>2027-03-05T17:00:00</Finish>"
        )
        (folder / PLAN).write_text(f"<Project><Tasks>{task}</Task></Tasks></Project>")
        engine.services.settings.outputs.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / TEXT_FILE, engine.services.settings.outputs)
        book = openpyxl.Workbook()
        book.worksheets[0].title = "S"
        for row in (["k", "n"], ["a", 5], ["b", 6]):
            book.worksheets[0].append(row)
        book.save(folder / WORKBOOK)

    def result(self, operation: str | None) -> Result:
        """None stands for building the document."""
        if operation in self._stopped:
            raise Stopped
        if operation not in self._results:
            try:
                self._results[operation] = self._run(operation) if operation else self._build()
            except Stopped:
                self._stopped.add(operation)
                raise
        return self._results[operation]

    def _build(self) -> Result:
        path = self._folder / f"start.{self._workloads.extension}"
        operations = self._workloads.build(path, self._items)
        if not path.exists():
            self._engine.create(Call("benchmark"), str(path))
        if operations:
            self._edit(path, operations)
        return Result(path, 0, {})

    def _run(self, operation: str) -> Result:
        workload = self._workloads.operations[operation]
        start = self.result(workload.after)
        path = Path(shutil.copy(start.document, start.document.with_stem(operation)))
        text = json.dumps([{"op": operation, **arguments} for arguments in workload.transaction(self._items)])
        # A snapshot serves only the document that it was taken of.
        path = start.document if "$edit" in text else path
        text = re.sub(r"\$\w+", lambda name: start.ids[name[0]], text)
        text = re.sub(
            r'"(\w+\.(?:png|xml|csv|docx|xlsx|pptx))"', lambda name: json.dumps(str(self._folder / name[1])), text
        )
        if workload.preparation:
            self._edit(path, [workload.preparation(self._items)])
        gc.collect()
        began = time.process_time()
        outcome = self._edit(path, json.loads(text), began + self._cap)
        seconds = time.process_time() - began
        return Result(path, seconds, {"$edit": outcome.edit or ""} | self._comment_ids(path, operation))

    def _comment_ids(self, path: Path, operation: str) -> dict[str, str]:
        if (path.suffix, operation) != (".docx", "add_comment"):
            return {}
        with zipfile.ZipFile(path) as archive:
            ids = re.findall(r'paraId="(\w+)"', archive.read("word/commentsExtended.xml").decode())
        return {f"$comment{number}": id for number, id in enumerate(ids)}

    def _edit(self, path: Path, operations: list[Json], deadline: float = math.inf) -> Outcome:
        def stop_if_late(*progress: object) -> None:
            if time.process_time() > deadline:
                raise Stopped

        return self._engine.edit(Call("benchmark", progress=stop_if_late), Request(str(path), operations))


def measure(operation: str, warm_up: Bench, small: Bench, large: Bench) -> list[object]:
    """The two times and the growth, or why there are none."""
    try:
        warm_up.result(operation)
        first, second = small.result(operation).seconds, large.result(operation).seconds
    except Stopped:
        return ["", "", "stopped"]
    except OfficeError as error:
        return ["", "", f"failed: {error.message}"]
    return [first, second, second / first]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("only", nargs="*")
    parser.add_argument("--items", type=int, default=30)
    parser.add_argument("--cap", type=float, default=6)
    given = parser.parse_args()
    apps = {
        app: workloads_of(app) for app in APP_NAMES if not given.only or app in {n.split(".")[0] for n in given.only}
    }
    os.environ["OFFICE_MCP_ALLOWED_ROOTS"] = str(folder)
    os.environ["OFFICE_MCP_STATE_DIR"] = str(folder / ".state")
    os.environ.setdefault("OFFICE_MCP_CACHE_DIR", str(ROOT / ".tools/cache"))
    # As the server does.
    gc.freeze()
    gc.set_threshold(50_000)
    sizes = (2, given.items, GROWTH * given.items)
    with contextlib.closing(Engine(Settings())) as engine:
        for app, workloads in apps.items():
            benches = [Bench(engine, folder / f"{app}-{items}", workloads, items, given.cap) for items in sizes]
            chosen = [n for n in workloads.operations if not given.only or {app, f"{app}.{n}"} & set(given.only)]
            rows = [[f"`{name}`", *measure(name, *benches)] for name in chosen]
            print_table([app, f"{sizes[1]} items, CPU s", f"{sizes[2]} items", "Growth"], rows)
            met = sum(isinstance(row[3], float) and row[3] <= TARGET for row in rows)
            print(f"{met} of {len(rows)} grow at most {TARGET} times.\n", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
