"""`advcoref.ablate`, as a script calls it."""

import json
import subprocess
import sys

import pytest
import tiny

import advcoref
from advcoref.data.corpus import open_corpus

# It has no guard for __main__, and its adversary and its documents are in no other file.
SCRIPT = """
import json, sys
from dataclasses import dataclass
import advcoref
from advcoref.data.corpus import open_corpus

@dataclass(frozen=True)
class Shrink(advcoref.Adversary):
    site = "spans"
    share: float = 0.1

    def perturb(self, probe):
        return -self.share * probe.values

result = advcoref.ablate(
    open_corpus("starter").pooled()[:12], adversary=Shrink(share=0.5), folds=2, seeds=1, only=True,
    max_steps=2, jobs=1, out="out", encoder=sys.argv[1], set=json.loads(sys.argv[2]),
)
assert not result.failed, result.ablations[0].failures
result.to_pandas().to_json("rows.json", orient="records")
open("shown.txt", "w", encoding="utf-8").write(repr(result) + result._repr_html_())
"""
SIZES = {f"model.{name}": size for name, size in tiny.SIZES.items()}


def test_a_script_s_own_adversary_and_documents(cli, tiny_encoder, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT, "utf-8")
    command = [sys.executable, "script.py", tiny_encoder, json.dumps(SIZES)]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr
    summary = json.loads((tmp_path / "out" / "ablation.json").read_bytes())
    rows = json.loads((tmp_path / "rows.json").read_bytes())
    assert [(row["trained_on"], row["arm"]) for row in rows] == [
        ("documents", "none"),
        ("documents", "Shrink:share=0.5"),
    ]
    assert rows[1]["mean"] == pytest.approx(summary["arms"][1]["figures"]["original"]["conll_f1"]["mean"])
    assert "<table" in (tmp_path / "shown.txt").read_text("utf-8")
    assert cli("evaluate", tmp_path / "out" / summary["arms"][1]["runs"][0], "--json").json["documents"] == 6


def test_a_dry_run_gives_the_runs_and_writes_nothing(tiny_encoder, tmp_path, capsys):
    documents, out = open_corpus("starter").pooled()[:20], tmp_path / "out"
    options = {"encoder": tiny_encoder, "set": SIZES, "only": True, "seeds": 2, "out": out}
    result = advcoref.ablate(documents, vary={"batch_size": range(1, 3)}, dry_run=True, **options)
    runs = result.to_pandas()
    assert list(zip(runs["name"], runs["seed"], strict=True)) == [
        (f"none batch_size={size}", seed) for seed in (0, 1) for size in (1, 2)
    ]
    assert result.ablations[0].forecast.seconds.training > 0
    assert (result.folder, out.exists(), capsys.readouterr().out) == (out, False, "")
    with pytest.raises(advcoref.AdvcorefError):
        result.summary  # noqa: B018


@pytest.mark.parametrize(
    ("options", "named"),
    [({"perturbation": "typos"}, "'perturbations'"), ({"jobs": 0}, "jobs"), ({"seeds": 0}, "seeds")],
)
def test_a_mistaken_argument_is_named(options, named):
    with pytest.raises(advcoref.AdvcorefError, match=named):
        advcoref.ablate("starter", **options)
