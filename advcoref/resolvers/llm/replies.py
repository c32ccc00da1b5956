"""A server's replies on disk, one file for each request, so that none is paid for twice."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...core.errors import AdvcorefError
from ...core.files import check_version, json_hash, write_text
from ..isolation import Unusable

FORMAT_VERSION = 1


class Reply(NamedTuple):
    text: str
    is_cut_off: bool  # at a limit on tokens


class Replies:
    """The replies to requests that differ only in their prompt. `request` holds the rest, but no key."""

    def __init__(self, folder: Path, request: Mapping[str, object]):
        self.folder, self.request = folder, request

    def find(self, prompt: str) -> Reply | None:
        path = self._path(prompt)
        try:
            stored = json.loads(path.read_bytes())
            check_version(stored["format_version"], FORMAT_VERSION, path)
            return Reply(stored["reply"], stored["is_cut_off"]) if isinstance(stored["reply"], str) else None
        except (FileNotFoundError, ValueError, LookupError, TypeError):  # a damaged reply is asked for again
            return None
        except (AdvcorefError, OSError) as error:
            raise Unusable(str(error)) from None

    def keep(self, prompt: str, reply: Reply) -> None:
        stored = {"format_version": FORMAT_VERSION, "model": self.request["model"], "reply": reply.text}
        try:
            write_text(self._path(prompt), json.dumps(stored | {"is_cut_off": reply.is_cut_off}) + "\n")
        except AdvcorefError as error:
            raise Unusable(f"{error} Give a folder for the replies with replies=DIR.") from None

    def _path(self, prompt: str) -> Path:
        return self.folder / f"{json_hash({**self.request, 'prompt': prompt})[:32]}.json"
