"""The contract of a network, and the one in docs/guides/own-model.md."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
import torch

import advcoref
from advcoref.network.catalogue import NETWORKS
from advcoref.network.span.network import SpanNetwork
from advcoref.testing import check_network

PAGE = (Path(__file__).parents[2] / "docs" / "guides" / "own-model.md").read_text("utf-8")
*_, NETWORK = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("name", NETWORKS.names())
def test_every_installed_network_keeps_the_contract(name, cli):
    check_network(name)
    assert "spans" in {entry["name"]: entry for entry in cli("networks", "--json").json}[name]["sites"]


def test_the_manual_s_network_is_trained_attacked_saved_and_loaded(cli, tiny_encoder, tmp_path):
    assert len(NETWORK.splitlines()) < 100
    (file := tmp_path / "words.py").write_text(NETWORK, "utf-8")
    check_network(spec := f"{file}:WordLinker")
    run, options = tmp_path / "run", ["--network", spec, "--adversary=fgsm-span:eps=0.1", "--epochs=2"]
    trained = cli("train", *tiny.flags(tiny_encoder), *options, "--out", run, "--json").json
    assert trained["dev_f1"] > 10
    clean, attacked = cli("attack", run, "--eps=3", "--json").json["attacks"][0]["curve"]
    assert attacked["conll_f1"] < clean["conll_f1"] == pytest.approx(trained["test_f1"])
    assert str(tmp_path) not in (run / "config.json").read_text("utf-8")

    # Another process has never imported the class, and must not find it in the model's folder.
    (run / "words.py").write_text(NETWORK, "utf-8")
    code = f"""
import advcoref, os
try:
    advcoref.CorefModel.from_pretrained(".")
except advcoref.AdvcorefError as error:
    print(error)
os.environ["ADVCOREF_NETWORKS"] = {str(file)!r}
print(advcoref.evaluate(".", data="starter").scores["conll_f1"])
"""
    other = subprocess.run(
        [sys.executable, "-c", code], cwd=run, capture_output=True, text=True, env=os.environ
    )
    refusal, score = other.stdout.splitlines()
    assert "WordLinker" in refusal
    assert json.loads(score) == pytest.approx(trained["test_f1"])


class Idle(SpanNetwork):
    def __init__(self, config):
        super().__init__(config)
        self.unused = torch.nn.Linear(1, 1)


class Peeking(SpanNetwork):
    def vectors(self, encoded, spans, batch):
        return super().vectors(encoded, spans, batch) + 0.1 * (batch.gold_clusters(spans) > 0)[:, None]


class Repeating(SpanNetwork):
    def select(self, scores, batch):
        spans = super().select(scores, batch)
        return spans.take(torch.arange(len(spans.starts)).repeat_interleave(2))


class Forgetful(SpanNetwork):
    def __init__(self, config):
        super().__init__(config)
        self.shift = float(torch.rand((), device="cpu"))

    def vectors(self, encoded, spans, batch):
        return super().vectors(encoded, spans, batch) + self.shift


@pytest.mark.parametrize(
    ("network", "rule"),
    [(Idle, "unused"), (Peeking, "labels"), (Repeating, "repeated"), (Forgetful, "loaded")],
)
def test_each_rule_catches_its_fault(network, rule):
    with pytest.raises(AssertionError, match=rule):
        check_network(network)


def test_a_network_that_lacks_a_method_is_told_which():
    class Unfinished(advcoref.Network):
        pass

    with pytest.raises(advcoref.AdvcorefError, match="score_links"):
        check_network(Unfinished)
