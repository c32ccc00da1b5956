from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ...leakage.pools import PoolSplit, part_of
from ...text.languages import english
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class Distractor(RatedPerturbation):
    """An unrelated sentence between two others. It never stands before one whose pronoun it could claim."""

    family, language = "discourse", "en"
    rate: Share = 0.5
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        said = {
            document.words[at].lower() for start, end in document.mentions for at in range(start, end + 1)
        }
        unrelated = [
            sentence
            for sentence in english.UNRELATED_SENTENCES
            if part_of(" ".join(sentence)) == self.part
            and said.isdisjoint(word.lower() for word in sentence if len(word) > 4)
        ]
        random.shuffle(unrelated)
        inside = {at for start, end in document.mentions for at in range(start + 1, end + 1)}
        places = [
            span.start
            for span, words in zip(document.sentence_spans, document.sentences, strict=True)
            if words and span.start not in inside and (not span.start or not _could_point_back(words))
        ]
        # No sentence comes twice, since its copies would corefer.
        for place, sentence in zip(random.sample(places, len(places)), unrelated, strict=False):
            yield Edit.insert(place, *sentence, is_sentence=True)


def _could_point_back(sentence: Sequence[str]) -> bool:
    return not english.OF_THINGS.isdisjoint(map(str.lower, sentence))
