"""Running one core tool in this process, and printing its outcome."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from office_mcp.cli.terminal_output import failure_lines, outcome_lines, printable
from office_mcp.engine.engine import Engine
from office_mcp.engine.outcome import Call
from office_mcp.errors import OfficeError
from office_mcp.model.arguments import Json
from office_mcp.settings import Settings
from office_mcp.tools.core import TOOLSET
from office_mcp.tools.passwords import run_with_passwords

_TICK_SECONDS = 2


def _for_a_shell(settings: Settings) -> Settings:
    """One lasting name, so that `undo` finds an earlier command's edit; and relative paths that start here."""
    here = Path.cwd().resolve()
    roots = [here, *settings.allowed_roots] if settings.allows(here) else settings.allowed_roots
    agent = settings.agent if "agent" in settings.model_fields_set else "command-line"
    return settings.model_copy(update={"agent": agent, "allowed_roots": list(dict.fromkeys(roots))})


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[float, float | None, str], None]]:
    """Quick work shows nothing. Longer work shows its latest stage on stderr, at each tick."""
    stage, over, began = "Working", threading.Event(), time.monotonic()

    def note(done: float, total: float | None, message: str) -> None:
        nonlocal stage
        stage = message

    def tick() -> None:
        while not over.wait(_TICK_SECONDS):
            click.echo(f"{printable(stage)} ({time.monotonic() - began:.0f} s)", err=True)

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield note
    finally:
        over.set()


def call_tool(settings: Settings, name: str, arguments: Json, as_json: bool) -> None:
    tool = next(tool for tool in TOOLSET.tools if tool.tool == name)
    try:
        with contextlib.closing(Engine(_for_a_shell(settings))) as engine, _progress() as progress:
            outcome = run_with_passwords(tool.parse(arguments, name), engine, Call(name, progress=progress))
    except OfficeError as error:
        if as_json:
            details = {"code": error.code.name, "message": error.message, "quote": error.quote, "fix": error.fix}
            head = {"ok": False, "app": error.app or "all"} | ({"edit": error.edit} if error.edit else {})
            click.echo(json.dumps(head | {"error": details | {"retryable": error.code.retryable}}))
        else:
            click.echo("\n".join(failure_lines(error)), err=True)
        raise click.exceptions.Exit(1) from error
    if as_json:
        facts = {key: value for key in ("app", "backend", "edit", "plan", "undo") if (value := getattr(outcome, key))}
        click.echo(json.dumps({"ok": True} | facts | {"data": outcome.data}))
    else:
        click.echo("\n".join(outcome_lines(outcome)))
