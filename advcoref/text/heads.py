"""The head word of a mention: by spaCy's parser, else the file's own trees, else a rule."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from ..core.document import Document, Span
from .languages import english, find_language
from .pipelines import annotate_around, install_hint, load_pipeline, pipeline_name

log = logging.getLogger(__name__)

FILE_TREES = "the file's own trees"
HEAD_RULE = "a head rule"


@dataclass(frozen=True)
class Tree:
    """One document's dependencies. Where a word has none, a rule stands in."""

    words: Sequence[str]
    parents: Mapping[int, int | None] = field(default_factory=dict)  # None for a sentence's root
    language: str = "en"

    @classmethod
    def of(cls, document: Document, language: str = "en") -> Self:
        """From the file's own trees, if it has any."""
        heads = enumerate(syntax.head for syntax in document.syntax or ())
        parents = {word: None if head < 0 else head for word, head in heads if head is not None}
        return cls(document.words, parents, language)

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
    parents: list[dict[int, int | None]] = [{} for _ in documents]
    for number, start, parse in annotate_around(pipeline, documents, spans, {"tok2vec", "parser"}):
        for token in parse:
            parents[number][start + token.i] = None if token.head.i == token.i else start + token.head.i
    trees = [Tree(document.words, parents[number], language) for number, document in enumerate(documents)]
    return trees, pipeline_name(pipeline)


def find_heads_without_parser(documents: Sequence[Document], language: str = "en") -> tuple[list[Tree], str]:
    """As `find_heads`, from the file's trees or the head rule alone, which is fast."""
    trees = [Tree.of(document, language) for document in documents]
    sources = {FILE_TREES if tree.parents else HEAD_RULE for tree in trees if tree.words}
    return trees, " and ".join(sorted(sources, reverse=True)) or HEAD_RULE


@cache
def _announce(language: str, source: str) -> None:
    log.warning(
        "spaCy's parser is missing, so mention heads come from %s. %s", source, install_hint(language)
    )
