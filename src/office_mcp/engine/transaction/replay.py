"""Exporting a journalled transaction as operations and checks that can run again on other files."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from office_mcp.common.keyring import current_keyring
from office_mcp.common.masking import iter_passwords, mask_passwords, mask_passwords_in_code
from office_mcp.engine.apps import app_named
from office_mcp.engine.routing.synced import is_address
from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Entry
from office_mcp.engine.transaction.requests import REQUEST, WITHHELD, withhold
from office_mcp.errors import Code, OfficeError
from office_mcp.links.discovery import read_saved_links, source_of
from office_mcp.model.app import App
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.report import Report
from office_mcp.model.view import compact
from office_mcp.settings import Settings

_DOCUMENT_ARGUMENTS = ("document", "workbook", "revised")
# Some of these take a range or a name too, so only a value with a file's extension counts.
_FILE_ARGUMENTS = ("path", "source", "data", "template", "backup", "to", "file", "image", "picture", "copies", "other")
_EXTENSION = re.compile(
    r"(?i)\.(do[ct][xm]?|xl[st][xmb]?|p(pt|ps|ot)[xm]?|thmx|od[tsp]|rtf|mp[ptx]|xml|xer|[ct]sv|txt|md"
    r"|png|jpe?g|gif|bmp|tiff?|webp|svg)$"
)
# Their keys are the user's own headings.
_USER_DATA = ("rows", "values", "fields")
_SECRET_IN_URL = re.compile(r"(?i)://[^/\s:@]+:[^/\s@]+@|[?&](\w*token|\w*secret|api_?key|sig|password|pwd)=[^&\s]")
_LARGEST_EXPORTED = 30_000
_AGAIN = "Preview the operations once more; a plan can be exported."


class Replacement(Arguments):
    """A file of an exported transaction, or a folder of them, and what takes its place."""

    old: str = Field(min_length=1)
    new: str = Field(min_length=1)


def _not_exportable(reason: str, fix: str, quote: object = None) -> OfficeError:
    return OfficeError(Code.INVALID_OPERATION, f"That entry cannot be exported. {reason}", quote=quote, fix=fix)


def _too_large() -> OfficeError:
    fix = "Keep bulk data and pictures in files, and let the operations name those."
    return _not_exportable("One of its operations is larger than a reply can hold.", fix)


def _stored_request(services: Services, entry: Entry, report: Report) -> Json:
    if entry.kind not in ("edit", "preview") or entry.status not in ("applied", "undone"):
        fix, quote = "Name an edit that landed, or a plan.", {"kind": entry.kind, "status": entry.status}
        raise _not_exportable("It is not an edit of content that landed.", fix, quote)
    request: Json | None = services.journal.detail(entry, REQUEST)
    if request:
        if request.get("too_large"):
            raise _too_large()
        return request
    previewed = services.journal.entry(entry.source) if entry.source else entry
    if previewed and (plan := services.journal.detail(previewed, "plan")):
        if previewed is not entry:
            message = "These are the checks of its preview. Any that were added on applying it were not recorded."
            report.warn("checks_from_preview", message)
        return dict(plan["request"])
    if services.journal.detail(entry, "outcome") is None:
        days = services.settings.snapshot_days
        raise _not_exportable(f"Its details are no longer kept; they expire after {days:g} days.", _AGAIN)
    reason = (
        "Only its low-level steps were recorded, which hold that day's results and fit no other file. "
        "That is so for the first release's edits without a preview, and for a restored backup."
    )
    raise _not_exportable(reason, _AGAIN)


def _without_defaults(app: App, stored: Json) -> Json:
    """The shortest form that means the same. One with a withheld value cannot be parsed, and stays whole."""
    arguments = {name: value for name, value in stored.items() if name != "document"}
    key, parse = ("op", app.stored_operation) if "op" in stored else ("check", app.parse_check)
    with contextlib.suppress(OfficeError):
        parsed = parse(arguments)
        short = {key: stored[key], **parsed.model_dump(mode="json", exclude_defaults=True)}
        if parse(short).model_dump(mode="json") == parsed.model_dump(mode="json"):
            return {"document": stored["document"], **short}
    return stored


def _without_secrets(arguments: Json, passwords: Sequence[str]) -> Json:
    def is_secret(text: str) -> bool:
        return bool(_SECRET_IN_URL.search(text)) or mask_passwords_in_code(mask_passwords(text, passwords)) != text

    secrets = ["password", "find"] if arguments.get("op") == "redact" else ["password"]
    return withhold(arguments, is_secret) | {name: WITHHELD for name in secrets if arguments.get(name)}


def _map_files(value: Any, change: Callable[[str], str], name: str = "") -> Any:
    if isinstance(value, dict) and name not in _USER_DATA:
        return {key: _map_files(each, change, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_map_files(each, change, name) for each in value]
    if isinstance(value, str) and (
        name in _DOCUMENT_ARGUMENTS or (name in _FILE_ARGUMENTS and _EXTENSION.search(value))
    ):
        return change(value)
    return value


class _Files:
    """Gives each file's replacement, and keeps a list of the files that it was asked about."""

    def __init__(self, settings: Settings, replacements: Sequence[Replacement]) -> None:
        self._settings = settings
        self._new = {settings.resolve(each.old): settings.allowed_path(each.new) for each in replacements}
        self.unused = set(self._new)
        self.listed: dict[str, str] = {}

    def replace(self, reference: str) -> str:
        path = self._settings.resolve(reference)
        is_file = _EXTENSION.search(reference) and not is_address(reference)
        was = now = str(path) if is_file else reference
        # A file's own replacement comes before its folder's.
        for old in [path, *path.parents] if is_file else [path]:
            if old in self._new:
                self.unused.discard(old)
                now = str(self._new[old] / path.relative_to(old))
                break
        self.listed[was] = now
        return now


