"""What an evaluation returns, and the form in which a run folder stores it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..document import Clusters, Document
from ..errors import AdvcorefError
from ..files import json_hash
from ..runs import slug
from ..scoring.clusters import Tally
from ..scoring.gap import Answers, GapTally
from ..scoring.headline import kind_of

Resolver = Callable[[Sequence[Document]], Sequence[Clusters]]

LONGEST_SETTING = 24  # characters of a setting's value in a result's name


@dataclass(frozen=True)
class Result:
    data_hash: str
    scores: dict[str, Any]
    tallies: tuple[Tally | GapTally, ...]  # one, or one for each replacement seed
    predictions: Sequence[Document] | Answers  # under the first replacement seed, if names were replaced
    corpus: str | None = None
    split: str | None = None
    variant: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # only those that are not the standard ones
    details: Mapping[str, Any] = field(default_factory=dict)
    chain_tallies: tuple[Tally, ...] = ()  # as `tallies`, on the renamed chains alone

    @property
    def kind(self) -> str:
        """One of "clusters", "gap" and "winobias"."""
        return kind_of(self.tallies[0])

    @property
    def name(self) -> str:
        """`corpus-split[-variant]`, and then the settings, so that only a like result is ever replaced."""
        settings = (f"{name}-{_short(value)}" for name, value in sorted(self.settings.items()))
        return slug("-".join(filter(None, [self.corpus, self.split, self.variant, *settings])))

    def with_settings(self, **settings: Any) -> Self:
        """Record how the resolver was set up. None stands for the standard choice."""
        chosen = {name: value for name, value in settings.items() if value is not None}
        return replace(self, settings={**self.settings, **chosen})

    def summary(self) -> dict[str, Any]:
        """The scores at top level, with what they were measured on."""
        return {**self.scores, **self._description()}

    def to_json(self) -> dict[str, Any]:
        """No document names and no text, so it can be published with the model."""
        tallies = {"counts": self.tallies, "chain_counts": self.chain_tallies}
        counts = {name: [tally.to_json() for tally in group] for name, group in tallies.items() if group}
        return {**self._description(), "scores": self.scores, **counts}

    def _description(self) -> dict[str, Any]:
        names = ("corpus", "split", "variant", "kind", "data_hash")
        return {name: getattr(self, name) for name in names} | {"settings": {**self.settings}, **self.details}


Benchmark = Callable[
    [Resolver], Result
]  # a test set that is read and prepared once, for any number of systems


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
    text = f"minus{-value}" if isinstance(value, int | float) and value < 0 else str(value).lower()
    return text if len(text) <= LONGEST_SETTING and slug(text) == text else json_hash(value)[:8]
