"""What `stress` and `attack` give: a scorecard, and a curve. `--json` prints them as they are stored."""

# ruff: noqa: RUF012 (pydantic copies a default list or dict)

from typing import Any, ClassVar

from ..core.files import json_hash
from ..core.runs import LONGEST_NAME, slug
from ..evaluation.catalogue import CLUSTERS, find_task
from ..evaluation.changes import Change
from ..evaluation.result import ResultKey
from ..evaluation.store import Typed
from ..resolvers.llm.replies import Reuse
from ..scoring.causes import Errors
from ..scoring.effects import FEWEST_DOCUMENTS, LOWEST_SCORE, Interval
from .passages import Phrase


class Measurement(Typed):
    """What was measured, and on which data."""

    KIND: ClassVar[str]

    format_version: int
    kind: str
    corpus: str | None
    split: str | None
    data_hash: str
    seed: int

    @classmethod
    def reads(cls, kind: object) -> bool:
        return kind == cls.KIND

    @property
    def key(self) -> ResultKey:
        return ResultKey(self.corpus, self.split, None, self.kind, self.data_hash, {"seed": self.seed}, None)


class Figure(Typed):
    value: float
    interval: Interval


class CleanScore(Figure):
    chains: int | None = None  # how many the resolver found


class Scored(Change):
    """A change, with the score that it leads to under the figure's key, such as `conll_f1`."""

    def score(self, figure: str) -> float:
        return float(getattr(self, figure))


class Touched(Scored):
    """The change in CoNLL F1 on the gold chains of which a mention was edited."""

    chains: float  # a percentage of all chains


class Cost(Scored):
    """What changed text costs a resolver."""

    changed_words: float  # percentages
    changed_documents: float


class PerturbationCost(Cost):
    family: str
    errors: dict[str, int]  # by cause, under the first seed
    by_seed: list[float] = []
    touched: Touched | None = None


class MeanCost(Change):
    """The mean change over several perturbations."""

    relative: Change  # as a percentage of the clean score
    perturbations: list[str]


class Challenge(Typed):
    """What `evaluate --json` gives for a challenge set, and its main figures by their labels."""

    headlines: dict[str, Figure]


class Example(Typed):
    """A broken link. A run's folder keeps no text, so there only `minimal` is set."""

    test: str = ""
    doc_key: str = ""
    before: list[Phrase] = []
    after: list[Phrase] = []
    still_linked: bool = False
    minimal: bool = False  # the rest is for the search's examples
    edits: int = 0
    sentences: int = 0
    words: int = 0


class Search(Cost):
    random: Cost
    against_random: Change
    documents: int
    broken_links: int
    budget: int
    calls: int
    examples: list[Example]


class Card(Typed):
    """One resolver's part of a scorecard."""

    note: str | None = None  # such as "gold mentions"
    clean: dict[str, Any] | None = None  # what `evaluate --json` gives. None if the resolver failed that test
    clean_score: CleanScore | None = None
    errors: Errors | None = None
    mean: MeanCost | None = None
    families: dict[str, MeanCost] = {}
    perturbations: dict[str, PerturbationCost]
    challenges: dict[str, Challenge]
    search: Search | None = None
    examples: list[Example] = []
    failures: dict[str, str]  # why a whole test has no result, by test
    failed_documents: dict[str, int] = {}  # how many count as empty answers, by test
    paired_texts: int | None = None  # how many the changes rest on, if it failed on others when clean
    replies: Reuse | None = None  # of a language model

    @property
    def nothing_to_lose(self) -> str | None:
        """Why small losses would not show that the resolver is robust, if that is so."""
        score = self.clean_score
        if score and score.chains == 0:
            return "it links nothing on clean text, and so has nothing to lose"
        if score and score.value < LOWEST_SCORE:
            return f"it scores {score.value:.2f} on clean text, and so has nothing to lose"
        return None


class Comparison(Typed):
    """Resolver `b`'s figures less `a`'s. A positive change means that `b` loses less."""

    a: str
    b: str
    clean: Change
    mean: MeanCost | None
    families: dict[str, MeanCost]
    perturbations: dict[str, Change]


class Scorecard(Measurement):
    """Version 1 has no means, comparisons, p-values or touched chains, and its intervals are bootstraps."""

    FORMAT_VERSION: ClassVar[int] = 2
    KIND: ClassVar[str] = "scorecard"

    kind: str = KIND
    advcoref: str
    task: str
    size: int  # in texts
    seeds: int = 1
    sample_words: int
    left_out: list[str]
    unsuited: dict[str, str] = {}  # the perturbations that cannot be right in the language, and why
    rates: dict[str, dict[str, float]] = {}  # for a perturbation tested at several rates, each test's rate
    resolvers: dict[str, Card]
    comparisons: list[Comparison] = []

    @property
    def name(self) -> str:
        return slug(f"{self.KIND}-{self.corpus}-{self.split}")

    @property
    def figure(self) -> tuple[str, str]:
        """The main figure's key and label."""
        task = find_task(self.task) or CLUSTERS
        return task.main_figure, task.labels[task.main_figure]

    @property
    def settings(self) -> dict[str, Any]:
        """How mentions were scored, where that is not the standard way: `match` and `singletons`."""
        return next((card.clean.get("settings", {}) for card in self.resolvers.values() if card.clean), {})

    @property
    def finished(self) -> dict[str, Card]:
        """The resolvers that got through the clean text."""
        return {name: card for name, card in self.resolvers.items() if card.clean}

    def has_too_few_texts(self, change: Change) -> bool:
        """Whether some texts changed, but too few to tell a loss from chance."""
        texts = change.changed_texts
        if texts is None:
            texts = (
                round(self.size * change.changed_documents / 100) if isinstance(change, Cost) else self.size
            )
        is_left_out = isinstance(change, Cost) and change.changed_texts == 0 < change.changed_documents
        return is_left_out or 0 < texts < FEWEST_DOCUMENTS


class Point(Scored):
    """One size of an attack: `eps` for vectors, and the other fields for text."""

    eps: float = 0.0
    rate: float = 0.0
    changed_words: float = 0.0
    changed_documents: float = 0.0


class Curve(Measurement):
    """A score against the size of an attack, starting from no attack."""

    FORMAT_VERSION: ClassVar[int] = 1
    KIND: ClassVar[str] = "attack"

    adversary: str
    site: str | None  # "text", or the vectors that were moved
    figure: tuple[str, str] = ("conll_f1", "CoNLL F1")
    norm: str | None = None
    relative: bool | None = None
    mean_row_length: float | None = None
    curve: list[Point]
    noise: list[Point]  # random moves of the same sizes

    @property
    def name(self) -> str:
        """It ends in a hash, so that only a curve of the same adversary on the same data is replaced."""
        identity = json_hash([self.adversary, self.data_hash])[:8]
        return slug(f"{self.KIND}-{self.corpus}-{self.split}-{self.adversary[:LONGEST_NAME]}-{identity}")