def _link_sources(services: Services, document: Path) -> dict[str, Path] | None:
    """Each link's source by its name in lower case. None if the saved file does not tell."""
    if not services.settings.allows(document) or services.link_index.saved_links(document).obstacle:
        return None
    try:
        links = read_saved_links(document)
    except (OSError, OfficeError):
        return None
    sources = {link.name.casefold(): source_of(services.settings, document, link.workbook) for link in links}
    return {name: source for name, source in sources.items() if source} or None


def _redirect(services: Services, refresh: Json, files: _Files, report: Report) -> Iterator[Json]:
    """A copy of last month's report still links to last month's workbook, and would be refreshed from that."""
    moved: Json = _map_files(refresh, files.replace)
    if (sources := _link_sources(services, Path(refresh["document"]))) is None:
        message = "The saved document does not show its links' sources. If those change, give refresh_links `workbook`."
        report.warn("link_sources_unknown", message, document=moved["document"])
        yield moved
        return
    groups: dict[Path | None, list[str]] = {}
    for name in refresh.get("links") or sources:
        groups.setdefault(sources.get(name.casefold()), []).append(name)
    now = {source: files.replace(str(source)) for source in groups if source}
    if all(str(source) == path for source, path in now.items()):
        yield moved
        return
    for source, names in groups.items():
        yield moved | ({"links": names} if len(groups) > 1 else {}) | ({"workbook": now[source]} if source else {})


def export_transaction(
    services: Services, entry: Entry, replacements: Sequence[Replacement]
) -> tuple[list[Json], Json]:
    """Returns the operations, and the other facts: `expect`, `files` and `warnings`.

    Raises INVALID_OPERATION for an entry that cannot be exported.
    """
    report, files = Report(), _Files(services.settings, replacements)
    request = _stored_request(services, entry, report)
    apps = {part.name: app_named(part.app) for part in entry.parts}
    passwords = [*iter_passwords(request["operations"]), *current_keyring().given]

    def tidy(stored: Json) -> Json:
        # One document may have been named in two ways, of which the entry has one.
        app = apps.get(stored["document"]) or services.router.route(stored["document"]).app
        if "op" in stored and stored["op"] not in app.public_operations:
            fix = "Repeat it with the tool that made it."
            raise _not_exportable("It used an operation that office_edit does not offer.", fix, {"tool": entry.tool})
        return _without_secrets(_without_defaults(app, stored), passwords)

    operations: list[Json] = []
    for operation in map(tidy, request["operations"]):
        if operation["op"] == "refresh_links" and not operation.get("workbook"):
            operations += _redirect(services, operation, files, report)
        else:
            operations.append(_map_files(operation, files.replace))
    expect = [_map_files(tidy(check), files.replace) for check in request["expect"]]
    if files.unused:
        quote = {"old": str(min(files.unused)), "files": list(files.listed)[:50]}
        fix = "Give one of its files as `old`, or a folder that holds some."
        raise OfficeError(Code.ITEM_NOT_FOUND, "The transaction has no such file to replace.", quote=quote, fix=fix)
    if any(len(compact(operation)) > _LARGEST_EXPORTED for operation in operations):
        raise _too_large()
    _warn(report, operations, expect)
    listed = [{"path": now} | ({"was": was} if was != now else {}) for was, now in files.listed.items()]
    return operations, {"expect": expect, "files": listed, "warnings": report.warnings}


def _warn(report: Report, operations: Sequence[Json], expect: Sequence[Json]) -> None:
    secret = [number for number, each in enumerate(operations, 1) if compact(WITHHELD) in compact(each)]
    if secret or compact(WITHHELD) in compact(expect):
        message = "Passwords and other secrets are left out. Replace each `withheld` object by its value."
        report.warn("secrets_withheld", message, operations=secret[:50])
    if forced := [number for number, each in enumerate(operations, 1) if each.get("force")]:
        message = "These have `force`, which was agreed for the old files. Preview what they lose in the new ones."
        report.warn("forced", message, operations=forced[:50])
