import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
from safetensors.torch import load_file
from torch.testing import assert_close

from advcoref import CorefModel, Document
from advcoref.core.runs import Run, latest_run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation import evaluate_documents
from advcoref.training.config import PRESETS


@pytest.fixture
def train(cli, tiny_encoder, tmp_path, monkeypatch):
    """`advcoref train` on a file of twelve short documents."""
    monkeypatch.chdir(tmp_path)
    write_documents(tiny.documents(12), tmp_path / "mine.jsonl")
    return lambda *arguments: cli("train", *tiny.flags(tiny_encoder), "--data", "mine.jsonl", *arguments)


def test_the_adversary_raises_the_loss_in_every_epoch(train):
    """Without dropout or short lists of antecedents, which the adversarial pass draws again."""
    settings = ["--set=model.dropout=0", "--set=model.antecedents=100"]
    assert train("--adversary=fgsm-span", *settings, "--epochs=3", "--out=run").status == 0
    history = Run(Path("run")).read_history()
    assert [row["adversarial_loss"] > row["clean_loss"] for row in history] == [True] * 3


def test_a_finished_run_holds_the_best_model_and_its_story(trained_run):
    run = Run(trained_run)
    record, history = run.read_record(), run.read_history()
    model = CorefModel.from_pretrained(trained_run)
    dev_f1 = evaluate_documents(model.resolve, open_corpus("starter").documents("dev")).scores["conll_f1"]
    assert dev_f1 > 30
    assert dev_f1 == pytest.approx(max(row["dev_f1"] for row in history))
    assert dev_f1 == pytest.approx(run.read_results()["starter-dev"]["scores"]["conll_f1"])
    assert [row["epoch"] for row in history] == [1, 2, 3, 4]
    assert record.data["splits"]["train"]["documents"] == 40
    assert "model-labelled" in record.caveats[0]
    assert not run.checkpoint.exists()


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_trains(train, preset):
    flags = ["--preset", preset, "--adversary", "fgsm-span", "--set", "schedule.precision=float32"]
    flags += ["--set", "schedule.frozen_epochs=1"]
    printed = train(*flags, "--epochs", 5, "--set", "schedule.evaluate_every=0", "--json").json
    first, *_, last = (row for row in latest_run().read_history() if row["step"])
    assert last["clean_loss"] + last["mention_loss"] < first["clean_loss"] + first["mention_loss"]
    assert printed["test"]["documents"] == 1
    assert any("without word vectors" in caveat for caveat in printed["caveats"]) == preset.startswith("lee")


def test_a_seed_repeats_exactly_and_another_differs(train):
    for seed in (1, 1, 2):
        assert train("--adversary", "fgsm-char", "--max-steps", 4, "--seed", seed).status == 0
    first, again, other = (load_file(f"runs/base-fgsm-char{n}/model.safetensors") for n in ("", "-2", "-3"))
    assert_close(first, again, rtol=0, atol=0)
    name = "network.mention_scorer.first.weight"
    assert not first[name].equal(other[name])


@pytest.mark.parametrize("adversary", ["none", "fgsm-span", "fgsm-char", "fgsm-input", "vat"])
def test_awkward_documents_train(train, tmp_path, adversary):
    awkward = [(), (("Hi",),), (("#", "|", "", "a b", "\u200b"),), (("long",) * 700,)]
    documents = [*tiny.documents(1), *(Document(f"d{n}", words) for n, words in enumerate(awkward))]
    (tmp_path / "odd").mkdir()
    for split in ("train", "dev"):
        write_documents(documents, tmp_path / "odd" / f"{split}.jsonl")
    flags = ["--data", "odd", "--adversary", adversary, "--set", "model.refinements=1", "--epochs", 1]
    printed = train(*flags, "--json").json
    assert (printed["steps"], printed["dev"]["documents"], "test" in printed) == (4, 5, False)


def test_early_stopping(train):
    frozen = ["--set", "schedule.learning_rate=0", "--set", "schedule.patience=2"]
    printed = train(*frozen, "--epochs", 9, "--json").json
    assert (printed["steps"], printed["best_step"]) == (30, 10)


def test_a_corpus_with_singletons_gives_a_model_that_predicts_them(train, tmp_path):
    documents = [replace(d, clusters=(*d.clusters, ((30, 31),))) for d in tiny.documents(12)]
    write_documents(documents, tmp_path / "mine.jsonl")
    assert train("--max-steps", 1, "--out", "run").status == 0
    assert CorefModel.from_pretrained("run").config.singletons


