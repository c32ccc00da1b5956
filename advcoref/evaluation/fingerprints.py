"""Recognises a text by its content, whatever its key, file, tokenisation, case or punctuation.

A fingerprint is a hash of a text's letters and digits, with the hashes of a sample of its passages. The
sample depends only on each passage's own letters, so an excerpt or an edited copy draws the same passages.
Runs store fingerprints: a change to how they are made needs a new version of `fingerprints.json`.
"""

import re
import unicodedata
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple, Self

import numpy as np

from ..core.document import Document

PASSAGE_LETTERS = 32  # about seven words; a power of two
ONE_IN = 32  # passages is sampled
FEWEST_SHARED = 4  # passages. Fewer may be a quotation or a stock phrase
MOST_SHARERS = 4  # documents. A passage that more of them have is boilerplate, and tells nothing

_WHOLE_BYTES = 8
_IGNORED = re.compile(r"-[lr][rsc]b-|[\W_]")  # the Penn Treebank spells brackets as -LRB- and so on
_MULTIPLIER = 0x9E3779B97F4A7C15


class Fingerprint(NamedTuple):
    whole: bytes  # empty for a text with no letters, which matches nothing
    passages: tuple[int, ...] = ()

    @classmethod
    def of(cls, text: Document | str) -> Self:
        words = text if isinstance(text, str) else " ".join(text.words)
        letters = _IGNORED.sub("", unicodedata.normalize("NFKD", words).casefold()).encode("utf-32-le")
        return cls(letters and sha256(letters).digest()[:_WHOLE_BYTES], _sample_passages(letters))

    def encode(self) -> str:
        return b64encode(self.whole + np.array(self.passages, "<u4").tobytes()).decode()

    @classmethod
    def decode(cls, stored: str) -> Self:
        packed = b64decode(stored, validate=True)
        return cls(packed[:_WHOLE_BYTES], tuple(np.frombuffer(packed[_WHOLE_BYTES:], "<u4").tolist()))


def _sample_passages(letters: bytes) -> tuple[int, ...]:
    hashes, width = np.frombuffer(letters, "<u4").astype(np.uint64), 1
    while width < PASSAGE_LETTERS:  # each round joins the hashes of two neighbouring runs of letters
        hashes = (hashes[:-width] * np.uint64(_MULTIPLIER) + hashes[width:]) * np.uint64(_MULTIPLIER)
        hashes ^= hashes >> np.uint64(29)
        width *= 2
    return tuple(np.unique(hashes[hashes % ONE_IN == 0] >> np.uint64(32)).tolist())


class TextIndex:
    """Some known texts, such as a model's training documents."""

    def __init__(self, fingerprints: Iterable[Fingerprint]):
        self._texts = {text.whole: text for text in fingerprints if text.whole}
        self._sharers: dict[int, list[bytes]] = defaultdict(list)
        for text in self._texts.values():
            for passage in text.passages:
                self._sharers[passage].append(text.whole)

    def repeated_by(self, text: Fingerprint) -> list[bytes]:
        """The known texts that `text` repeats, as their `whole` hashes, with the closest first.

        It repeats them if it is one of them, if half of it comes from them, or if it holds half of one.
        """
        if text.whole in self._texts:
            return [text.whole]
        passages = self._telling(text)
        shared = [sharers for passage in passages if (sharers := self._sharers.get(passage))]
        counts = Counter(whole for sharers in shared for whole in sharers).most_common()
        if _is_most(len(shared), len(passages)):
            return [whole for whole, _ in counts]
        return [
            whole
            for whole, count in counts
            if count >= FEWEST_SHARED and _is_most(count, len(self._telling(self._texts[whole])))
        ]

    def _telling(self, text: Fingerprint) -> list[int]:
        return [passage for passage in text.passages if len(self._sharers.get(passage, ())) <= MOST_SHARERS]


def _is_most(shared: int, passages: int) -> bool:
    return shared >= max(FEWEST_SHARED, passages / 2)
