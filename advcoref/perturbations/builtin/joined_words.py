from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ..contract import RatedPerturbation
from ..shared.words import in_multiword_tokens, is_lettered, mention_pieces, pronouns_of


@dataclass(frozen=True)
class JoinedWords(RatedPerturbation):
    """A missing space between two words, but never at the edge of a mention."""

    family = "noise"
    rate: Share = 0.1

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        words, spared = document.words, pronouns_of(document, self.text_language)
        fixed, spans = in_multiword_tokens(document), [*document.mentions, *mention_pieces(document)]
        bounds = {bound for start, end in spans for bound in (start, end + 1)}
        for start, end in document.sentence_spans:
            for first in range(start + random.randrange(2), end, 2):
                pair = words[first : first + 2]
                if (
                    first + 1 not in bounds
                    and fixed.isdisjoint((first, first + 1))
                    and all(map(is_lettered, pair))
                    and spared.isdisjoint(word.lower() for word in (*pair, "".join(pair)))
                ):
                    yield Edit(first, first + 2, ["".join(pair)])
