"""Keeps tags and dependency trees whole when words are replaced, deleted or inserted, or sentences join."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from .document import Document, Span, Syntax

ROOT = -1
INSERTED = Syntax(upos="X")


def heirs(old: Document, new: Document, images: Sequence[range]) -> list[int | None]:
    """The one new word that takes each old word's place in the tree, or None.

    `images` has the new words that each old one became. Of several new ones, the old word itself is
    preferred. Of several old ones that were merged, the highest in the tree is.
    """
    chosen: list[int | None] = [None] * len(images)
    for image, group in groupby(range(len(images)), images.__getitem__):
        words = list(group)
        if len(words) > len(image) > 0:
            words = sorted(sorted(words, key=partial(_depth, old.syntax))[: len(image)])
        elif len(words) == 1 < len(image):
            same = (at for at in image if new.words[at].casefold() == old.words[words[0]].casefold())
            image = image[next(same, image.start) - image.start :]
        for word, heir in zip(words, image, strict=False):
            chosen[word] = heir
    return chosen


def _depth(syntax: Sequence[Syntax] | None, word: int) -> int:
    above = {word}
    while syntax and (head := syntax[word].head) is not None and head != ROOT and head not in above:
        above.add(word := head)
    return len(above)


def moved_syntax(old: Document, new: Document, images: Sequence[range]) -> tuple[Syntax, ...] | None:
    """`old`'s syntax on `new`'s words. A deleted word's dependents pass to its own parent."""
    if not (syntax := old.syntax):
        return None
    heir_of = heirs(old, new, images)

    def parent(word: Syntax, position: int) -> int | None:
        for _ in syntax:  # a file may hold a cycle
            if word.head is None or word.head == ROOT:
                return word.head
            if (head := heir_of[word.head]) is None:
                head = min(images[word.head], default=position)
            if head != position:
                return head
            word = syntax[word.head]
        return ROOT

    has_trees = any(word.head is not None for word in syntax)
    tagged = INSERTED if any(word.upos for word in syntax) else Syntax()
    moved: list[Syntax | None] = [None] * len(new.words)
    for word, position in zip(syntax, heir_of, strict=True):
        if position is not None:
            head = parent(word, position)
            moved[position] = word if head == word.head else word._replace(head=head)
    if not has_trees:
        return tuple(word or tagged for word in moved)
    return tuple(word for sentence in new.sentence_spans for word in _rooted(moved, sentence, tagged))


def _rooted(syntax: Sequence[Syntax | None], sentence: Span, inserted: Syntax) -> list[Syntax]:
    """The sentence as one tree. Its other roots, and its new words, hang on the first root."""
    words = {at: syntax[at] or inserted._replace(head=ROOT) for at in range(sentence.start, sentence.end + 1)}
    loose = [at for at, word in words.items() if word.head is not None and word.head not in words]
    root = min(loose, key=lambda at: (syntax[at] is None, words[at].upos == "PUNCT"), default=None)
    for at in loose:
        if at == root:
            words[at] = words[at]._replace(head=ROOT, relation="root")
        else:
            relation = "dep" if syntax[at] is None else "punct" if words[at].upos == "PUNCT" else "parataxis"
            words[at] = words[at]._replace(head=root, relation=relation)
    return list(words.values())
