"""What a release stored must open in every later one. Never regenerate a fixture: add a version."""

import json
import re
import shutil
from pathlib import Path

import pytest
import spanish

import advcoref
from advcoref import CorefModel
from advcoref.core.edits import excerpt
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.evaluation.fingerprints import Fingerprint
from advcoref.evaluation.seen_documents import seen_items
from advcoref.evaluation.store import read_file
from advcoref.evaluation.training_data import LEARNT, TrainingText
from advcoref.reports.scorecard_page import write_scorecard
from advcoref.resolvers import NamedResolver
from advcoref.resolvers.memory import RememberingResolver
from advcoref.robustness.results import Scorecard
from advcoref.training import records

RELEASE = Path(__file__).with_name("fixtures") / "release-0.1.0"
LOGS = {"starter.jsonl": ["--data=starter", "--scope=all"], "starter-gap.tsv": ["--data=starter-gap"]}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("fixtures") / "version-1", tmp_path / "version-1")


def test_the_model_predicts_as_it_did(stored):
    expected = json.loads((stored / "prediction.json").read_text("utf-8"))
    predicted = CorefModel.from_pretrained(stored / "finished").predict(expected["text"]).to_json()
    for cluster, wanted in zip(predicted["clusters"], expected["clusters"], strict=True):
        for mention, other in zip(cluster, wanted, strict=True):
            probability = other["probability"] and pytest.approx(other["probability"], abs=1e-3)
            assert mention.items() >= {**other, "probability": mention["probability"]}.items()
            assert mention["probability"] == probability


def test_the_run_serves_every_command_that_reads_one(cli, stored, tmp_path):
    run = stored / "finished"
    compared = cli("compare", run, run, "--json").json["results"]
    assert compared["starter-test"]["a"] == pytest.approx(39.76, abs=0.01)
    assert cli("evaluate", run, "--json").json["conll_f1"] == pytest.approx(39.76, abs=0.2)
    assert [row["step"] for row in Run(run).read_history()] == [40, 80, 120]
    assert cli("report", run, "--passages", 0).status == 0
    assert cli("push-to-hub", run, "--dry-run", "--out", tmp_path / "export").status == 0


def test_a_stopped_run_goes_on_after_an_upgrade(cli, stored, monkeypatch):
    monkeypatch.setattr(records, "version", lambda package: "99")
    outcome = cli("train", "--resume", "--out", stored / "stopped", "--json")
    assert outcome.json["steps"] == 6
    assert "versions" in outcome.stderr
    assert "Epoch 1 (67%)" in outcome.stderr  # step 4 of 6, so the checkpoint's three were kept


@pytest.mark.parametrize("file", ["run.json", "history.json", "results/starter-dev.json", "config.json"])
def test_a_newer_format_is_refused_by_name(cli, stored, file):
    path = stored / "finished" / file
    path.write_text(json.dumps({**json.loads(path.read_text("utf-8")), "format_version": 99}))
    outcome = cli("evaluate" if file == "config.json" else "report", stored / "finished")
    assert outcome.status == 2
    assert str(path) in outcome.stderr and "version 99" in outcome.stderr


def test_an_ablation_gives_the_figures_that_it_gave(cli, stored, tmp_path):
    ablation = shutil.copytree(RELEASE / "ablation", tmp_path / "ablation")
    assert cli("report", ablation).status == 0
    options = ("--dry-run", "--ablation", ablation, "--out", tmp_path / "export")
    assert cli("push-to-hub", stored / "finished", *options).status == 0
    exported = tmp_path / "export" / "ablation"
    assert (exported / "ablation.json").read_bytes() == (ablation / "ablation.json").read_bytes()
    # Its verdicts are now worded as any other ablation's.
    expected = re.sub(r"\| ±[\d.]+ \|", "| undecided |", (ablation / "tables.md").read_text("utf-8"))
    expected = re.sub(" Needed is .*", "", expected).replace("Needed", "Verdict")
    expected = expected.replace("within noise of the baseline", "undecided")
    assert (exported / "tables.md").read_text("utf-8") == expected
    assert cli("report", ablation, "--tables").status == 0
    assert (ablation / "tables.csv").read_bytes() == (RELEASE / "ablation" / "tables.csv").read_bytes()


def test_a_study_gives_the_tables_that_it_gave(cli, stored, tmp_path):
    later = RELEASE.with_name("ablation-2")
    study = shutil.copytree(later, tmp_path / "study", ignore=shutil.ignore_patterns("tables.md"))
    assert cli("report", study, "--tables").status == cli("report", study).status == 0
    assert (study / "tables.md").read_bytes() == (later / "tables.md").read_bytes()
    assert cli("plan", study).status == 0
    options = ("--dry-run", "--ablation", study, "--out", tmp_path / "export")
    assert cli("push-to-hub", stored / "finished", *options).status == 0


