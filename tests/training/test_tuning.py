"""What `tune_encoder` trains, what it caches, and what becomes of a tuned model."""

import shutil
from dataclasses import replace

import pytest
import tiny
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from advcoref import CorefModel
from advcoref.adversarial.sets import parse_adversary
from advcoref.core import runs
from advcoref.core.files import cache_dir
from advcoref.core.runs import Run
from advcoref.data.formats import write_documents
from advcoref.model import ready
from advcoref.network import packing
from advcoref.network.encoder.transformer import PRETRAINED
from advcoref.training.loop import Trainer
from advcoref_cli.main import app


@pytest.fixture(scope="module")
def flags(tiny_encoder, tmp_path_factory):
    """Epochs of six steps. Dev is two of the training documents, so that a few steps raise its score."""
    data, documents = tmp_path_factory.mktemp("data"), tiny.documents(6)
    write_documents(documents, data / "train.jsonl")
    write_documents(documents[:2], data / "dev.jsonl")
    return [*tiny.flags(tiny_encoder), "--data", str(data), "--set=schedule.encoder_learning_rate=0.01"]


@pytest.fixture(scope="module")
def lora_flags(flags):
    warm = ["--set=schedule.frozen_epochs=1", "--set=schedule.adapter_learning_rate=0.01"]
    return [*flags, *warm, "--tune=lora:2", "--adversary=fgsm-span", "--epochs=5"]


@pytest.fixture(scope="module")
def lora_run(lora_flags, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("lora"))
    app(["train", *lora_flags, "--out", str(run.path)], standalone_mode=False)
    assert run.read_record().summary["best_step"] > 0  # or its adapters would be empty
    return run


def changed_parts(folder, encoder):
    """Such as `embeddings` and `encoder.layer.1`."""
    before, after = load_file(f"{encoder}/model.safetensors"), load_file(folder / "model.safetensors")
    kept = (name for name in before if not name.startswith("pooler"))
    changed = (name for name in kept if not before[name].equal(after[f"{PRETRAINED}transformer.{name}"]))
    return {".".join(name.split(".")[: 3 if name.startswith("encoder") else 1]) for name in changed}


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("none", set()),
        ("lora", {"encoder.layer.0", "encoder.layer.1"}),
        ("all:2", {"encoder.layer.1"}),
        ("all", {"embeddings", "encoder.layer.0", "encoder.layer.1"}),
    ],
)
def test_only_the_named_layers_learn(cli, flags, tiny_encoder, tmp_path, setting, expected):
    outcome = cli(
        "train", *flags, "--tune", setting, "--adversary=fgsm-input", "--max-steps=2", "--out", tmp_path
    )
    assert outcome.status == 0, outcome.stderr
    assert changed_parts(tmp_path, tiny_encoder) == expected


@pytest.mark.parametrize("setting", ["lora:0", "lora:3", "adapters", "all:"])
def test_a_bad_setting_is_refused_before_training(cli, flags, tmp_path, setting):
    assert cli("train", *flags, "--tune", setting, "--out", tmp_path / "run").status == 2
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("setting", ["lora:2", "all:2"])
def test_a_window_of_cached_states_has_its_documents_vectors(tiny_encoder, setting, monkeypatch):
    monkeypatch.setattr(packing, "PIECE_WORDS", 70)
    model = tiny.model(encoder=tiny_encoder, tune_encoder=setting).float()
    encoder, documents = model.encoder, tiny.documents(2, words=100)
    pieces = [[(document, *bounds) for bounds in packing.piece_ranges(document)] for document in documents]
    first, second = (encoder(model.make_batch(ranges)) for ranges in pieces)
    model.cache_features()
    model.feature_cache.fill(documents)
    calls = []
    encoder.transformer.encoder.layer[0].register_forward_hook(lambda *_: calls.append(1))
    found = encoder(model.make_batch([(documents[1], 31, 88), (documents[0], 0, 5)]))
    assert_close(found, torch.cat([second[31:88], first[:5]]), atol=1e-4, rtol=0)
    assert not calls


def test_merged_adapters_give_the_same_vectors(tiny_encoder):
    model = tiny.model(encoder=tiny_encoder, tune_encoder="lora")
    encoder, batch = model.encoder, tiny.whole(model, tiny.documents())
    adapted = encoder(batch)
    assert encoder.merge_adapters()
    assert_close(encoder(batch), adapted)
    assert model.state_dict().keys() == tiny.model(encoder=tiny_encoder).state_dict().keys()


