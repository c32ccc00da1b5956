"""What an evaluation returns, and the form in which a run folder stores it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..document import Clusters, Document
from ..errors import AdvcorefError
from ..files import json_hash
from ..runs import slug
from ..scoring.clusters import Tally
from ..scoring.gap import Answers, GapTally

Resolver = Callable[[Sequence[Document]], Sequence[Clusters]]

LONGEST_SETTING = 24  # characters of a setting's value in a result's name


@dataclass(frozen=True)
class Result:
    kind: str  # "clusters", "gap" or "winobias"
    data_hash: str
    scores: dict[str, Any]
    tallies: tuple[Tally | GapTally, ...]  # one, or one for each replacement seed
    predictions: Sequence[Document] | Answers  # under the first replacement seed, if names were replaced
    corpus: str | None = None
    split: str | None = None
    variant: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # only those that are not the standard ones
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """`corpus-split[-variant]`, and then the settings, so that only a like result is ever replaced."""
        settings = (f"{name}-{_short(value)}" for name, value in sorted(self.settings.items()))
        return slug("-".join(filter(None, [self.corpus, self.split, self.variant, *settings])))

    def summary(self) -> dict[str, Any]:
        """The scores at top level, with what they were measured on."""
        return {**self.scores, **self._description()}

    def to_json(self) -> dict[str, Any]:
        """No document names and no text, so it can be published with the model."""
        counts = [tally.to_json() for tally in self.tallies]
        return {**self._description(), "scores": self.scores, "counts": counts}

    def _description(self) -> dict[str, Any]:
        names = ("corpus", "split", "variant", "kind", "data_hash")
        return {name: getattr(self, name) for name in names} | {"settings": {**self.settings}, **self.details}


def resolve(resolver: Resolver, documents: Sequence[Document]) -> Sequence[Clusters]:
    """Run the resolver on what a system may see: words, sentences, speakers, turns and genre."""
    if not documents:
        raise AdvcorefError("There is nothing to evaluate: the data holds no documents.")
    unlabelled = [
        Document(gold.doc_key, gold.sentences, genre=gold.genre, speakers=gold.speakers, turns=gold.turns)
        for gold in documents
    ]
    predicted = resolver(unlabelled)
    if len(predicted) != len(documents):
        raise AdvcorefError(f"The resolver gave {len(predicted)} answers for {len(documents)} documents.")
    return predicted


def _short(value: object) -> str:
    text = str(value).lower().replace("-", "minus", isinstance(value, int | float) and value < 0)
    return text if len(text) <= LONGEST_SETTING and slug(text) == text else json_hash(value)[:8]
