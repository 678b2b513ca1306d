"""Hashes by which a repeated request and a stored plan are recognised."""

import json

from office_mcp.engine.outcome import Request
from office_mcp.engine.store.sealing import keyed_digest
from office_mcp.model.arguments import Json
from office_mcp.ooxml.disk import content_hash
from office_mcp.ooxml.passwords import slow_digest


def digest_of(data: object) -> str:
    return content_hash(json.dumps(data, sort_keys=True).encode())


def hide_password(operation: Json, salt: str | None = None) -> Json:
    """The operation without its password, which could be guessed quickly from a digest. With `salt`, a slow hash takes
    its place.
    """
    if not (password := operation.get("password")):
        return operation
    return operation | {"password": slow_digest(password, salt) if salt else True}


def request_digest(request: Request, request_id: str) -> str:
    """The digest of a request's arguments.

    It leaves out the documents, so that a retry may name them in another way.
    """
    items = [hide_password(item, request_id) for item in (*request.operations, *request.expect)]
    return keyed_digest(digest_of([item | {"document": None} for item in items]))