@pytest.mark.parametrize("name", LOGS)
def test_the_same_seed_logs_the_same_names(cli, corpora, tmp_path, name):
    assert cli("no-leakage", *LOGS[name], "--seed=1", "--out", tmp_path / name).status == 0
    new, old = (json.loads((folder / f"{name}.log").read_bytes()) for folder in (tmp_path, RELEASE))
    assert new["replacements"] == old["replacements"] != []
    assert new["format_version"] == old["format_version"] and new["report"].keys() >= old["report"].keys()


def test_a_scorecard_and_a_curve_of_rates_give_the_tables_that_they_gave(cli, stored, tmp_path):
    later = RELEASE.with_name("scorecard-1")
    scorecard = read_file(later / "card" / "scorecard.json", Scorecard)
    write_scorecard(scorecard, tmp_path / "card")
    # Its search was of one document, to which that release gave intervals and stars.
    old, new = ((folder / "card" / "scorecard.md").read_text("utf-8") for folder in (later, tmp_path))
    expected, starred = re.subn(r"(-\d\.\d) \\\[\1, \1\\\] \\\*", r"\1 (cannot tell)", old)
    assert (starred, re.sub("A search of fewer.*\n\n", "", new)) == (3, expected)
    shutil.copytree(later / "results", stored / "finished" / "results", dirs_exist_ok=True)
    assert cli("push-to-hub", stored / "finished", "--dry-run", "--out", tmp_path / "export").status == 0
    card = (tmp_path / "export" / "README.md").read_text("utf-8")
    assert all(
        part in card for part in ("| upper-case |", "Searched edits", "typos on starter", "Pairs that differ")
    )


def test_kept_answers_are_used():
    (folder,) = (RELEASE.with_name("scorecard-1") / "card" / "answers").iterdir()
    resolver = RememberingResolver(NamedResolver("rules", pytest.fail, folder.name), folder.parent)
    assert all(resolver(open_corpus("starter").documents("test")))


def test_kept_answers_keep_their_zeros(tmp_path):
    folder = RELEASE.with_name("answers-2")
    resolver = RememberingResolver(NamedResolver("mine", pytest.fail, "mine", sees_conllu=True), folder)
    for answer in resolver(read_documents(spanish.save(tmp_path / "gold.conllu"))):
        assert [len(chain) for chain in answer] == [2]
        assert [mention.parents for mention in answer.chains[0][2:]] == [
            {("3 2", "nsubj")},
            {("3 5", "nsubj")},
        ]


@pytest.mark.parametrize("version", [1, 2])
def test_a_ready_models_folder_scores_as_it_did(version, monkeypatch):
    folder = RELEASE.with_name("ready")
    monkeypatch.chdir(folder)  # its encoder is named `encoder`, and lies here
    model = CorefModel.from_pretrained(folder / f"version-{version}")
    (links,) = model.link(open_corpus("starter").documents("dev")[:1])
    expected = json.loads((folder / f"version-{version}" / "mention-scores.json").read_bytes())
    assert [link.mention_score for link in links[:12]] == pytest.approx(expected, abs=2e-3)


def test_stored_fingerprints_recognise_their_documents():
    run, starter = Run(RELEASE.with_name("fingerprints-1")), open_corpus("starter")
    train, dev, test = map(starter.documents, ("train", "dev", "test"))
    text = TrainingText.read(run)
    assert text.held_out == {"dev": [Fingerprint.of(dev[0])], "test": [Fingerprint.of(test[0])]}
    assert seen_items(text.index(LEARNT), starter.pooled()) == [*train[:2], dev[0]]
    assert seen_items(text.published().index(LEARNT), [excerpt(train[0], 20, 200), dev[0]]) == [
        excerpt(train[0], 20, 200)
    ]


def test_a_head_first_ensemble_scores_as_it_did_and_its_checkpoint_goes_on(cli, tmp_path, monkeypatch):
    folder = shutil.copytree(RELEASE.with_name("model-2"), tmp_path / "model-2")
    expected = json.loads((folder / "expected.json").read_bytes())
    scores = advcoref.evaluate(folder / "ensemble", data="starter", split="dev").scores
    assert scores["conll_f1"] == pytest.approx(expected["ensemble_dev_f1"], abs=0.2)
    monkeypatch.setattr(records, "version", lambda package: "99")
    assert cli("train", "--resume", "--out", folder / "stopped").status == 0
    (row,) = Run(folder / "stopped").read_history()
    assert row["clean_loss"] == pytest.approx(expected["stopped_clean_loss"], rel=0.01)
