"""`--track`, read back from TensorBoard's event files and from an offline run of Weights & Biases."""

import pytest
import tiny

from advcoref.core.runs import Run
from advcoref.data.in_memory import as_corpus
from advcoref.training.config import make_config
from advcoref.training.train import train


@pytest.fixture
def tracked(tiny_encoder, tmp_path):
    def run(tracker):
        settings = {"adversary": "fgsm-span", "eps": 0.25, "trackers": [tracker]}
        model = tiny.SIZES | {"encoder": tiny_encoder}
        config = make_config(settings | {"model": model, "schedule": {"max_steps": 12}})
        corpus = as_corpus(tiny.documents(12), split_seed=0)
        return train(config, Run(tmp_path / "arm-seed0"), corpus=corpus, group="my-ablation")

    return run


def test_tensorboard_has_one_run_with_settings_losses_and_scores(tracked, tmp_path):
    pytest.importorskip("tensorboard")
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    from tensorboard.plugins.hparams import metadata

    record = tracked("tensorboard")
    (file,) = tmp_path.rglob("events.out.*")
    events = EventAccumulator(str(file)).Reload()
    (content,) = events.PluginTagToContent("hparams").values()
    settings = metadata.parse_session_start_info_plugin_data(content).hparams
    assert [settings[name].number_value for name in ("eps", "alpha", "max_width")] == [0.25, 0.6, 4]
    assert [settings[name].string_value for name in ("name", "group")] == ["arm-seed0", "my-ablation"]
    assert [event.step for event in events.Scalars("train/adversarial_loss")] == [10, 12]
    history = Run(tmp_path / "arm-seed0").read_history()
    assert [event.step for event in events.Scalars("dev_f1")] == [row["step"] for row in history]
    assert events.Scalars("train/clean_loss")[0].value == pytest.approx(history[0]["clean_loss"])
    assert events.Scalars("test/conll_f1")[0].value == pytest.approx(record.summary["test_f1"])


def test_weights_and_biases_offline(tracked, tmp_path, monkeypatch):
    for name, value in {"MODE": "offline", "ERROR_REPORTING": "false", "CONSOLE": "off"}.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path / "wandb-home"))
    wandb = pytest.importorskip("wandb")
    seen, finish = {}, wandb.Run.finish

    def note_and_finish(run):
        seen.update(name=run.name, group=run.group, config=dict(run.config))
        finish(run)

    monkeypatch.setattr(wandb.Run, "finish", note_and_finish)
    record = tracked("wandb")
    wandb.teardown()
    assert (seen["name"], seen["group"], seen["config"]["eps"]) == ("arm-seed0", "my-ablation", 0.25)
    (file,) = (tmp_path / "arm-seed0" / "logs").rglob("*.wandb")
    for text in ("my-ablation", "train/clean_loss", "test/conll_f1", str(record.summary["test_f1"])):
        assert text.encode() in file.read_bytes()
