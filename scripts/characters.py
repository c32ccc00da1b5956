"""How much runs draw on their characters, on their own test splits: python scripts/characters.py RUN...

`--adversary scripts/characters.py:HideEncoder` trains a model that must at times do without its encoder.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import torch

from advcoref import Adversary, CorefModel, Document
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.evaluation import evaluate_documents
from advcoref.model.placement import load_model
from advcoref.perturbations.sets import parse_perturbation


@dataclass(frozen=True)
class HideEncoder(Adversary):
    """Feature dropout: a share of the words lose their encoder's features, the last `size` of a row."""

    site = "inputs"

    share: float = 0.5
    size: int = 768

    def perturb(self, probe):
        is_hidden = torch.rand(len(probe.values), 1, generator=probe.generator) < self.share
        delta = -probe.values * is_hidden
        delta[:, : -self.size] = 0
        return delta


def change_when_shuffled(model: CorefModel, documents: Sequence[Document]) -> float:
    """The change in CoNLL F1 when each word gets another's character vector. Zeros would be unusual input."""
    read = model.network.words.characters.read
    whole = evaluate_documents(model.resolve, documents).scores["conll_f1"]
    torch.manual_seed(0)
    with patch.object(
        model.network.words.characters, "read", lambda words: read(words)[torch.randperm(len(words))]
    ):
        return evaluate_documents(model.resolve, documents).scores["conll_f1"] - whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--perturbation", default="typos+transcript")
    options = parser.parse_args()
    perturbation, changes = parse_perturbation(options.perturbation), []
    for path in options.runs:
        clean = open_corpus(Run(path).read_record().data["source"]).documents("test")
        damaged = [changed.document for changed in perturbation.apply(clean)]
        model = load_model(str(path))
        changes.append([change_when_shuffled(model, documents) for documents in (clean, damaged)])
        print("{}: {:+.2f} on clean text, {:+.2f} on damaged".format(path.name, *changes[-1]), flush=True)
    print("Mean: {:+.2f} and {:+.2f}".format(*map(fmean, zip(*changes, strict=True))))


if __name__ == "__main__":
    main()