def test_init_from_reports_before_and_after(cli, trained_run, tmp_path):
    outcome = cli(
        "train", "--data", "starter", "--init-from", trained_run, "--max-steps", 2, "--out", tmp_path
    )
    before = Run(trained_run).read_record().summary["dev_f1"]
    assert f"{before:.2f} before" in outcome.stdout
    assert Run(tmp_path).read_record().summary["dev_f1"] >= before - 1e-9


@pytest.mark.parametrize("config", ["first/run.json", "first"])
def test_a_runs_record_repeats_it(cli, train, config):
    flags = ("--adversary=fgsm-span+typos", "--eps=0.3", "--seed=3", "--set=split_seed=2", "--max-steps=2")
    assert train(*flags, "--out=first").status == cli("train", "--config", config, "--out=again").status == 0
    first, again = (Run(Path(name)).read_record() for name in ("first", "again"))
    assert (first.config, first.summary["test_f1"]) == (again.config, again.summary["test_f1"])
    assert_close(*(load_file(f"{name}/model.safetensors") for name in ("first", "again")), rtol=0, atol=0)


def test_flags_override_a_repeated_run_and_changed_data_is_noticed(cli, train):
    assert train("--adversary=fgsm-span", "--eps=1e-6", "--max-steps=1", "--out=first").status == 0
    write_documents(tiny.documents(13), "mine.jsonl")
    outcome = cli("train", "--config=first/run.json", "--eps=0.5", "--out=again")
    assert "has changed" in outcome.stderr
    first, again = (Run(Path(name)).read_record().config for name in ("first", "again"))
    assert again == first | {"adversary": first["adversary"].replace("1e-06", "0.5")}


def test_an_adapted_run_is_repeated_too(cli, trained_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_documents(open_corpus("starter").documents("test")[:3], "mine.jsonl")
    assert (
        cli("train", "--data=mine.jsonl", "--init-from", trained_run, "--max-steps=1", "--out=a").status == 0
    )
    assert cli("train", "--config=a/run.json", "--out=b").status == 0
    assert Run(Path("a")).read_record().config == Run(Path("b")).read_record().config


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--adversary", "fgsm-spam"], "'fgsm-span'"),
        (["--adversary", "fgsm-span", "--eps", "-1"], "eps"),
        (["--adversary", "fgsm-span", "--eps", "nan"], "eps"),
        (["--eps", "-1"], "eps"),
        (["--adversary", "fgsm-span:eps=2", "--eps", "1"], "--eps"),
        (["--adversary", "fgsm-span:esp=2"], "'eps'"),
        (["--adversary", "fgsm-span", "--norm", "l7"], "'row', 'global' or 'sign'"),
        (["--adversary", "fgsm-char", "--preset", "large"], "no character CNN"),
        (["--alpha", "1.5"], "alpha = 1.5"),
        (["--alpha", "nan"], "alpha = nan"),
        (["--epochs", "0"], "epochs = 0"),
        (["--epochs", "1", "--max-steps", "1"], "--max-steps"),
        (["--preset", "lee2019"], "lee2019"),
        (["--set", "model.max_widht=3"], "'max_width'"),
        (["--data", "broken.jsonl"], "broken.jsonl:2"),
        (["--data", "starter-gap"], "is a test set"),
        (["--word-vectors", "absent.txt"], "absent.txt: cannot be read"),
        (["--init-from", "elsewhere"], "--init-from"),
        (["--track", "abacus"], "abacus"),
        (["--config", "mine.json"], "mine.json"),
        (["--resume"], "No unfinished run"),
    ],
)
def test_mistakes_are_explained_before_anything_is_written(train, tmp_path, arguments, message):
    (tmp_path / "broken.jsonl").write_text(
        '{"doc_key": "a", "sentences": [["x"]], "clusters": []}\n{"doc_key"\n'
    )
    outcome = train(*arguments, "--set", "schedule.precision=float32")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr
    assert not (tmp_path / "runs").exists()


def test_nothing_is_overwritten(train, trained_run, tmp_path):
    shutil.copytree(trained_run, tmp_path / "run")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "plan.txt").write_text("mine")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    for taken in ("run", "notes", "mine.jsonl"):
        outcome = train("--out", taken)
        assert outcome.status == 2
        assert "--out" in outcome.stderr
    assert "--out" in train("--out", "notes", "--resume").stderr
    assert contents() == before
