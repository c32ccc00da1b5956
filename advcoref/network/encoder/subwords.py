"""Words as an encoder's subwords, packed into segments that it can read."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from ...core.document import Document
from ...text.languages.english import CLITICS
from ..batch import NO_WORD
from ..packing import even_ranges

# Encoders learnt from running text, so undo what tokenisation did to it.
_UNESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_JOINS_LEFT = {*".,;:!?)]}%”’…-", "...", *CLITICS}
_JOINS_RIGHT = {*"([{$£“‘-"}


class Subwords(NamedTuple):
    """Segments end to end, each with its special tokens."""

    ids: list[int]
    words: list[int]  # the word that each belongs to, counted over all the documents, or NO_WORD
    lengths: list[int]  # of the segments


def split_words(documents: Sequence[Document], tokenizer: Any, limit: int) -> Subwords:
    """Every word gets at least one subword, and no segment is longer than `limit` or holds two documents."""
    spelt = [list(_spaced(document.words)) for document in documents]
    distinct = list({word: None for words in spelt for word in words})
    encoded = tokenizer(distinct, add_special_tokens=False, split_special_tokens=True, verbose=False)
    unknown = [tokenizer.unk_token_id or 0]
    pieces = {word: ids or unknown for word, ids in zip(distinct, encoded["input_ids"], strict=True)}
    before, after = special_ids(tokenizer)

    subwords, first_word = Subwords([], [], []), 0
    for document, words in zip(documents, spelt, strict=True):
        ids = [piece for word in words for piece in pieces[word]]
        owners = [position for position, word in enumerate(words, first_word) for _ in pieces[word]]
        counts = (len(pieces[word]) for word in words)
        lengths = [sum(islice(counts, len(sentence))) for sentence in document.sentences]
        for start, stop in even_ranges(lengths, max(limit - len(before) - len(after), 1)):
            subwords.ids.extend([*before, *ids[start:stop], *after])
            subwords.words.extend([*[NO_WORD] * len(before), *owners[start:stop], *[NO_WORD] * len(after)])
            subwords.lengths.append(len(before) + stop - start + len(after))
        first_word += len(words)
    return subwords


def special_ids(tokenizer: Any) -> tuple[list[int], list[int]]:
    """What the tokenizer puts before a text, and after it."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def _spaced(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *(_UNESCAPED.get(word, word) for word in words)]):
        yield word if word.lower() in _JOINS_LEFT or before in _JOINS_RIGHT else f" {word}"
