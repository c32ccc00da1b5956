from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from ...core.document import Document, Span, Syntax
from ...core.edits import Edit
from ...core.settings import Share
from ...leakage.pools import PoolSplit, part_of
from ...text.spans import covered
from ..contract import Changed, RatedPerturbation
from ..shared.words import in_multiword_tokens, is_pronoun

Sentence = tuple[str, ...]
BORROWED_WORDS = range(5, 21)
PERSONS = ("speaker", "hearer")
MOST_BORROWED = 200  # sentences, so that the time grows with the corpus and not with its square


@dataclass(frozen=True)
class Distractor(RatedPerturbation):
    """An unrelated sentence between two others. It never stands before one whose pronoun it could claim."""

    family = "discourse"
    rate: Share = 0.5
    part: PoolSplit = "evaluation"

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        """A language that lists no sentences borrows them from the other documents."""
        listed = [words for words in self.lists.unrelated_sentences if part_of(" ".join(words)) == self.part]
        borrowed = (words for text in documents for words in _impersonal(text))
        pool = listed or list(dict.fromkeys(borrowed))[:MOST_BORROWED]
        changed = []
        for number, document in enumerate(documents):
            random, present = self.random(document, seed), set(document.sentences)
            edits = self._insertions(document, [words for words in pool if words not in present], random)
            changed.append(Changed.edited(number, document, self.at_rate(document, edits, random)))
        return changed

    def _insertions(self, document: Document, pool: Sequence[Sentence], random: Random) -> Iterable[Edit]:
        said = {document.words[at].lower() for at in covered(document.mentions)}
        unrelated = [words for words in pool if said.isdisjoint(w.lower() for w in words if len(w) > 4)]
        random.shuffle(unrelated)
        inside = {at for start, end in document.mentions for at in range(start + 1, end + 1)}
        # Without tags, only the labels tell French "le" the pronoun from "le" the article.
        others = self.lists.pronouns.difference(*(self.lists.pronoun_kinds.get(kind, ()) for kind in PERSONS))
        pronouns = {at for at, end in document.mentions if at == end and document.words[at].lower() in others}
        gaps = [
            span.start
            for span, words in zip(document.sentence_spans, document.sentences, strict=True)
            if words
            and span.start not in inside
            and (not span.start or not self._points_back(document, span, pronouns))
        ]
        # No sentence comes twice, since its copies would corefer.
        for gap, sentence in zip(random.sample(gaps, len(gaps)), unrelated, strict=False):
            yield Edit.insert(gap, *sentence, is_sentence=True)

    def _points_back(self, document: Document, sentence: Span, pronouns: set[int]) -> bool:
        """Whether it has a pronoun, or lacks a subject, that could stand for a thing just named."""
        lists, inside = self.lists, slice(sentence.start, sentence.end + 1)
        if not lists.pronouns_of_things.isdisjoint(map(str.lower, document.words[inside])):
            return True
        if not (document.syntax and document.syntax[sentence.start].upos):
            if lists.drops_subjects or not lists.pronouns_of_things:
                return True  # without tags or lists, assume that it does
            return lists.things_have_gender and not pronouns.isdisjoint(covered([sentence]))
        tags = document.syntax[inside]
        return (lists.things_have_gender and any(map(_could_be_a_thing, tags))) or (
            lists.drops_subjects and not _has_subject(document.syntax, sentence)
        )


def _could_be_a_thing(tags: Syntax) -> bool:
    features = ("Person=1", "Person=2", "PronType=Rel", "PronType=Int", "Reflex=Yes")
    return is_pronoun(tags) and not any(feature in (tags.morphology or "") for feature in features)


def _has_subject(syntax: Sequence[Syntax], sentence: Span) -> bool:
    return any(
        "subj" in (word.relation or "") and syntax[word.head or 0].relation == "root"
        for word in syntax[sentence.start : sentence.end + 1]
    )


def _impersonal(document: Document) -> Iterator[Sentence]:
    """Its short, whole sentences with no pronoun and no name."""
    fixed, syntax = in_multiword_tokens(document), document.syntax or ()
    for span, words in zip(document.sentence_spans, document.sentences, strict=True):
        tags = syntax[span.start : span.end + 1]
        if (
            len(tags) in BORROWED_WORDS
            and _has_subject(syntax, span)
            and not any(word.upos == "PROPN" or is_pronoun(word) for word in tags)
            and fixed.isdisjoint(covered([span]))
        ):
            yield words
