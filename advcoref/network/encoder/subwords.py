"""Words as an encoder's subwords, packed into segments that it can read."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from ...document import Document
from ...text.english import CLITICS
from ..packing import even_ranges

# Encoders learnt from running text, so undo what tokenisation did to it.
_UNESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_JOINS_LEFT = {*".,;:!?)]}%”’…-", "...", *CLITICS}
_JOINS_RIGHT = {*"([{$£“‘-"}


class Subwords(NamedTuple):
    ids: list[int]
    words: list[int]  # the word that each belongs to, counted over all the documents
    segments: list[tuple[int, int]]  # ranges of `ids`


def split_words(documents: Sequence[Document], tokenizer: Any, limit: int) -> Subwords:
    """Every word gets at least one subword, and no segment holds more than `limit` or two documents."""
    spelt = [list(_spaced(document.words)) for document in documents]
    distinct = list({word: None for words in spelt for word in words})
    encoded = tokenizer(distinct, add_special_tokens=False, split_special_tokens=True, verbose=False)
    unknown = [tokenizer.unk_token_id or 0]
    pieces = {word: ids or unknown for word, ids in zip(distinct, encoded["input_ids"], strict=True)}

    subwords = Subwords([], [], [])
    position = 0
    for document, words in zip(documents, spelt, strict=True):
        counts = (len(pieces[word]) for word in words)
        lengths = [sum(islice(counts, len(sentence))) for sentence in document.sentences]
        first = len(subwords.ids)
        subwords.segments.extend((first + start, first + stop) for start, stop in even_ranges(lengths, limit))
        for word in words:
            subwords.ids.extend(pieces[word])
            subwords.words.extend([position] * len(pieces[word]))
            position += 1
    return subwords


def special_ids(tokenizer: Any) -> tuple[list[int], list[int]]:
    """What the tokenizer puts before a text, and after it."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def _spaced(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *(_UNESCAPED.get(word, word) for word in words)]):
        yield word if word.lower() in _JOINS_LEFT or before in _JOINS_RIGHT else f" {word}"
