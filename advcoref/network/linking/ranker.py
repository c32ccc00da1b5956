"""The part of a network that ranks each mention's antecedents."""

from torch import Tensor

from ..batch import Batch, Spans
from ..contract import Network
from ..layers import Scorer
from ..losses import LinkScores
from .antecedents import AntecedentScorer
from .coarse import CoarseScorer


class AntecedentRanker(Network):
    """A network whose links score mention(i) + mention(j) + coarse(i, j) + fine(i, j)."""

    def add_link_scorers(self, mention_scorer: Scorer, *, by_heads: bool = False) -> None:
        """`mention_scorer` reads a span's vector. With `by_heads`, pairs are described by their heads too."""
        architecture, size = self.config.architecture, mention_scorer.first.in_features
        self.mention_scorer = mention_scorer
        self.coarse_scorer = CoarseScorer(architecture, size)
        self.antecedent_scorer = AntecedentScorer(architecture, size, self.config.genres, by_heads)

    def score_links(
        self, vectors: Tensor, spans: Spans, batch: Batch, antecedents: Tensor | None = None
    ) -> LinkScores:
        mention_scores = self.mention_scorer(vectors)  # from the vectors, so that a perturbation counts
        earliest = batch.earliest_antecedents(spans)
        antecedents, coarse = self.coarse_scorer(vectors, mention_scores, earliest, antecedents)
        scores = self.antecedent_scorer(vectors, spans, batch, antecedents, coarse)
        return LinkScores(spans, mention_scores, antecedents, scores)

    def link_weights(self) -> dict[str, Tensor]:
        scorers = ("mention_scorer", "coarse_scorer", "antecedent_scorer")
        named = (entry for name in scorers for entry in self.get_submodule(name).named_parameters(name))
        return {name: weight for name, weight in named if weight.requires_grad}
