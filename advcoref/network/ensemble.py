"""Several networks as one. They read the same features, and their scores are averaged."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import torch
from torch import Tensor, nn

from .batch import Batch, Spans
from .config import CorefConfig
from .contract import Network
from .encoder.words import WordSite, WordStates
from .losses import LinkScores

# What each member took from its own training data. The rest of the config is shared.
MEMBER_FIELDS = ("characters", "genres", "markable_labels", "schemes", "word_vectors")


class Ensemble(Network):
    """Its states, vectors and sites are its members' side by side."""

    def __init__(self, config: CorefConfig, kind: type[Network]):
        nn.Module.__init__(self)  # the members read the words
        self.config, self.members = config, nn.ModuleList()
        for tables in config.members:
            member_config = copy(config)
            member_config.update({name: tables[name] for name in MEMBER_FIELDS})
            self.members.append(member := kind(member_config))
            member.config = config
        self.sites = kind.sites  # type: ignore[misc]

    @property
    def networks(self) -> list[Any]:
        return list(self.members)

    def _each(self, joined: Tensor) -> Iterator[tuple[Network, Tensor]]:
        return zip(self.networks, joined.chunk(len(self.members), 1), strict=True)

    def read_words(self, features: Tensor | None, batch: Batch) -> WordStates:
        return _side_by_side([network.read_words(features, batch) for network in self.networks])

    def word_site(self, site: str, features: Tensor | None, batch: Batch) -> WordSite:
        sites = [network.word_site(site, features, batch) for network in self.networks]

        def resume(rows: Tensor) -> WordStates:
            parts = rows.chunk(len(sites), 1)
            return _side_by_side([site.resume(part) for site, part in zip(sites, parts, strict=True)])

        mask = None if sites[0].mask is None else torch.cat([site.mask for site in sites], 1)
        return WordSite(torch.cat([site.values for site in sites], 1), sites[0].words, resume, mask)

    def prepare(self, words: WordStates) -> list[Any]:
        columns = (part.chunk(len(self.members), 1) for part in words)
        return [
            network.prepare(WordStates(*part)) for network, *part in zip(self.networks, *columns, strict=True)
        ]

    def score_mentions(self, encoded: list[Any], batch: Batch) -> Tensor:
        pairs = zip(self.networks, encoded, strict=True)
        return _mean([network.score_mentions(states, batch) for network, states in pairs])

    def select(self, scores: Tensor, batch: Batch) -> Spans:
        return self._first.select(scores, batch)

    def mention_loss(self, scores: Tensor, encoded: list[Any], batch: Batch) -> Tensor:
        pairs = zip(self.networks, encoded, strict=True)
        return _mean([network.mention_loss(scores, states, batch) for network, states in pairs])

    def vectors(self, encoded: list[Any], spans: Spans, batch: Batch) -> Tensor:
        pairs = zip(self.networks, encoded, strict=True)
        return torch.cat([network.vectors(states, spans, batch) for network, states in pairs], 1)

    def score_links(
        self, vectors: Tensor, spans: Spans, batch: Batch, antecedents: Tensor | None = None
    ) -> LinkScores:
        scored = []
        for network, part in self._each(vectors):
            scored.append(network.score_links(part.contiguous(), spans, batch, antecedents))
            antecedents = scored[0].antecedents  # the first member lists the candidates for all
        return scored[0]._replace(
            mention_scores=_mean([links.mention_scores for links in scored]),
            scores=_mean([links.scores for links in scored]),
        )

    def link_loss(self, links: LinkScores, batch: Batch) -> Tensor:
        return self._first.link_loss(links, batch)

    def link_weights(self) -> dict[str, Tensor]:
        return {
            f"members.{number}.{name}": weight
            for number, network in enumerate(self.networks)
            for name, weight in network.link_weights().items()
        }

    def complete(self, spans: Spans, encoded: list[Any], batch: Batch) -> Spans:
        return self._first.complete(spans, encoded[0], batch)

    @property
    def _first(self) -> Network:
        first: Network = self.networks[0]
        return first


def _side_by_side(states: Sequence[WordStates]) -> WordStates:
    return WordStates(*(torch.cat(parts, 1) for parts in zip(*states, strict=True)))


def _mean(values: list[Tensor]) -> Tensor:
    return torch.stack(values).mean(0)
