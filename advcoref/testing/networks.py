"""The contract tests for a network."""

from dataclasses import replace
from itertools import combinations
from tempfile import TemporaryDirectory

import torch

from ..adversarial.sets import parse_adversary
from ..core.document import Document
from ..core.edits import excerpt
from ..data.corpus import open_corpus
from ..model.coref import CorefModel
from ..model.creation import create_model
from ..network.catalogue import NETWORKS
from ..network.contract import Network
from ..prediction.links import Link
from ..training.objective import Objective
from .adversaries import TINY
from .rules import require

_WORDS = 60


def check_network(network: str | type[Network]) -> None:
    """Raise AssertionError, saying what to mend, unless the network keeps the contract.

    Every weight must get a finite gradient under each site's adversary. Spans must be in order, and neither
    repeat nor cross. Links may depend on neither the labels nor the batch. Given mentions must be linked, and
    it must predict alike once loaded. This does not judge how well the network learns.

    Args:
        network: a class, or anything that `--network` takes. An unknown name raises AdvcorefError.
    """
    name = network if isinstance(network, str) else NETWORKS.name_of(network)
    documents = [excerpt(document, 0, _WORDS) for document in open_corpus("starter").documents("train")[:2]]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = create_model(replace(TINY, network=name), documents)
        _check_training(model, documents)
        _check_links(model.double(), [*documents, Document("short", (("Hm",),))])
        with TemporaryDirectory() as folder:
            model.to(torch.float32).save_pretrained(folder)
            require(
                all(
                    map(_are_close, CorefModel.from_pretrained(folder).link(documents), model.link(documents))
                ),
                "It must predict alike when loaded again, so keep every tensor as a parameter or a buffer.",
            )


def _check_training(model: CorefModel, documents: list[Document]) -> None:
    batch = model.make_batch([(document, 0, len(document.words)) for document in documents])
    for spec in ("none", *(f"pgd:site={site}" for site in model.network.sites), "vat", "awp"):
        model.zero_grad()
        Objective(model, parse_adversary(spec).perturbers, 0.5, 1.0)(batch).total.backward()
        for name, weight in model.named_parameters():
            require(
                not weight.requires_grad or (weight.grad is not None and weight.grad.isfinite().all()),
                f"A step with the adversary {spec} must give every weight a finite gradient: see {name}.",
            )


def _check_links(model: CorefModel, documents: list[Document]) -> None:
    together = model.link(documents)
    for document, links in zip(documents, together, strict=True):
        spans = [link.mention for link in links]
        require(
            spans
            and spans == sorted(set(spans))
            and all(0 <= start <= end < len(document.words) for start, end in spans)
            and not any(a < c <= b < d for (a, b), (c, d) in combinations(spans, 2)),
            "select() must give each document spans in text order, with none repeated or crossing.",
        )
        require(
            all(link.antecedent in (None, *spans[:number]) for number, link in enumerate(links)),
            "score_links() must give -inf to any antecedent but an earlier span of the same document.",
        )
        require(
            _are_close(links, model.link([replace(document, clusters=())])[0]),
            "A document's links must depend on its words alone: not on its labels, nor on its batch.",
        )
    (given,) = model.link(documents[:1], [documents[0].mentions])
    require([link.mention for link in given] == documents[0].mentions, "It must link any spans it is given.")


def _are_close(links: list[Link], others: list[Link]) -> bool:
    scores, other_scores = (torch.tensor([link.score for link in side]) for side in (links, others))
    are_same = [link.mention for link in links] == [link.mention for link in others]
    return are_same and torch.allclose(scores, other_scores, atol=1e-5)
