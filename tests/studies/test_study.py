"""`ablate` with folds and a study's file, on shards and on a cluster."""

import json
import shutil
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import numpy as np
import pytest
import tiny

from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation import evaluate_documents
from advcoref.model.placement import load_model
from advcoref.studies.analysis import counts
from advcoref.studies.running.shards import Shard
from advcoref_cli.main import app

STUDY = """
[schedule]
max_steps = 25
decay = "staircase"

[study]
arms = ["none", "noise:eps=3"]
folds = 2
seeds = 2
renamings = 1
margin = 2
perturbations = ["typos:rate=0.5"]

[[study.contrasts]]
name = "Noise helps"
arms = ["noise", "none"]

[[study.contrasts]]
name = "It helps more on <typos>"
arms = ["noise:eps=3", "none"]
tests = ["typos:rate=0.50", "original"]
margin = 50

[[study.contrasts]]
name = "New names cost"
arms = ["none"]
tests = ["gap_renamed", "gap"]
figure = "feminine"
"""


@pytest.fixture(scope="module", autouse=True)
def verdicts_on_tiny_models():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counts, "TRIVIAL_CHAINS_SCORE", 1)
        yield


@pytest.fixture(scope="module")
def home(tmp_path_factory, tiny_encoder):
    """Two shards, each in a folder of its own."""
    home = tmp_path_factory.mktemp("study")
    (home / "study.toml").write_text(STUDY, "utf-8")
    for number in (1, 2):
        where = ["--config", f"{home}/study.toml", f"--shard={number}/2", "--out", f"{home}/{number}"]
        assert not app(["ablate", *tiny.flags(tiny_encoder), *where], standalone_mode=False)
    return home


@pytest.fixture
def ablate(cli, home, tiny_encoder, tmp_path):
    shared = [*tiny.flags(tiny_encoder), "--config", home / "study.toml", "--out", tmp_path / "out"]
    return lambda *more: cli("ablate", *shared, *more)


@pytest.fixture(scope="module")
def merged(home, tiny_encoder):
    """The summary of the shards' runs, which travel without their weights."""
    where = ["--config", f"{home}/study.toml", "--out", f"{home}/out"]
    for name in "12":
        shutil.copytree(home / name, home / f"sent-{name}", ignore=shutil.ignore_patterns("*.safetensors"))
        where += ["--merge", f"{home}/sent-{name}"]
    assert not app(["ablate", *tiny.flags(tiny_encoder), *where], standalone_mode=False)
    assert len(list(home.glob("out/*/run.json"))) == 8
    assert not list(home.glob("out/*/*.safetensors"))  # so none was trained again
    return json.loads((home / "out" / "ablation.json").read_bytes())


@pytest.fixture
def out(merged, home, tmp_path):
    """A copy of the merged folder, where `ablate` writes."""
    return shutil.copytree(home / "out", tmp_path / "out")


def test_the_figures_are_those_of_all_the_folds_predictions_together(cli, merged, home):
    arm, gold, predicted, gap = merged["arms"][1], [], [], []
    for name in arm["runs"][2:]:  # seed 1's
        run = Run(home / "2" / name)
        documents = open_corpus(run.read_record().data["source"]).documents("test")
        gold, predicted = gold + documents, predicted + list(load_model(run.path).resolve(documents))
        gap.append(run.read_results()["starter-gap-test"]["scores"]["overall"]["f1"])
    assert len({document.doc_key for document in gold}) == merged["test_sets"]["original"]["size"] == 60
    expected = evaluate_documents(lambda _: predicted, gold).scores
    assert arm["figures"]["original"]["conll_f1"]["by_seed"][1] == pytest.approx(expected["conll_f1"])
    assert expected["conll_f1"] > 0
    assert arm["figures"]["gap"]["overall"]["by_seed"][1] == pytest.approx(fmean(gap))
    assert sum(genre["documents"] for genre in arm["genres"].values()) == 60

    assert [
        Run(path.parent).read_record().config["seed"] for path in sorted(home.glob("?/none-*/run.json"))
    ] == [0, 1, 2, 3]
    elsewhere = cli("evaluate", run.path, "--data=starter", "--json")
    assert elsewhere.status == 2


