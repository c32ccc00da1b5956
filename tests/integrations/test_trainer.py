from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import (
    BartConfig,
    BartForConditionalGeneration,
    BertConfig,
    BertForSequenceClassification,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    Trainer,
)

from advcoref import BoundedAdversary
from advcoref.integrations.trainer import AdversarialMixin, AdversarialTrainer

ROWS = [{"input_ids": [n + 3, 4, 5, 0], "attention_mask": [1, 1, 1, 0], "labels": n % 2} for n in range(8)]


def classifier(dropout=0.0):
    torch.manual_seed(0)
    sizes = {"vocab_size": 12, "hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8}
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    config = BertConfig(num_hidden_layers=2, initializer_range=0.5, **sizes, **rates)
    return BertForSequenceClassification(config).double()


def trained(kind, folder, model=None, rows=ROWS, resume=None, settings=None, **options):
    arguments = Seq2SeqTrainingArguments(
        str(folder),
        per_device_train_batch_size=2,
        gradient_accumulation_steps=2,
        max_steps=4,
        save_steps=2,
        logging_steps=2,
        learning_rate=0.01,
        report_to=[],
        use_cpu=True,
        disable_tqdm=True,
        **settings or {},
    )
    trainer = kind(model or classifier(), arguments, train_dataset=rows, **options)
    trainer.train(resume_from_checkpoint=resume)
    return trainer


def test_at_eps_zero_it_ends_with_trainer_s_own_weights(tmp_path):
    expected = trained(Trainer, tmp_path)
    found = trained(AdversarialTrainer, tmp_path, adversary="fgsm:eps=0")
    assert_close(found.model.state_dict(), expected.model.state_dict())
    assert found.evaluate(ROWS)["eval_loss"] == pytest.approx(expected.evaluate(ROWS)["eval_loss"])


@pytest.mark.parametrize(
    "options", [{}, {"site": "bert.encoder.layer.0"}, {"adversary": "awp", "weights": "classifier"}]
)
def test_both_losses_are_logged_and_checkpointing_changes_nothing(tmp_path, options):
    plain = trained(AdversarialTrainer, tmp_path, classifier(0.1), alpha=0.75, **options)
    logged = plain.state.log_history[0]
    assert logged["adversarial_loss"] != logged["clean_loss"]
    assert logged["loss"] == pytest.approx(0.75 * logged["clean_loss"] + 0.25 * logged["adversarial_loss"])
    settings = {"gradient_checkpointing": True, "gradient_checkpointing_kwargs": {"use_reentrant": False}}
    saving = trained(AdversarialTrainer, tmp_path, classifier(0.1), settings=settings, alpha=0.75, **options)
    assert_close(saving.model.state_dict(), plain.model.state_dict())


@dataclass(frozen=True)
class Growing(BoundedAdversary):
    site = "inputs"

    def perturb(self, probe):
        probe.state["calls"] = probe.state.get("calls", torch.tensor(0)) + 1
        return self.resize(probe.gradient(), probe) * probe.state["calls"] / probe.total_steps


def test_a_resumed_run_has_the_adversary_s_state(tmp_path):
    whole = trained(AdversarialTrainer, tmp_path, adversary=Growing())
    stored = Path(__file__).parents[1] / "fixtures" / "adversary-state-1" / "adversary_state_0.safetensors"
    assert load_file(tmp_path / "checkpoint-2" / stored.name) == load_file(stored)
    resumed = trained(AdversarialTrainer, tmp_path, resume=tmp_path / "checkpoint-2", adversary=Growing())
    assert resumed.adversary_state == whole.adversary_state == {"calls": 8}
    assert_close(resumed.model.state_dict(), whole.model.state_dict())


def test_the_mixin_joins_another_trainer(tmp_path):
    class Mine(AdversarialMixin, Seq2SeqTrainer):
        pass

    layers = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads")
    }
    model = BartForConditionalGeneration(BartConfig(vocab_size=12, d_model=8, dropout=0, **layers))
    rows = [{**row, "labels": [5, 6, 7]} for row in ROWS]
    logged = trained(Mine, tmp_path, model, rows).state.log_history[0]
    assert logged["adversarial_loss"] > logged["clean_loss"]
