"""One resolver's scores on one test set, whether just measured or read from a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from ..core.files import json_hash
from ..core.runs import slug
from ..scoring.ratios import Floats
from .catalogue import CLUSTERS, find_task
from .task import Tally, Task

LONGEST_SETTING = 24  # characters of a setting's value in a result's name


class ResultKey(NamedTuple):
    """Two results measure the same thing if their keys are equal."""

    corpus: str | None
    split: str | None
    variant: str | None
    kind: str
    data_hash: str
    settings: Mapping[str, Any]
    heads: str | None  # the parser, where answers depend on one

    @property
    def name(self) -> str:
        """`corpus-split[-variant]`, and then the settings."""
        settings = (f"{name}-{_short(value)}" for name, value in sorted(self.settings.items()))
        return slug("-".join(filter(None, [self.corpus, self.split, self.variant, *settings])))


@dataclass(frozen=True)
class Result:
    """One resolver's scores on one test set, with the counts for each document that paired tests need."""

    FORMAT_VERSION: ClassVar[int] = 1

    data_hash: str
    scores: dict[str, Any]
    tallies: tuple[Tally, ...]  # one, or one for each replacement seed
    predictions: Any  # documents or GAP's answers, under the first seed. None in a stored result
    corpus: str | None = None
    split: str | None = None
    variant: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # only those that are not the standard ones
    details: Mapping[str, Any] = field(default_factory=dict)
    chain_tallies: tuple[Tally, ...] = ()  # as `tallies`, on the renamed chains alone
    task: Task = CLUSTERS

    @property
    def kind(self) -> str:
        return self.task.kind

    @property
    def key(self) -> ResultKey:
        return ResultKey(**self._identity(), heads=self.details.get("heads"))

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def counts(self) -> Floats:
        """[items, columns], for `task.mean_figures`."""
        return self.task.joint_counts(self.tallies)

    def with_settings(self, **settings: Any) -> Self:
        """Record how the resolver was set up. None stands for the standard choice."""
        chosen = {name: value for name, value in settings.items() if value is not None}
        return replace(self, settings={**self.settings, **chosen})

    def summary(self) -> dict[str, Any]:
        """The scores at top level, with what they were measured on."""
        return {**self.scores, **self._identity(), **self.details}

    def to_json(self) -> dict[str, Any]:
        """No document names and no text, so it can be published with the model."""
        tallies = {"counts": self.tallies, "chain_counts": self.chain_tallies}
        counts = {name: [tally.to_json() for tally in group] for name, group in tallies.items() if group}
        return {**self._identity(), **self.details, "scores": self.scores, **counts}

    @classmethod
    def reads(cls, kind: object) -> bool:
        return find_task(kind) is not None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        details = {name: value for name, value in stored.items() if name != "format_version"}
        task = find_task(details.pop("kind")) or CLUSTERS
        plain = ("corpus", "split", "variant", "data_hash", "settings", "scores")
        return cls(
            **{name: details.pop(name) for name in plain},
            tallies=tuple(map(task.read_tally, details.pop("counts", ()))),
            chain_tallies=tuple(map(CLUSTERS.read_tally, details.pop("chain_counts", ()))),
            predictions=None,
            details=details,
            task=task,
        )

    def _identity(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ResultKey._fields if name != "heads"}


def _short(value: object) -> str:
    text = f"minus{-value}" if isinstance(value, int | float) and value < 0 else str(value).lower()
    return text if len(text) <= LONGEST_SETTING and slug(text) == text else json_hash(value)[:8]
