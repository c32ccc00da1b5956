"""The head word of a mention: by spaCy's parser, else the file's own trees, else a rule."""

import logging
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..core.document import Document, Span
from .languages import english, find_language
from .pipelines import annotate, install_hint, load_pipeline, pipeline_name

log = logging.getLogger(__name__)

FILE_TREES = "the file's own trees"
HEAD_RULE = "a head rule"


@dataclass(frozen=True)
class Tree:
    """One document's dependencies. Where a word has none, a rule stands in."""

    words: Sequence[str]
    parents: Mapping[int, int | None] = field(default_factory=dict)  # None for a sentence's root
    language: str = "en"

    def parent(self, word: int) -> int | None:
        return self.parents.get(word)

    def root(self, span: tuple[int, int]) -> int:
        """The span's word that lies highest in the tree. Punctuation is chosen only if nothing else is."""
        start, end = span
        if start not in self.parents or end not in self.parents:
            return self._root_by_rule(start, end)
        inside = range(start, end + 1)
        tops = [word for word in inside if self.parents.get(word) not in inside] or [end]
        return min(tops, key=lambda word: (not self._has_content(word), self._depth(word)))

    def _depth(self, word: int) -> int:
        above = {word}
        while (parent := self.parent(word)) is not None and parent not in above:  # a file may hold a cycle
            above.add(word := parent)
        return len(above)

    def _has_content(self, word: int) -> bool:
        text = self.words[word]
        return any(map(str.isalnum, text)) and text.lower() not in english.POSSESSIVE_MARKS

    def _root_by_rule(self, start: int, end: int) -> int:
        """The last word before the first preposition, comma, conjunction or relative clause."""
        openers = find_language(self.language).modifier_openers
        root = None
        for word in range(start, end + 1):
            if root is not None and self.words[word] in openers:
                break
            if self._has_content(word):
                root = word
        return end if root is None else root


def find_heads(
    documents: Sequence[Document], language: str = "en", *, spans: Sequence[Iterable[Span]] | None = None
) -> tuple[list[Tree], str]:
    """A tree for each document, and the trees' source. Only the sentences that hold `spans` are parsed."""
    pipeline = load_pipeline(language)
    if pipeline is None:
        trees, source = find_heads_without_parser(documents, language)
        _announce(language, source)
        return trees, source
    wanted = [
        (number, sentence)
        for number, document in enumerate(documents)
        for sentence in sentences_holding(document, None if spans is None else spans[number])
    ]
    sentences = (documents[number].words[start : end + 1] for number, (start, end) in wanted)
    parses = annotate(pipeline, sentences, {"tok2vec", "parser"})
    parents: list[dict[int, int | None]] = [{} for _ in documents]
    for (number, (start, _)), parse in zip(wanted, parses, strict=True):
        for token in parse:
            parents[number][start + token.i] = None if token.head.i == token.i else start + token.head.i
    trees = [
        Tree(document.words, parsed, language) for document, parsed in zip(documents, parents, strict=True)
    ]
    return trees, pipeline_name(pipeline)


def find_heads_without_parser(documents: Sequence[Document], language: str = "en") -> tuple[list[Tree], str]:
    """As `find_heads`, from the file's trees or the head rule alone, which is fast."""
    trees = [Tree(document.words, _parents_in_file(document), language) for document in documents]
    sources = sorted(
        {FILE_TREES if tree.parents else HEAD_RULE for tree in trees if tree.words}, reverse=True
    )
    return trees, " and ".join(sources) or HEAD_RULE


def sentences_holding(document: Document, spans: Iterable[Span] | None) -> list[Span]:
    """The sentences that the spans touch, or all of them for None."""
    sentences = [sentence for sentence in document.sentence_spans if sentence.start <= sentence.end]
    if spans is None:
        return sentences
    ends = [sentence.end for sentence in sentences]
    touched = {
        index for start, end in spans for index in range(bisect_left(ends, start), bisect_left(ends, end) + 1)
    }
    return [sentences[index] for index in sorted(touched)]


def _parents_in_file(document: Document) -> dict[int, int | None]:
    return {
        word: None if syntax.head < 0 else syntax.head
        for word, syntax in enumerate(document.syntax or ())
        if syntax.head is not None
    }


@cache
def _announce(language: str, source: str) -> None:
    log.warning(
        "spaCy's parser is missing, so mention heads come from %s. %s", source, install_hint(language)
    )
