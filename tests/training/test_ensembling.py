"""`advcoref ensemble`: several runs as one, which is then a run like any other."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from torch.testing import assert_close

import advcoref
from advcoref import AdvcorefError, CorefModel
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents

STARTER = open_corpus("starter")


def train(data, encoder, out, **options):
    sizes = {f"model.{name}": value for name, value in tiny.SIZES.items()} | options.pop("set", {})
    return advcoref.train(data, encoder=encoder, max_steps=2, set=sizes, out=out, **options)


@pytest.fixture(scope="module")
def members(tmp_path_factory, tiny_encoder):
    """Two runs on starter, and one on private data with a private genre."""
    folder = tmp_path_factory.mktemp("SECRET-members")
    private = [replace(document, genre="SECRET") for document in STARTER.documents("train")[:4]]
    private = [replace(d, sentences=tuple(sentence[::-1] for sentence in d.sentences)) for d in private]
    write_documents(private, folder / "SECRET-wards.jsonl")
    return [
        train("starter", tiny_encoder, folder / "a").path,
        train("starter", tiny_encoder, folder / "b", seed=1, adversary="fgsm-span").path,
        train(folder / "SECRET-wards.jsonl", tiny_encoder, folder / "c", seed=2).path,
    ]


@pytest.fixture(scope="module")
def pair(members):
    return advcoref.ensemble(members[:2], out=members[0].with_name("pair"))


def test_it_holds_its_members_weights_and_scores_as_it_says(pair, members):
    for network, member in zip(pair.model.network.members, members, strict=False):
        assert_close(network.state_dict(), CorefModel.from_pretrained(member).network.state_dict())
    assert advcoref.evaluate(pair.model).scores["conll_f1"] == pytest.approx(pair.scores["test"]["conll_f1"])
    assert pair.model.config.calibration and pair.record.summary["steps"] == 4
    assert [member.config["seed"] for member in pair.record.members] == [0, 1]


def test_the_ensemble_of_a_run_and_its_copy_links_as_the_run_does(trained_run, model, tmp_path):
    copy = shutil.copytree(trained_run, tmp_path / "copy")
    joined = advcoref.ensemble([trained_run, copy], out=tmp_path / "joined")
    documents = tiny.documents(2, words=150)
    assert joined.model.resolve(documents, 0) == model.resolve(documents, 0) != [(), ()]


def test_it_is_reported_adapted_and_joined_again(cli, pair, members, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("report", pair.path, "--passages=0", "--out=report.html").status == 0
    assert (
        cli("train", "--init-from", pair.path, "--data=starter", "--max-steps=1", "--out=child").status == 0
    )
    assert cli("train", "--config", pair.path).status == 2
    assert cli("ensemble", pair.path, members[2], "--out=three", "--json").json["steps"] == 6
    assert len(CorefModel.from_pretrained("three").network.members) == 3
    refused = cli("evaluate", "three", "--data", members[0].with_name("SECRET-wards.jsonl"))
    assert refused.status == 2 and "3 of these 4" in refused.stderr

    assert cli("push-to-hub", "three", "--dry-run", "--out=export", "--dataset-name=notes").status == 0
    files = [path for path in Path("export").rglob("*") if path.is_file()]
    assert not [path for path in files if b"secret" in path.read_bytes().lower()]
    card = Path("export/README.md").read_text("utf-8")
    assert card.count("advcoref train") == 3 and "license: unknown" in card
    assert all(part in card for part in ("advcoref ensemble", "fgsm-span", "seed 2", "notes: 2 documents"))
    assert len(json.loads(Path("export/config.json").read_bytes())["members"]) == 3


def test_it_has_no_score_on_what_any_member_has_trained_on(members, tiny_encoder, tmp_path):
    leaky = train(STARTER.documents("test")[:4], tiny_encoder, tmp_path / "leaky")
    assert list(advcoref.ensemble([members[0], leaky], out=tmp_path / "joined").scores) == ["dev"]


def test_runs_that_do_not_fit_are_refused_and_nothing_is_written(members, tiny_encoder, tmp_path):
    narrow = train(tiny.documents(3), tiny_encoder, tmp_path / "narrow", set={"model.max_width": 3})
    changed = CorefModel.from_pretrained(shutil.copytree(members[1], tmp_path / "changed"))
    with torch.no_grad():
        next(changed.encoder.parameters()).add_(0.01)
    changed.save_pretrained(tmp_path / "changed")
    for other, named in [(narrow, "max_width"), (tmp_path / "changed", "encoder"), (members[0], "once")]:
        with pytest.raises(AdvcorefError, match=named):
            advcoref.ensemble([members[0], other], out=tmp_path / "joined")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["changed", "narrow"]
    with pytest.raises(AdvcorefError, match="--out"):
        advcoref.ensemble(members[:2], out=narrow.path)
    assert Run(narrow.path).read_record() == narrow.record
