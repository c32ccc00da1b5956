"""`from_pretrained`'s usual options, for a whole model and for a ready one that borrows its encoder."""

from pathlib import Path

import pytest
import torch
from loopback_hub import TOKEN, Repo
from transformers import pipeline

from advcoref import AdvcorefError, CorefModel
from advcoref.core import runs
from advcoref.integrations.pipeline import CorefPipeline
from advcoref.model import devices, ready

TEXT = "He said that he left, and she thanked him."


def contents(folder, prefix=""):
    return {prefix + path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.fixture
def shelf(hub, tmp_path, monkeypatch, trained_run, tiny_encoder):
    """The tiny run as the ready model `en-base`. Its encoder is private on the Hub, and not in the cache."""
    monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)  # it keeps a Hub's address
    hub.repos["lab/encoder"] = Repo(files=contents(tiny_encoder))
    model, folder = CorefModel.from_pretrained(trained_run), tmp_path / "ready" / "en-base"
    model.config.settings["encoder"] = "lab/encoder"
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "author-cache"))
        ready.load_encoder(model.config.architecture)
        ready.save_ready(model, folder)
    (folder / "run.json").write_bytes((trained_run / "run.json").read_bytes())
    monkeypatch.setattr(runs, "READY_FOLDER", folder.parent)
    return folder


def test_token_and_cache_dir_reach_the_encoder(shelf, hub, model, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    cache = tmp_path / "chosen"
    with pytest.raises(AdvcorefError, match="401"):
        CorefModel.from_pretrained("en-base", cache_dir=cache)
    loaded = CorefModel.from_pretrained("en-base", cache_dir=cache, token=TOKEN)
    assert loaded.predict(TEXT) == model.predict(TEXT)
    assert list(cache.rglob("model.safetensors")) and not list(tmp_path.glob("hub-cache/**/*.json"))
    hub.faults["resolve"] = [503]
    hub.seen.clear()
    assert CorefModel.from_pretrained("en-base", cache_dir=cache).predict(TEXT) == model.predict(TEXT)
    assert hub.seen == ["resolve"]  # once the Hub has failed, nothing waits for it again


@pytest.mark.parametrize("is_ready", [False, True])
def test_a_subfolder_is_the_model_s_and_not_the_encoder_s(shelf, hub, model, trained_run, is_ready):
    folder = shelf if is_ready else trained_run
    hub.repos["lab/models"] = Repo(files=contents(folder, "en/v[1]/"))
    for source, options in [
        (folder.parent, {"subfolder": folder.name}),
        ("lab/models", {"subfolder": "en/v[1]"}),
        ("lab/models", {"subfolder": "en/v[1]", "local_files_only": True}),
    ]:
        assert CorefModel.from_pretrained(source, **options).predict(TEXT) == model.predict(TEXT)


def test_device_map_moves_every_weight(shelf, trained_run, monkeypatch):
    """torch's meta device stands in for an accelerator."""
    monkeypatch.setattr(devices, "choose_device", lambda name=None: torch.device("meta"))
    for source in ("en-base", trained_run):
        loaded = CorefModel.from_pretrained(source, device_map="auto")
        assert {tensor.device.type for tensor in (*loaded.parameters(), *loaded.buffers())} == {"meta"}


@pytest.mark.parametrize("device_map", ["cpu", torch.device("cpu"), {"": "cpu"}, {"words": "cpu", "": "cpu"}])
def test_each_spelling_of_one_device_predicts_alike(trained_run, model, device_map):
    assert CorefModel.from_pretrained(trained_run, device_map=device_map).predict(TEXT) == model.predict(TEXT)


@pytest.mark.parametrize("device_map", [{"words": "disk", "": "cpu"}, {}, "cuda:99", 99, "fastest"])
def test_a_map_that_cannot_be_followed_is_refused_before_loading(device_map):
    with pytest.raises(AdvcorefError, match=r"no device|one device"):
        CorefModel.from_pretrained("en-base", device_map=device_map)


def test_a_ready_name_loads_in_the_pipeline(shelf, model, tmp_path):
    expected = model.predict(TEXT).to_json()
    assert CorefPipeline("en-base", cache_dir=tmp_path / "chosen", device_map="cpu")(TEXT) == expected
    assert list(tmp_path.glob("chosen/**/model.safetensors"))
    loaded = CorefModel.from_pretrained("en-base")
    assert pipeline("coreference-resolution", model=loaded, device="cpu")([TEXT]) == [expected]


def test_a_ready_model_takes_config_overrides_as_a_run_does(shelf, trained_run):
    for source in ("en-base", trained_run):
        assert CorefModel.from_pretrained(source, link_threshold=7.0).config.link_threshold == 7.0
