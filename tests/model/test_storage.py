import shutil

import pytest
import tiny
import torch
from safetensors.torch import load_file, save_file

from advcoref import AdvcorefError, CorefModel


@pytest.mark.parametrize("with_encoder", [False, True])
def test_a_saved_model_is_whole_and_names_no_folder(tmp_path, with_encoder):
    sources = tmp_path / "sources"
    sources.mkdir()
    (sources / "vectors.txt").write_text("he 1 2\nshe 3 4\nthe 5 6\n", encoding="utf-8")
    encoder = tiny.save_encoder(sources / "bert") if with_encoder else "none"
    made = tiny.model(sources / "vectors.txt", encoder=encoder).float()
    made.save_pretrained(tmp_path / "first", max_shard_size="1KB")
    shutil.rmtree(sources)
    loaded = CorefModel.from_pretrained((tmp_path / "first").rename(tmp_path / "moved é"))
    loaded.save_pretrained(tmp_path / "again")

    found, expected = (model.link(tiny.documents())[1] for model in (loaded, made))
    assert [(a.mention, a.antecedent) for a in found] == [(b.mention, b.antecedent) for b in expected]
    assert [a.score for a in found] == pytest.approx([b.score for b in expected], abs=1e-5)
    files = [*(tmp_path / "moved é").iterdir(), *(tmp_path / "again").iterdir()]
    assert not [file for file in files if tmp_path.name.encode() in file.read_bytes()]
    assert len({file.stat().st_mode for file in files}) == 1


def test_no_code_in_the_folder_is_run(run, edit_json):
    (run / "modeling_advcoref.py").write_text("raise SystemExit('the folder ran')", encoding="utf-8")
    classes = {"AutoModel": "modeling_advcoref.X", "AutoTokenizer": ["modeling_advcoref.X"] * 2}
    edit_json(run / "tokenizer_config.json", lambda config: config.update(auto_map=classes))
    edit_json(run / "config.json", lambda config: config["encoder_config"].update(auto_map=classes))
    assert CorefModel.from_pretrained(run, trust_remote_code=True).predict("He said that he left.").clusters


def test_a_pickle_is_not_read(run):
    torch.save(load_file(run / "model.safetensors"), run / "pytorch_model.bin")
    (run / "model.safetensors").unlink()
    with pytest.raises(AdvcorefError, match=r"has no model\.safetensors"):
        CorefModel.from_pretrained(run, use_safetensors=False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99, "settings": "new"}, "config.json: has format version 99"),
        ({"model_type": "bert"}, "holds no advcoref model"),
        ({"transformers_weights": "adapter_model.bin"}, "sets transformers_weights"),
        ({"attn_implementation": "someone/kernel"}, "sets attn_implementation"),
        ({"encoder_config": {"_attn_implementation": "someone/kernel"}}, "sets _attn_implementation"),
        ({"encoder_config": {"model_type": "encodec-of-my-own"}}, "Could not load"),
        ({"encoder_config": {"model_type": "advcoref"}}, "has no code for"),
        ({"settings": {"novelty": 1}}, "novelty"),
        ({"settings": {"network": "planted.py:Network"}}, "needs the network"),
        ({"characters": "a"}, "Could not load"),
    ],
)
def test_a_config_that_is_not_ours_is_refused(run, edit_json, change, message):
    edit_json(run / "config.json", lambda config: config.update(change))
    with pytest.raises(AdvcorefError, match=message):
        CorefModel.from_pretrained(run)


@pytest.mark.parametrize("fault", ["missing", "unexpected"])
def test_every_weight_is_accounted_for(run, fault):
    weights = {name: value.clone() for name, value in load_file(run / "model.safetensors").items()}
    weights.popitem() if fault == "missing" else weights.update(extra=torch.ones(1))
    save_file(weights, run / "model.safetensors")
    with pytest.raises(AdvcorefError, match=f"1 {fault} weights"):
        CorefModel.from_pretrained(run)


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "tokenizer.json", "tokenizer*"])
@pytest.mark.parametrize("how", ["removed", "cut"])
def test_a_damaged_folder_is_refused(run, lost, how):
    for file in list(run.glob(lost)):
        file.unlink() if how == "removed" else file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(AdvcorefError, match="tiny"):
        CorefModel.from_pretrained(run)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("./runs/typo", "no folder"),
        ("runs/tiny/config.json", "is a file"),
        ("runs/typo", "neither a folder nor a cached model, and HF_HUB_OFFLINE"),
    ],
)
def test_a_wrong_name_is_explained(run, source, message):
    with pytest.raises(AdvcorefError, match=message):
        CorefModel.from_pretrained(source)
