"""A server's usable replies on disk, one file for each request, so that none is paid for twice."""

import json
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ...core.errors import AdvcorefError
from ...core.files import check_version, json_hash, write_text
from ...core.runs import now
from ...evaluation.store import Typed
from ..isolation import Unusable

FORMAT_VERSION = 2  # version 1 has no `received`, and also holds replies that were no answer
SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


class Reply(NamedTuple):
    text: str
    received: datetime


class Reuse(Typed):
    """How far a resolver's answers rest on replies that an earlier call stored. The ages are in seconds."""

    reused: int
    new: int
    oldest_age: float
    newest_age: float

    def __str__(self) -> str:
        ages = " to ".join(dict.fromkeys(map(_duration, (self.newest_age, self.oldest_age))))
        return f"{self.reused:,} of {self.reused + self.new:,} replies are from earlier calls, {ages} old"


class Replies:
    """The replies to requests that differ only in their prompt.

    Args:
        folder: holds the files.
        request: all else that the server is told, with its address and without the key.
        fresh: ignore the replies of earlier calls. A new reply then replaces the old one.
    """

    def __init__(self, folder: Path, request: Mapping[str, object], *, fresh: bool = False):
        self.folder, self.request, self.fresh = folder, request, fresh
        self._new: set[Path] = set()
        self._reused: dict[Path, datetime] = {}

    def find(self, prompt: str) -> Reply | None:
        path = self._path(prompt)
        if self.fresh and path not in self._new:
            return None
        try:
            stored = json.loads(path.read_bytes())
            check_version(stored["format_version"], FORMAT_VERSION, path)
            if stored.get("is_cut_off") or not isinstance(stored["reply"], str):
                return None
            if stored["format_version"] == 1:
                return Reply(stored["reply"], datetime.fromtimestamp(path.stat().st_mtime, UTC))
            return Reply(stored["reply"], datetime.fromisoformat(stored["received"]))
        except (FileNotFoundError, ValueError, LookupError, TypeError):  # a damaged reply is asked for again
            return None
        except (AdvcorefError, OSError) as error:
            raise Unusable(str(error)) from None

    def store(self, prompt: str, text: str) -> None:
        stored = {"format_version": FORMAT_VERSION, "model": self.request["model"], "received": now()}
        try:
            write_text(self._path(prompt), json.dumps(stored | {"reply": text}) + "\n")
        except AdvcorefError as error:
            raise Unusable(f"{error} Give a folder for the replies with replies=DIR.") from None
        self._new.add(self._path(prompt))

    def note_used(self, prompt: str, reply: Reply) -> None:
        if (path := self._path(prompt)) not in self._new:
            self._reused[path] = reply.received

    def reuse(self) -> Reuse | None:
        """None if no reply of an earlier call has been used."""
        ages = [max(round(time.time() - received.timestamp()), 0) for received in self._reused.values()]
        if not ages:
            return None
        return Reuse(reused=len(ages), new=len(self._new), oldest_age=max(ages), newest_age=min(ages))

    def _path(self, prompt: str) -> Path:
        return self.folder / f"{json_hash({**self.request, 'prompt': prompt})[:32]}.json"


def _duration(seconds: float) -> str:
    unit = next((unit for unit, length in SECONDS_IN.items() if seconds >= length), "second")
    count = int(seconds // SECONDS_IN[unit])
    return f"{count:,} {unit}{'s' * (count != 1)}"
