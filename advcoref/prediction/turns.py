"""Turns of a dialogue, chat messages and chunks, each joined into one text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ..core.errors import AdvcorefError
from ..data.faults import quoted
from .rewriting import Characters

Spoken = tuple[int, int, Any]  # some characters, and their speaker

BLANK_LINE = "\n\n"  # joins turns, chunks and context, and so ends their sentences
NOT_SPEAKERS = ("system", "developer", "tool", "function")  # roles whose "I" and "you" are neither party


@dataclass(frozen=True)
class Dialogue:
    """Turns as one text."""

    text: str
    speakers: list[Spoken]  # for each turn

    @property
    def bounds(self) -> list[Characters]:
        return [(start, end) for start, end, _ in self.speakers]


def is_chat(value: object) -> bool:
    """Whether it is a list of messages, as chat APIs have them."""
    first = value[0] if isinstance(value, list | tuple) and value else None
    return isinstance(first, Mapping) and {"role", "content"} <= first.keys()


def join_turns(turns: Any) -> Dialogue:
    """Each turn is (speaker, text), {"speaker": ..., "text": ...} or {"role": ..., "content": ...}."""
    if isinstance(turns, str | Mapping) or not isinstance(turns, Iterable):
        raise AdvcorefError(f"Give turns as a list, not {quoted(turns)}.")
    pairs = list(map(_speaker_and_text, turns))
    text, bounds = join_chunks([text for _, text in pairs])
    return Dialogue(text, [(*turn, speaker) for turn, (speaker, _) in zip(bounds, pairs, strict=True)])


def join_chunks(chunks: Any) -> tuple[str, list[Characters]]:
    """Strings as one text, and where each lies in it."""
    if not (isinstance(chunks, list | tuple) and all(isinstance(chunk, str) for chunk in chunks)):
        raise AdvcorefError(f"Without a text, give chunks as a list of strings, not {quoted(chunks)}.")
    starts = accumulate((len(chunk) + len(BLANK_LINE) for chunk in chunks), initial=0)
    return BLANK_LINE.join(chunks), [(at, at + len(chunk)) for at, chunk in zip(starts, chunks, strict=False)]


def _speaker_and_text(turn: Any) -> tuple[Any, str]:
    pair = turn
    if isinstance(turn, Mapping) and "speaker" in turn:
        pair = turn["speaker"], turn.get("text")
    elif isinstance(turn, Mapping) and ("content" in turn or "tool_calls" in turn) and "role" in turn:
        role, content = str(turn["role"]), turn.get("content")
        if isinstance(content, list):  # of text, images and so on
            texts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
            content = BLANK_LINE.join(text for text in texts if isinstance(text, str))
        speaker = None if role in NOT_SPEAKERS else turn.get("name") or role[:1].upper() + role[1:]
        pair = speaker, "" if content is None else content
    if not (isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], str)):
        raise AdvcorefError(
            'Give each turn as {"speaker": ..., "text": ...}, with null for nobody, or as '
            f'{{"role": ..., "content": ...}}, not {quoted(turn)}.'
        )
    return pair[0], pair[1]


def read_context(context: Any) -> Dialogue:
    """A context is a string, a list of them, or turns."""
    pieces = [context] if isinstance(context, str) else context
    if not isinstance(pieces, list | tuple):
        raise AdvcorefError(
            f"Give the context as a string, or a list of strings or turns, not {quoted(context)}."
        )
    return join_turns([(None, piece) if isinstance(piece, str) else piece for piece in pieces])
