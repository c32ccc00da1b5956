"""A small baseline for English, with no weights: equal strings corefer, and a pronoun takes a recent one."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core.document import Clusters, Document, Span, sort_clusters
from ..evaluation.benchmark import Resolver
from ..text.languages import english
from .contract import ResolverPlugin

REACH = 40  # words that a pronoun looks back
_FUNCTION_WORDS = english.AFTER_OBJECT | english.AUXILIARIES | english.IRREGULAR_PAST | english.ADVERBS


class Candidate(NamedTuple):
    span: Span
    kind: str  # name, thing, things, or a pronoun's class
    head: str


# What each class of pronoun may refer to, besides an earlier one of its own class.
_AGREES = {"female": ("name",), "male": ("name",), "it": ("thing",), "they": ("things",)}


@dataclass(frozen=True)
class Rules(ResolverPlugin):
    """A baseline for English: equal strings corefer, and a pronoun takes the latest mention that agrees."""

    def load(self) -> Resolver:
        return resolve_by_rule


def resolve_by_rule(documents: Sequence[Document]) -> list[Clusters]:
    return list(map(_resolve, documents))


def _resolve(document: Document) -> Clusters:
    chains: dict[Hashable, list[Span]] = {}
    genders: dict[Hashable, str] = {}
    seen: list[tuple[Candidate, Hashable]] = []
    for mention in _candidates(document):
        key: Hashable = mention.head
        if mention.kind in ("i", "we", "you"):
            key = (mention.kind, document.speakers and document.speakers[mention.span.start])
        elif mention.kind in _AGREES:
            fitting = (
                chain
                for earlier, chain in reversed(seen[-REACH:])
                if earlier.kind in (mention.kind, *_AGREES[mention.kind])
                and genders.get(chain, mention.kind) == mention.kind
                and mention.span.start - earlier.span.end <= REACH
            )
            key = next(fitting, mention.span)
            genders[key] = mention.kind
        chains.setdefault(key, []).append(mention.span)
        seen.append((mention, key))
    return sort_clusters(chain for chain in chains.values() if len(chain) > 1)


def _candidates(document: Document) -> Iterator[Candidate]:
    """Pronouns, runs of capitalised words, and a determiner with the word after it."""
    words, lower = document.words, [word.lower() for word in document.words]
    in_lower_case = set(words)

    def is_name(at: int) -> bool:
        return words[at][:1].isupper() and lower[at] not in in_lower_case and lower[at] not in _FUNCTION_WORDS

    for first, last in document.sentence_spans:
        start = first
        while start <= last:
            end, word = start, lower[start]
            if kind := english.PRONOUN_GENDERS.get(word) or english.PRONOUN_CLASSES.get(word):
                yield Candidate(Span(start, start), kind, word)
            elif is_name(start):
                while end < last and is_name(end + 1):
                    end += 1
                head, left = lower[end], start - (start > first and lower[start - 1] == "the")
                end += end < last and lower[end + 1] in english.POSSESSIVE_MARKS
                yield Candidate(Span(left, end), "name" if left == start else "thing", head)
            elif word in english.NOUN_OPENERS and start < last and not is_name(start + 1):
                head = lower[start + 1]
                if head.isalpha() and head not in _FUNCTION_WORDS:
                    yield Candidate(Span(start, start + 1), "things" if head.endswith("s") else "thing", head)
            start = end + 1
