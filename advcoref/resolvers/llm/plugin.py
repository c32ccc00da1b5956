"""The settings of `llm:MODEL`."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from ...core.errors import AdvcorefError, unknown
from ...core.files import cache_dir
from ...core.settings import Amount, Size, setting_names
from ...data.textfile import read_text
from ..contract import ResolverPlugin
from ..naming import installed_plugin, open_resolver, split_label
from .prompted import PLACEHOLDER, Prompted
from .replies import Replies

GOLD = "gold"
QWEN3_TEMPERATURE = 0.6  # its makers' advice, since at 0 it repeats itself


@dataclass(frozen=True)
class LanguageModel(ResolverPlugin):
    """A prompted language model, on a server that speaks the OpenAI chat API."""

    model: str
    url: str | None = None
    key_variable: str = "ADVCOREF_LLM_KEY"  # not OPENAI_API_KEY, which must not go to just any server
    headers_variable: str | None = None
    mentions: str | None = None  # `gold`, or a resolver's spec
    prompt: Path | None = None
    chunk_words: Annotated[int, Field(ge=10, le=10_000)] = 600  # with its reply, it fits 4,096 tokens
    jobs: Annotated[int, Field(ge=1, le=256)] = 4
    temperature: Amount | None = None
    max_tokens: Size | None = None
    replies: Path | None = None
    fresh: bool = False
    free_text = ("mentions",)

    def __post_init__(self) -> None:
        # These messages repeat no value, since it may be a key that was put in the wrong place.
        address = urlsplit(self.url or "")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise AdvcorefError(
                "llm has no default server. Name one, as in llm:MODEL,url=http://localhost:8000/v1."
            )
        if "@" in address.netloc or address.query or address.fragment:
            raise AdvcorefError(
                "llm's url is shown in results, so it may have no password or query. "
                "Put the key in $ADVCOREF_LLM_KEY."
            )
        for setting in ("key_variable", "headers_variable"):
            if (variable := getattr(self, setting)) and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
                raise AdvcorefError(f"llm's {setting} must name an environment variable, in capitals.")
        finder = split_label(self.mentions or GOLD)[1]
        if finder.startswith(("llm:", "predictions:")):
            raise AdvcorefError(
                "llm's mentions cannot come from llm: or predictions:. Name another resolver."
            )
        if not installed_plugin(finder) and ".py:" not in finder and (stray := re.search(r",(\w+)=", finder)):
            raise unknown("llm setting", stray[1], setting_names(self))

    @property
    def sees_gold_mentions(self) -> bool:
        return self.mentions == GOLD

    @property
    def note(self) -> str | None:
        if self.sees_gold_mentions:
            return "gold mentions"
        return None if self.mentions is None else f"mentions from {split_label(self.mentions)[0]}"

    def load(self) -> Prompted:
        if not find_spec("openai"):
            raise AdvcorefError("llm needs the openai client. Install it with `pip install 'advcoref[llm]'`.")
        from .server import Server

        assert self.url
        url = self.url.rstrip("/")
        temperature, is_chosen = self.temperature, self.temperature is not None
        if temperature is None:
            temperature = QWEN3_TEMPERATURE if "qwen3" in self.model.lower() else 0
        options = {"model": self.model, "temperature": float(temperature)}
        options |= {"max_tokens": self.max_tokens} if self.max_tokens else {}
        folder = self.replies.expanduser() if self.replies else cache_dir("replies")
        return Prompted(
            self._template(),
            Server(url, self.key_variable, self.headers_variable, options, needs_temperature=is_chosen),
            Replies(folder, {**options, "url": url}, fresh=self.fresh),  # a server may ignore the model
            open_resolver(self.mentions) if self.mentions and not self.sees_gold_mentions else None,
            is_marked=self.mentions is not None,
            chunk_words=self.chunk_words,
            jobs=self.jobs,
        )

    def _template(self) -> str:
        built_in = Path(__file__).with_name("link.txt" if self.mentions else "find.txt")
        template = read_text(self.prompt.expanduser() if self.prompt else built_in).strip()
        if PLACEHOLDER not in template:
            raise AdvcorefError(
                f"The prompt in {self.prompt} has no {PLACEHOLDER}, which is where the text goes."
            )
        return template