def test_a_lora_run_loads_as_a_plain_model_with_its_best_score(cli, lora_run, tiny_encoder, tmp_path):
    assert changed_parts(lora_run.path, tiny_encoder) == {"encoder.layer.1"}
    best = max(row["dev_f1"] for row in lora_run.read_history())
    run = shutil.copytree(lora_run.path, tmp_path / "run")
    assert cli("evaluate", run, "--split=dev", "--json").json["conll_f1"] == pytest.approx(best)
    assert cli("evaluate", run, "--split=dev", "--int8").status == 0
    assert cli("attack", run, "--adversary=fgsm-input", "--split=dev").status == 0
    assert cli("push-to-hub", run, "--dry-run", "--out", tmp_path / "export").status == 0
    documents = tiny.documents()
    pushed, local = (CorefModel.from_pretrained(folder).encoder for folder in (tmp_path / "export", run))
    assert pushed.features(documents).equal(local.features(documents))


def test_a_warm_start_is_the_frozen_run(cli, flags, lora_run, tmp_path):
    options = ["--adversary=fgsm-span", "--epochs=1", "--set=schedule.learning_rate=0.002"]
    frozen = cli("train", *flags, *options, "--out", tmp_path, "--json").json
    assert lora_run.read_record().summary["dev_f1_before"] == pytest.approx(frozen["dev_f1"], abs=0.2)
    assert {path.name for path in lora_run.path.iterdir() if path.is_dir()} == {"results"}


@pytest.mark.parametrize("stop_after", [3, 14], ids=["in the warm start", "while tuning"])
def test_a_stopped_run_resumes_to_the_same_weights(
    cli, lora_flags, lora_run, tmp_path, monkeypatch, stop_after
):
    step, taken = Trainer.step, []

    def stopping(*arguments):
        if len(taken) == stop_after:
            raise KeyboardInterrupt
        taken.append(step(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", stopping)
        assert (
            cli("train", *lora_flags, "--set=schedule.checkpoint_seconds=0", "--out", tmp_path).status == 130
        )
    assert cli("train", "--resume", "--out", tmp_path).status == 0
    for name in ("model.safetensors", ready.ADAPTERS):
        assert_close(load_file(tmp_path / name), load_file(lora_run.path / name), rtol=0, atol=0)


def test_a_ready_model_holds_adapters_and_merges_them(lora_run, tiny_encoder, tmp_path, monkeypatch):
    load, model = ready.load_encoder, CorefModel.from_pretrained(lora_run.path)
    monkeypatch.setattr(runs, "READY_FOLDER", tmp_path)
    monkeypatch.setattr(ready, "cached_folder", lambda *_, **__: tmp_path)
    monkeypatch.setattr(ready, "load_encoder", lambda shape, **_: load(replace(shape, encoder=tiny_encoder)))
    with pytest.raises(ready.AdvcorefError, match="one LoRA run"):
        ready.save_ready(model, tmp_path / "without")
    ready.save_ready(model, tmp_path / "small", lora_run.path / ready.ADAPTERS)
    assert_close(CorefModel.from_pretrained(tmp_path / "small").state_dict(), model.state_dict())


def test_init_from_may_change_what_is_tuned(cli, trained_run, lora_run, tmp_path):
    def adapt(parent, name, *options):
        return cli(
            "train",
            "--init-from",
            parent,
            "--data=starter",
            "--max-steps=1",
            *options,
            "--out",
            tmp_path / name,
        )

    assert adapt(trained_run, "tuned", "--tune=lora", "--json").json["dev_f1_before"] == pytest.approx(
        Run(trained_run).read_record().summary["dev_f1"], abs=0.2
    )
    assert (tmp_path / "tuned" / ready.ADAPTERS).exists()
    assert adapt(lora_run.path, "frozen").status == 0
    assert not CorefModel.read_config(str(tmp_path / "frozen")).architecture.tuning
    assert "all:1" in adapt(trained_run, "whole", "--tune=all").stderr


@pytest.mark.parametrize("spec", ["typos:variants=0,share=1", "worst-of:typos:variants=0,consistency=1"])
def test_fresh_noise_is_new_in_each_epoch_and_never_cached(cli, flags, tmp_path, monkeypatch, spec):
    augmentation, train = parse_adversary(spec).augmentation, tiny.documents(1, words=200)
    texts = [
        [copy[0].document.words for copy in augmentation.variants(train, seed=seed, epoch=epoch)]
        for seed, epoch in [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (0, 0)]
    ]
    assert texts[0] == texts[-1]
    assert len({words for copies in texts[:-1] for words in copies}) == 5 * len(texts[0])
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "cache"))
    assert (
        cli(
            "train", *flags, "--tune=lora:2", "--adversary", spec, "--out", tmp_path / "run", "--max-steps=2"
        ).status
        == 0
    )
    assert len(list(cache_dir().rglob("*.npy"))) == 2  # dev alone
