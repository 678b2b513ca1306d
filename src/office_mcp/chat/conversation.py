"""The messages so far, kept on disk so that they outlast the page and the process."""

import hashlib
import os
import threading
import time
from typing import Literal

from pydantic import BaseModel, ValidationError

from office_mcp.chat.stored_passwords import mask_file, masked_line, opens_encrypted_file, passwords_in
from office_mcp.model.arguments import Json, decode_json_text
from office_mcp.settings import Settings
from office_mcp.storage import private_folder

_CONTEXT_CHARACTERS = 120_000
_CUT_OFF = "The call was cut off, and its outcome is unknown. Look before repeating it."


class ToolCall(BaseModel):
    """A model's call of one tool."""

    id: str
    name: str
    arguments: str
    extra: Json = {}
    """The provider's own fields, which go back to the same model."""

    def for_model(self, with_extra: bool) -> Json:
        # An endpoint may parse earlier calls, and would then refuse every later request for one broken call.
        arguments = self.arguments if isinstance(decode_json_text(self.arguments), dict) else "{}"
        call = {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": arguments}}
        return self.extra | call if with_extra else call


class Message(BaseModel):
    """One stored message: the user's, the model's, a tool's answer, or a notice of ours."""

    version: Literal[1] = 1
    role: Literal["user", "assistant", "tool", "notice", "files"]
    """A notice is ours, for the user alone. `files` tells both the user and the model of an upload or a withdrawal."""
    text: str = ""
    calls: list[ToolCall] = []
    answers: str | None = None
    """The id of the call that a tool message answers."""
    failed: bool = False
    pictures: list[str] = []
    """PNG files in Base64."""
    model: str | None = None
    """The model that wrote an assistant's message."""
    extra: Json = {}
    """The provider's own fields, which go back to the same model."""

    def for_model(self, model: str) -> Json:
        with_extra = self.model == model
        message: Json = {"role": "assistant", "content": self.text}
        if self.calls:
            message["tool_calls"] = [call.for_model(with_extra) for call in self.calls]
        return self.extra | message if with_extra else message


class Conversation:
    """The messages about one output folder, stored one to a line."""

    def __init__(self, settings: Settings) -> None:
        name = hashlib.sha256(os.fsencode(settings.outputs)).hexdigest()[:16]
        private_folder(settings.state_dir)
        self._path = private_folder(settings.state_dir / "chat") / f"{name}.jsonl"
        self._changed = threading.Condition()
        self._path.touch(0o600)
        self._passwords: set[str] = set()
        self._is_stored = True
        for path in self._path.parent.glob("*.jsonl"):
            mask_file(path, self._passwords)
        self.messages = [message for line in self._path.read_bytes().splitlines() if (message := _read(line))]

    def add(self, message: Message) -> None:
        """Append a message. The passwords in its calls stay in memory, and are masked on disk."""
        with self._changed:
            if given := {password for call in message.calls for password in passwords_in(call.arguments)}:
                self._passwords |= given
                mask_file(self._path, self._passwords)
            # From here on, any message may repeat the content of an encrypted file.
            self._is_stored &= not any(opens_encrypted_file(call.arguments) for call in message.calls)
            if self._is_stored:
                with self._path.open("a", encoding="utf-8") as file:
                    # The line break comes first, so that a line which a crash cut short spoils no other.
                    file.write("\n" + masked_line(message.model_dump_json(), self._passwords))
            self.messages = [*self.messages, message]
            self._changed.notify_all()

    def start_anew(self) -> None:
        """Begin an empty conversation. The old conversation stays in the state folder."""
        with self._changed:
            self._path.replace(self._path.with_suffix(f".{time.time_ns()}.jsonl"))
            self._path.touch(0o600)
            self.messages, self._is_stored = [], True

    def grew(self, seen: int, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: len(self.messages) != seen, seconds)

    def for_model(self, model: str) -> list[Json]:
        """The latest exchanges that fit, whole, in the endpoint's form."""
        exchanges: list[list[Json]] = []
        answers = {message.answers: message.text for message in self.messages if message.role == "tool"}
        news: list[str] = []
        for message in self.messages:
            if message.role == "files":
                news.append(f"[{message.text}]")
            elif message.role == "user":
                # In one message, since some models insist that the user and the assistant take turns.
                exchanges.append([{"role": "user", "content": "\n".join([*news, message.text])}])
                news = []
            elif message.role == "assistant" and exchanges:
                exchanges[-1].append(message.for_model(model))
                # Endpoints refuse a call that has no answer.
                exchanges[-1] += [
                    {"role": "tool", "tool_call_id": call.id, "content": answers.get(call.id, _CUT_OFF)}
                    for call in message.calls
                ]
        kept, room = list[Json](), _CONTEXT_CHARACTERS
        for exchange in reversed(exchanges):
            room -= len(str(exchange))
            if room < 0 and kept:
                break
            kept[:0] = exchange
        return kept


def _read(line: bytes) -> Message | None:
    try:
        return Message.model_validate_json(line)
    except ValidationError:
        return None