def test_without_dev_is_the_difference_on_the_other_documents(merged, home):
    dev = {document.doc_key for document in open_corpus("starter").documents("dev")}

    def f1(names, folder):
        gold, predicted = [], []
        for run in (Run(folder / name) for name in names):
            test = open_corpus(run.read_record().data["source"]).documents("test")
            gold += (kept := [document for document in test if document.doc_key not in dev])
            predicted += load_model(run.path).resolve(kept)
        return evaluate_documents(lambda _: predicted, gold).scores["conll_f1"]

    none, noise = (
        fmean([f1(arm["runs"][:2], home / "1"), f1(arm["runs"][2:], home / "2")]) for arm in merged["arms"]
    )
    found = merged["contrasts"][0]["without_dev"]
    assert (found["difference"], found["documents"]) == (pytest.approx(noise - none), 50)


def test_a_contrast_is_the_signed_sum_of_its_means(merged):
    def mean(arm, test, figure="conll_f1"):
        return merged["arms"][arm]["figures"][test][figure]["mean"]

    typos, (plain, double, names) = "perturbation:typos:rate=0.5", merged["contrasts"]
    assert plain.items() >= merged["arms"][1]["figures"]["original"]["conll_f1"]["versus_baseline"].items()
    assert plain["difference"] == pytest.approx(mean(1, "original") - mean(0, "original"))
    assert double["difference"] == pytest.approx(mean(1, typos) - mean(0, typos) - plain["difference"])
    assert names["difference"] == pytest.approx(
        mean(0, "gap_renamed", "feminine") - mean(0, "gap", "feminine")
    )
    assert (double["finding"], double["margin"], names["margin"]) == ("equivalent", 50, 2)
    assert [(contrast["noise"]["seeds"], contrast["noise"]["folds"]) for contrast in (plain, names)] == [
        (2, 2),
        (4, 1),
    ]


def test_the_stored_file_alone_redraws_the_tables_and_plans_more_runs(cli, merged, out, tmp_path):
    (alone := tmp_path / "alone").mkdir()
    shutil.copy(out / "ablation.json", alone)
    assert cli("report", alone, "--tables").status == 0
    for name in ("tables.md", "tables.csv", "tables.tex", "differences.svg", "differences.pdf"):
        assert (alone / name).read_bytes() == (out / name).read_bytes()
    assert "It helps more on <typos>" in "".join(
        ElementTree.parse(alone / "differences.svg").getroot().itertext()
    )
    assert cli("report", alone).status == 0
    assert "on &lt;typos&gt;" in (alone / "report.html").read_text("utf-8")

    first = cli("plan", alone, "--margin=0.001,500", "--json").json["comparisons"][0]
    assert first["width"] == pytest.approx(np.diff(merged["contrasts"][0]["interval"])[0] / 2)
    assert first["seeds"] == {"0.001": None, "500.0": 1}
    assert "1 (2 runs)" in cli("plan", alone, "--margin=500").stdout


def test_a_seed_that_lacks_a_fold_is_left_out_whole(ablate, out):
    (next(out.glob("noise*-seed1-fold2-*")) / "results" / "starter-gap-test.json").unlink()
    outcome = ablate("--json")  # it cannot be scored again, for want of weights
    summary = json.loads(outcome.stdout)
    assert (outcome.status, summary["failed"]) == (1, [{"name": "noise:eps=3", "seed": 1, "fold": 2}])
    assert [arm["seeds"] for arm in summary["arms"]] == [[0, 1], [0]]
    assert summary["contrasts"][0]["noise"]["seeds"] == 1


def test_a_cluster_gives_the_figures_that_the_shards_gave(ablate, merged, out):
    for run in out.glob("*-seed0-fold1-*"):
        shutil.rmtree(run)
    outcome = ablate("--cluster=local", "--jobs=2", "--cluster-option=timeout_min=5", "--json")
    assert "Submitted 1 job(s)" in outcome.stderr
    assert outcome.json["contrasts"] == merged["contrasts"]


