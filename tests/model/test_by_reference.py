"""A run stores a frozen encoder from the Hub by its name, revision and hash."""

import shutil
from pathlib import Path

import pytest
import tiny
import torch
from loopback_hub import Repo
from safetensors.torch import load_file
from transformers import pipeline

import advcoref
from advcoref import AdvcorefError, CorefModel
from advcoref.model import ready

TEXT = " ".join(tiny.documents(1, words=100)[0].words)
WHOLE = "model.safetensors"


@pytest.fixture
def train(hub, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)  # it keeps a Hub's address
    files = {path.name: path.read_bytes() for path in Path(tiny_encoder).iterdir()}
    hub.repos["lab/encoder"] = Repo(files=files)

    def run(out, encoder="lab/encoder", **options):
        if "init_from" not in options:
            options |= {"encoder": encoder, "set": {f"model.{name}": n for name, n in tiny.SIZES.items()}}
        return advcoref.train(tiny.documents(3), max_steps=2, out=out, **options)

    return run


def predicted(model):
    return model.predict(TEXT, threshold=-50)


def test_it_predicts_as_the_whole_model_does_and_is_published_whole(cli, train, tiny_encoder):
    run, local = train("run"), train("local", encoder=tiny_encoder)
    assert [(each.path / WHOLE).exists() for each in (run, local)] == [False, True]
    assert not any(name.startswith("encoder.") for name in load_file(run.path / ready.OWN_WEIGHTS))
    assert predicted(run.model) == predicted(local.model) and predicted(run.model).clusters
    through_transformers = pipeline("coreference-resolution", model="run", trust_remote_code=True)
    assert through_transformers(TEXT) == run.model.predict(TEXT).to_json()

    run.model.save_pretrained("saved")
    assert cli("push-to-hub", "run", "--dry-run", "--out=export").status == 0
    assert "base_model: lab/encoder" in Path("export/README.md").read_text("utf-8")
    for folder in map(Path, ("saved", "export")):
        assert (folder / WHOLE).exists() and not (folder / ready.ENCODER).exists()
        assert predicted(CorefModel.from_pretrained(folder)) == predicted(run.model)


def test_an_encoder_that_has_gone_is_named(train, hub, tmp_path):
    train("run")
    del hub.repos["lab/encoder"]
    shutil.rmtree(tmp_path / "hub-cache")
    with pytest.raises(AdvcorefError, match=r"run does not hold .* lab/encoder"):
        CorefModel.from_pretrained("run")


def test_a_whole_model_that_is_saved_over_the_run_is_the_one_that_loads(train):
    model = train("run").model
    with torch.no_grad():
        next(model.network.parameters()).fill_(3)
        model.save_pretrained("run")
    assert next(CorefModel.from_pretrained("run").network.parameters()).eq(3).all()


def test_a_tuned_encoder_is_whole_and_its_frozen_children_and_their_ensemble_keep_its_adapters(train):
    tuned = train("tuned", tune="lora")
    children = [train(f"child{seed}", init_from="tuned", seed=seed) for seed in (1, 2)]
    joined = advcoref.ensemble([tuned, *children], out="joined")
    assert [(run.path / WHOLE).exists() for run in (tuned, *children, joined)] == [True, False, False, False]
    assert ready.encoder_hash(joined.model.encoder) == ready.encoder_hash(tuned.model.encoder)

    ready.save_ready(joined.model, half := Path("half"), joined.path / ready.ADAPTERS, half=True)
    rounded = CorefModel.from_pretrained(half)
    assert {weight.dtype for weight in rounded.parameters()} == {torch.float32}
    torch.testing.assert_close(rounded.state_dict(), joined.model.state_dict(), rtol=1e-3, atol=1e-4)
    assert torch.float16 in {weight.dtype for weight in load_file(half / ready.OWN_WEIGHTS).values()}


def test_an_encoder_that_was_tuned_whole_stays_whole(train):
    assert (train("tuned", tune="all").path / WHOLE).exists()
