"""Running a caller's Python in a sandbox, on copies of documents. The files that it writes are saved as exports are."""

import contextlib
import os
import threading
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from office_mcp.engine import policy
from office_mcp.engine.cancellation import begin_writing
from office_mcp.engine.outcome import Call, Outcome
from office_mcp.engine.routing.encrypted import is_encrypted_document
from office_mcp.engine.routing.synced import is_address
from office_mcp.engine.routing.targets import key_of
from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Part
from office_mcp.engine.transaction.commits import file_of, lock_file, require_free, write_file
from office_mcp.engine.transaction.drafting import drafting
from office_mcp.engine.transaction.drafts import Draft
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.report import with_document
from office_mcp.ooxml import disk
from office_mcp.ooxml.protections import Sources
from office_mcp.rendering.progress import with_step_numbers
from office_mcp.sandbox import supervision
from office_mcp.sandbox.folders import Listing, is_file, is_folder, staged_job
from office_mcp.sandbox.job import Job
from office_mcp.sandbox.selection import SandboxFinder

_MOST_PICTURES = 4
_PICTURE_WIDTH = 1600
_AT_ONCE = 4


class PythonRunner:
    """Runs code for `execute_python`, a few runs at a time."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._sandbox_finder = SandboxFinder(services.settings)
        self._places = threading.BoundedSemaphore(_AT_ONCE)

    def execute(self, call: Call, code: str, references: Sequence[str]) -> Outcome:
        services, settings = self._services, self._services.settings
        sandbox = self._sandbox_finder.sandbox()
        documents, sources, warnings = self._documents(references)
        if not self._places.acquire(timeout=settings.execution_timeout_seconds):
            raise OfficeError(Code.COMMAND_TIMEOUT, f"{_AT_ONCE} other runs are still busy.", fix="Try again shortly.")
        with contextlib.ExitStack() as stack:
            stack.callback(self._places.release)
            job, earlier = stack.enter_context(staged_job(settings, documents))
            folder = Part(key_of(str(settings.outputs)), str(settings.outputs), "all", "file")
            # Noted as failed until it is known to be otherwise, so that a crash cannot hide a run.
            entry = services.new_entry("export", call, "failed", "execute_python", [folder, *sources])
            services.journal.record(entry, {"code": code})
            run = supervision.run(sandbox, job, code, with_step_numbers(call.progress))
            begin_writing()
            saver = _OutputSaver(services, call, job, earlier, [file_of(part) for part in sources])
            if run.outputs is not None:
                saver.gather(run.outputs)
        error = run.error.model_dump() if run.error else None
        if saver.not_saved and not error:
            error = {"type": "OutputNotSaved", "message": "The code ran, but not_saved lists files that were not kept."}
        entry.status, entry.error = ("failed", error["type"]) if error else ("applied", None)
        services.journal.record(entry)
        data: Json = {"success": not error, "stdout": run.stdout, "stderr": run.stderr, "result": run.result}
        data |= {"artifacts": saver.artifacts, "execution_time_ms": run.milliseconds, "error": error}
        inputs = [
            {"document": part.name, "path": f"/inputs/{name}"} for part, name in zip(sources, documents, strict=True)
        ]
        extras = {"inputs": inputs, "removed": saver.removed, "not_saved": saver.not_saved}
        extras["warnings"] = warnings + saver.warnings
        data |= {"sandbox": sandbox.name} | {name: items for name, items in extras.items() if items}
        return Outcome("all", data, pictures=_pictures(saver.pngs), failed=bool(error))

    def _documents(self, references: Sequence[str]) -> tuple[dict[str, bytes], list[Part], list[Json]]:
        targets = {target.key: target for target in map(self._services.router.route, references)}.values()
        contents: dict[str, bytes] = {}
        warnings: list[Json] = []
        with drafting(self._services) as drafts:
            for draft in map(drafts.of, targets):
                if (name := _file_name(draft)).casefold() in map(str.casefold, contents):
                    fix = "Pass them in separate calls, or export one under another name."
                    raise OfficeError(Code.AMBIGUOUS_TARGET, "Two documents have one file name.", quote=name, fix=fix)
                if is_encrypted_document(draft.target):
                    message = "The document is encrypted, and the sandbox would need a readable copy on the disk."
                    fix = 'Use the sql view. If the user agrees, office_export with {"encrypt": false} makes a copy.'
                    raise OfficeError(Code.PASSWORD_PROTECTED, message, quote=draft.name, fix=fix)
                with draft.reading():
                    contents[name] = draft.content()
                warnings += with_document(draft.report.warnings, draft.name)
        return contents, [target.part() for target in targets], warnings


def _file_name(draft: Draft) -> str:
    if draft.location is None:
        return draft.name + draft.target.app.storage.extension(draft.content())
    if is_address(draft.location):
        return PureWindowsPath(unquote(draft.location.partition("?")[0])).name
    path = Path(draft.location)
    return path.with_suffix(draft.conversion.extension).name if draft.conversion else path.name


class _OutputSaver:
    """Carries what the code changed in its copy over to the real output folder."""

    def __init__(self, services: Services, call: Call, job: Job, earlier: Listing, made_from: Sources) -> None:
        self._made_from = made_from
        self._services = services
        self._call = call
        self._job = job
        self._earlier = earlier
        self.artifacts: list[Json] = []
        self.removed: list[Json] = []
        self.not_saved: list[Json] = []
        self.warnings: list[Json] = []
        self.pngs: list[bytes] = []

    def gather(self, outputs: Listing) -> None:
        for name, status in sorted(self._earlier.items(), reverse=True):
            # A link left in a file's place is dropped, and is no reason to lose the file.
            gone = name not in outputs or (is_file(status) and is_folder(outputs[name]))
            if gone and is_file(status):
                self._carry(name, removing=True)
            elif gone and is_folder(status) and self._services.settings.policy == "full":
                with contextlib.suppress(OSError):
                    (self._services.settings.outputs / name).rmdir()
        for name, status in sorted(outputs.items()):
            if is_file(status) and _mark(status) != _mark(self._earlier.get(name)):
                self._carry(name, removing=False)
            elif not (is_file(status) or is_folder(status)):
                self.warnings.append({"kind": "not_a_file", "path": name, "message": "Links and pipes are not kept."})

    def _carry(self, name: str, removing: bool) -> None:
        services, path = self._services, self._services.settings.outputs / name
        try:
            policy.require_writing(services.settings)
            if removing:
                policy.require_full(services.settings, "removing a file")
            if not name.isprintable():
                raise OfficeError(Code.INVALID_ARGUMENT, "The name is not printable text.")
            if os.path.realpath(path) != str(path):
                raise OfficeError(Code.PATH_NOT_ALLOWED, "The output folder has a link there, which is not followed.")
            content = None if removing else disk.read_bytes(self._job.outputs / name)
            with lock_file(services, path), disk.translate_os_errors(path):
                edit = self._write(name, path, content)
        except OfficeError as error:
            self.not_saved.append({"path": name, "code": error.code.name, "message": error.message})
            return
        undoable = {"edit": edit} if edit else {}
        if content is None:
            self.removed.append({"path": name} | undoable)
        else:
            self.artifacts.append({"path": name, "size_bytes": len(content)} | undoable)
            self.pngs += [content] if name.lower().endswith(".png") and len(self.pngs) < _MOST_PICTURES else []

    def _write(self, name: str, path: Path, content: bytes | None) -> str | None:
        """The id that brings back what was replaced, if anything was."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(path):
            if content is not None:
                disk.create(path, content, self._made_from)
            return None
        if _mark(path.lstat()) != _mark(self._earlier.get(name)):
            raise OfficeError(Code.CONFLICT, "Something else changed the file during the run; its version stands.")
        require_free(self._services, path)
        summary = f"{'removal' if content is None else 'replacement'} of {name}"
        entry = self._services.new_entry("export", self._call, "pending", summary, [])
        write_file(self._services, entry, "all", path, disk.read_bytes(path), content, self._made_from)
        return entry.id


def _mark(status: os.stat_result | None) -> tuple[int, int] | None:
    return status and (status.st_size, status.st_mtime_ns)


def _pictures(pngs: Sequence[bytes]) -> list[bytes]:
    """Anything that only has a PNG's name, or is too large for a client, would make it reject the whole reply."""
    if not pngs:
        return []
    from office_mcp.rendering import raster

    shown = []
    for png in pngs:
        with contextlib.suppress(OfficeError):
            shown.append(raster.fitted_png(png, _PICTURE_WIDTH, raster.REPLY_BYTES // len(pngs)))
    return shown