@pytest.mark.parametrize("shards", [1, 2, 7, 50, 60])
def test_shards_take_every_run_once(shards):
    parts = [Shard(number + 1, shards).of(list(range(50))) for number in range(shards)]
    assert [job for part in parts for job in part] == list(range(50))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_each_corpus_gets_an_ablation_and_is_tested_on_the_others(cli, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = open_corpus("starter").pooled()
    for number, name in enumerate("abc"):
        write_documents(documents[10 * number :][:10], tmp_path / f"{name}.jsonl")
    study = '[study]\narms = ["none"]\ncorpora = ["a.jsonl", "b.jsonl"]\nother_corpora = ["c.jsonl"]'
    (tmp_path / "study.toml").write_text(study, "utf-8")
    flags = [
        *tiny.flags(tiny_encoder)[2:],
        "--config=study.toml",
        "--language=es",
        "--seeds=1",
        "--max-steps=2",
        "--out=out",
    ]
    found = cli("ablate", *flags, "--json").json["ablations"]
    assert [(summary["corpus"], summary["test_sets"]["corpus:c"]["size"]) for summary in found] == [
        ("a", 10),
        ("b", 10),
    ]
    assert "**c (10 documents)**" in (tmp_path / "out/b/tables.md").read_text("utf-8")
    refused = cli("ablate", *flags, "--test-on=a.jsonl")
    assert refused.status == 2 and "Error: a " in refused.stderr


@pytest.mark.parametrize(
    ("old", "new", "flags", "message"),
    [
        ("folds", "fold", [], "'folds'"),
        ("seeds = 2", "seeds = true", [], "seeds = True"),
        ('["noise", "none"]', '["vat", "none"]', [], "'vat'"),
        ('["noise", "none"]', '["none", "none"]', [], "'Noise helps'"),
        ('"gap_renamed"', '"original"', [], "'New names cost'"),
        ('"gap_renamed"', '"gap_renamd"', [], "'gap_renamd'"),
        ('"feminine"', '"conll_f1"', [], "'conll_f1'"),
        ("New names cost", "Noise helps", [], "name"),
        ('["typos:rate=0.50", "original"]', '["original"]', [], "'Noise helps'"),
        ("", "", ["--adversary=vat", "--eps=1,2"], "--folds"),
        ("", "", ["--perturbation=concatenate"], "concatenate"),
        ("", "", ["--vary=dropuot=0,0.1"], "'dropout'"),
        ("", "", ["--vary=dropout"], "NAME="),
        ("", "", ["--vary=dropout="], "dropout"),
        ("", "", ["--vary=network=span,spam"], "'spam'"),
        ("margin = 2", "vary = 2", [], "vary"),
        ("margin = 2", "vary.model.dropout = [0, 2]", [], "dropout = 2"),
        ("", "", ["--margin=0"], "margin"),
        ("", "", ["--shard=3/2"], "3/2"),
        ("", "", ["--shard=1/2", "--cluster=local"], "--shard"),
        ("", "", ["--merge=nowhere"], "nowhere"),
        ("", "", ["--cluster=local", "--cluster-option=partitio=x"], "partitio"),
    ],
)
def test_mistakes_are_refused_before_any_training(ablate, tmp_path, old, new, flags, message):
    (tmp_path / "mistaken.toml").write_text(STUDY.replace(old, new), "utf-8")
    outcome = ablate("--config", tmp_path / "mistaken.toml", *flags)
    assert (outcome.status, message in outcome.stderr) == (2, True), outcome.stderr
    assert not list(tmp_path.glob("out/*/run.json"))


def test_a_model_that_learnt_from_the_corpus_cannot_start_its_folds(cli):
    trained_run = Path(__file__).parents[1] / "fixtures" / "version-1" / "finished"
    outcome = cli("ablate", "--data=starter", "--init-from", trained_run, "--folds=2", "--dry-run")
    assert (outcome.status, str(trained_run) in outcome.stderr) == (2, True)
