import json
import shutil
from dataclasses import replace

import pytest
import spacy
import tiny
import torch
from transformers import AutoModel

from advcoref import AdvcorefError, CorefModel
from advcoref.core import runs
from advcoref.core.runs import READY_FOLDER, Run, ready_names
from advcoref.model import ready
from advcoref.model.locating import cached_folder

LICENCES = {"en-base": "cc-by-nc-sa-4.0", "en-large": "cc-by-nc-sa-4.0", "en-open": "cc-by-sa-4.0"}


@pytest.fixture
def shelf(tmp_path, monkeypatch, trained_run, tiny_encoder):
    """A ready model `en-base` that is the tiny run, on a copy of its encoder. Returns both folders."""
    encoder, folder = shutil.copytree(tiny_encoder, tmp_path / "encoder"), tmp_path / "ready" / "en-base"
    load = ready.load_encoder
    monkeypatch.setattr(runs, "READY_FOLDER", folder.parent)
    monkeypatch.setattr(ready, "cached_folder", lambda *_, **__: encoder)
    monkeypatch.setattr(ready, "load_encoder", lambda shape, **_: load(replace(shape, encoder=str(encoder))))
    monkeypatch.chdir(tmp_path)
    ready.save_ready(CorefModel.from_pretrained(trained_run), folder)
    shutil.copy(trained_run / "run.json", folder)
    return folder, encoder


def test_a_ready_name_works_wherever_a_run_does(shelf, cli, model, trained_run):
    before = {path: path.read_bytes() for path in shelf[0].rglob("*")}
    assert CorefModel.from_pretrained("en-base").link(tiny.documents()) == model.link(tiny.documents())
    expected = Run(trained_run).read_record().summary
    assert cli("evaluate", "en-base", "--json").json["conll_f1"] == expected["test_f1"]
    adapted = cli(
        "train", "--init-from=en-base", "--data=starter", "--max-steps=2", "--out=adapted", "--json"
    )
    assert adapted.json["dev_f1_before"] == pytest.approx(expected["dev_f1"])
    assert CorefModel.from_pretrained("adapted").predict("Ann left.").text == "Ann left."
    (pipeline := spacy.blank("en")).add_pipe("advcoref")
    text = " ".join(tiny.documents(1, words=150)[0].words)
    assert len(pipeline(text).spans) == len(model.predict(text).clusters) > 0
    assert {path: path.read_bytes() for path in shelf[0].rglob("*")} == before


def test_a_local_folder_of_that_name_wins(shelf, tmp_path):
    tiny.model().save_pretrained(tmp_path / "en-base")
    assert CorefModel.from_pretrained("en-base").encoder is None


def test_another_encoder_under_the_same_name_is_refused(shelf):
    network = AutoModel.from_pretrained(shelf[1])
    with torch.no_grad():
        network.encoder.layer[0].output.dense.weight[0, 0] += 0.01
    network.save_pretrained(shelf[1])
    with pytest.raises(AdvcorefError, match="its hash differs"):
        CorefModel.from_pretrained("en-base")


@pytest.mark.parametrize("name", LICENCES)
def test_each_is_small_and_has_a_card_with_its_own_figures(name):
    folder = READY_FOLDER / name
    assert ready_names() == list(LICENCES)
    assert sum(path.stat().st_size for path in folder.rglob("*")) <= 15e6
    card, results = (folder / "README.md").read_text("utf-8"), Run(folder).read_results()
    assert f"{results['ontogum-test']['scores']['conll_f1']:.2f}" in card
    parts = ["advcoref train", "| upper-case |", "winobias", "everyday", f"license: {LICENCES[name]}"]
    parts += [stored.removesuffix("-test") for stored in results if "gap" in stored]
    assert all(part in card for part in parts)


def test_en_base_resolves_a_story():
    pinned = json.loads((READY_FOLDER / "en-base" / ready.ENCODER).read_bytes())
    if not cached_folder("FacebookAI/roberta-base", revision=pinned["revision"]):
        pytest.skip("run `advcoref predict en-base` once, to fetch its encoder")
    prediction = CorefModel.from_pretrained("en-base").predict(
        "Ann lost her keys. She found them in the car."
    )
    assert prediction.strings == [["Ann", "her", "She"], ["her keys", "them"]]
