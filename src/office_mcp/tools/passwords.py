"""The arguments by which a tool opens encrypted files."""

import logging
import traceback
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from office_mcp.common.keyring import Keyring, using_passwords
from office_mcp.engine.outcome import Call, Outcome
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.tools.tool import Tool

if TYPE_CHECKING:
    from office_mcp.engine.engine import Engine

log = logging.getLogger(__name__)

Password = Annotated[str, Field(min_length=1, max_length=255)]


class PasswordTool(Tool):
    """A tool that can open encrypted files. Listings show its own arguments before these."""

    password: Password | None = Field(default=None, repr=False)
    """For an encrypted file. It is never stored."""
    other_passwords: Annotated[list[Password], Field(max_length=10, repr=False)] = []
    """For further encrypted files."""

    @classmethod
    def input_schema(cls) -> Json:
        schema = super().input_schema()
        for name in PasswordTool.model_fields:
            schema["properties"][name] = schema["properties"].pop(name)
        return schema

    def passwords(self) -> list[str]:
        return [*filter(None, [self.password]), *self.other_passwords]


def run_with_passwords(tool: Tool, engine: "Engine", call: Call) -> Outcome:
    """Run a tool. Its passwords, if it has any, are known to the engine for that long."""
    with using_passwords(tool.passwords()) as keyring:
        try:
            return _with_unused_password_warning(tool.run(engine, call), keyring)
        except Exception as crash:
            if isinstance(crash, OfficeError) or not keyring.is_confidential:
                raise
            # An exception's text may quote the document, so the log gets only its type and its place.
            kind, frames = type(crash).__name__, "".join(traceback.format_tb(crash.__traceback__))
            log.error("%s failed on an encrypted document with %s\n%s", call.tool, kind, frames)
            message = f"The server failed unexpectedly ({kind}). Its log has the details."
            raise OfficeError(Code.INTERNAL_ERROR, message) from None


def _with_unused_password_warning(outcome: Outcome, keyring: Keyring) -> Outcome:
    """A caller who gave a password may believe that it has encrypted the file."""
    if not keyring.given or keyring.used or outcome.data is None:
        return outcome
    message = "The password opened nothing: it is wrong, or no file here is encrypted. To encrypt one, use "
    warning = {"kind": "password_unused", "document": outcome.data.get("document")}
    warning["message"] = message + 'office_export with options {"encrypt": true}.'
    return replace(outcome, data=outcome.data | {"warnings": [*outcome.data.get("warnings", []), warning]})
