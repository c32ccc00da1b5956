from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ..contract import RatedPerturbation
from ..shared.words import in_multiword_tokens, is_lettered, pronouns_of

SHORTEST_WORD = 6  # letters, of a word in lower case that may be marked
# What stands before and after a phrase. `{}` is a link's target.
MARKDOWN = (("**", "**"), ("[", "](https://example.org/{})"))
HTML = (("<b>", "</b>"), ("<em>", "</em>"), ('<a href="/{}">', "</a>"))


@dataclass(frozen=True)
class Markup(RatedPerturbation):
    """Emphasis and links around names and long words: Markdown's in some documents, and HTML's in others."""

    family = "noise"
    rate: Share = 0.2

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        """The phrases are chosen without the labels, so that the marks give no mention away."""
        words, marks = document.words, random.choice((MARKDOWN, HTML))
        spared, fixed = pronouns_of(document, self.text_language), in_multiword_tokens(document)

        def phrase_of(at: int) -> object:
            if not is_lettered(words[at]) or words[at].lower() in spared or at in fixed:
                return None
            return "name" if words[at][0].isupper() else at if len(words[at]) >= SHORTEST_WORD else None

        for start, end in document.sentence_spans:
            for phrase, run in groupby(range(start, end + 1), phrase_of):
                if phrase is None:
                    continue
                positions = list(run)
                first, last = positions[0], positions[-1]
                target = "-".join(words[first : last + 1]).lower()
                opening, closing = (mark.format(target) for mark in random.choice(marks))
                *tag, opening = opening.split()  # `<a` is a word of its own, which no mention begins with
                if tag and first == start:
                    continue  # it would join the sentence before
                marked = {first: opening + words[first]}
                marked[last] = marked.get(last, words[last]) + closing
                yield from (Edit(first, first, [word], first) for word in tag)
                yield from (Edit.replace(at, word, group=first) for at, word in marked.items())
