"""Train fastcoref's FCoref with its own trainer, on one thread, for so much CPU time or so many steps.

Run it in fastcoref's environment, on JSON Lines with `sentences` and `clusters`:

    python scripts/train_fastcoref.py train.jsonl dev.jsonl fastcoref-ontogum --minutes 31 --bf16

Its own recipe is meant for hours of a GPU. The departures below are what lets it learn in a short run.
`--adversary fgsm` needs advcoref there too, from `pip install --no-deps`. To pair runs, give `--steps`.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

os.environ["WANDB_MODE"] = "disabled"

import spacy
import torch
from fastcoref import CorefTrainer, TrainingArgs
from fastcoref.utilities.coref_dataset import create_batches
from torch.nn.functional import binary_cross_entropy_with_logits

WARM_UP = 0.1  # the share of the run in which the learning rate rises, as in fastcoref's schedule
STEPS_BETWEEN_SAVES = 50


class TimeIsUp(Exception):
    pass


class ShuffledBatches:
    """fastcoref's batches, in a new order each epoch. Its trainer would go from short to long."""

    def __init__(self, sampler: Any, shuffle: bool):
        self.batches = create_batches(sampler)

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Any]:
        return (self.batches[index] for index in random.sample(range(len(self)), len(self)))


def add_mention_loss(model: Any) -> None:
    """Without it, pruning soon keeps no gold mention, and the loss falls to zero with nothing learnt."""
    forward = model.forward

    def with_mention_loss(batch: Any, gold_clusters: torch.Tensor, **_: object) -> tuple[torch.Tensor]:
        loss, kept, _ends, logits, _links = forward(batch, gold_clusters, return_all_outputs=True)
        starts, ends = gold_clusters.view(-1, 2).T  # of one document, padded with -1
        is_span = (starts >= 0) & (ends - starts < model.max_span_length)
        gold = torch.zeros_like(logits)
        gold[0, starts[is_span], ends[is_span]] = 1
        return (loss + binary_cross_entropy_with_logits(logits, gold, reduction="sum") / kept.numel(),)

    model.forward = with_mention_loss


def add_adversary(model: Any, adversary: str) -> None:
    """fastcoref has no span vectors, so the site is the word states that its scorers read."""
    import advcoref

    forward, encode, site = model.forward, model.forward_transformer, torch.nn.Identity()

    def with_adversary(batch: Any, **options: Any) -> tuple[torch.Tensor]:
        # The encoder runs once each way, and only the scorers twice.
        encoded, mask = encode(batch)
        states = encoded.detach().requires_grad_()
        states.register_post_accumulate_grad_hook(lambda leaf: encoded.backward(leaf.grad))
        model.forward_transformer = lambda _: (site(states), mask)
        scorers = partial(forward, batch, **options)
        return (advcoref.adversarial_loss(scorers, site=site, adversary=adversary, mask=mask),)

    model.forward = with_adversary


@torch.no_grad()
def start_with_small_scores(model: Any) -> None:
    """Its bilinear scores are unscaled, and a short run would be spent on shrinking their noise."""
    for side in ("start_mention", "end_mention", "start_coref", "end_coref"):
        getattr(model, f"{side}_mlp").layer_norm.weight.fill_(model.ffnn_size**-0.25)
    model.mention_start_classifier.bias.fill_(-4)  # few spans are mentions


@torch.no_grad()
def standardise_features(encoder: Any, texts: list[list[int]]) -> None:
    """RoBERTa's last vectors are nearly parallel. Its last norm is reset to spread them, on a few texts."""
    encoder.eval()
    states = torch.cat([encoder(torch.tensor([ids[:512]])).last_hidden_state[0] for ids in texts])
    norm = encoder.encoder.layer[-1].output.LayerNorm
    norm.bias.sub_(states.mean(0)).div_(states.std(0))
    norm.weight.div_(states.std(0))


def make_trainer(model: str, data: Path, **options: float) -> CorefTrainer:
    """fastcoref's trainer for an encoder or a saved model, on the CPU. `options` are its `TrainingArgs`."""
    # One document a step, for the most updates.
    settings = TrainingArgs(
        model, "fastcoref", max_tokens_in_batch=1, device="cpu", cache_dir=None, **options
    )
    with tempfile.TemporaryDirectory() as folder:
        # Speakers are left out, since FCoref.predict takes none.
        records = map(json.loads, data.read_text("utf-8").splitlines())
        rows = [{"sentences": r["sentences"], "clusters": r["clusters"]} for r in records if r["clusters"]]
        file = Path(folder, "documents.jsonl")
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
        return CorefTrainer(settings, train_file=str(file), nlp=spacy.blank("en"))


@torch.no_grad()
def tune_threshold(folder: Path, dev: Path, ffnn_size: int) -> None:
    """Raises the saved model's link scores for as long as dev's F1 rises. advcoref tunes its own too."""
    trainer = make_trainer(str(folder), dev, ffnn_size=ffnn_size)
    trainer.dev_sampler = trainer.train_sampler
    encode, encoded = trainer.model.forward_transformer, {}

    def encode_once(batch: Any) -> Any:
        if (key := tuple(batch["doc_key"])) not in encoded:
            encoded[key] = encode(batch)
        return encoded[key]

    trainer.model.forward_transformer = encode_once
    bias, best = trainer.model.mention_start_classifier.bias, -1.0
    while (f1 := trainer.evaluate()["f1"]) > best:
        best = f1
        trainer.model.save_pretrained(folder)
        bias += 0.25  # a link's score holds two mentions' scores, and so gains 0.5


def train(options: argparse.Namespace) -> None:
    out, encoder = options.out, options.encoder
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    trainer = make_trainer(
        encoder,
        options.data,
        seed=options.seed,
        learning_rate=5e-5,  # its default, 1e-5, is meant for tens of thousands of steps
        head_learning_rate=1e-3,
        dropout_prob=0.1,
        epochs=1000,  # the clock ends the run
        ffnn_size=options.ffnn_size,
        logging_steps=10,
    )
    add_mention_loss(trainer.model)
    if options.adversary:
        add_adversary(trainer.model, options.adversary)
    start_with_small_scores(trainer.model)
    encoder_model = trainer.model.base_model
    standardise_features(encoder_model, trainer.train_dataset[::20]["input_ids"])
    encoder_model.embeddings.requires_grad_(False)  # half the weights, so each update is cheaper
    for layer in () if options.attention_dropout else encoder_model.encoder.layer:
        layer.attention.self.dropout_prob = 0
    encoder_model.forward = torch.autocast("cpu", torch.bfloat16, enabled=options.bf16)(encoder_model.forward)
    started = time.process_time()

    def save(steps: int) -> None:
        trainer.model.save_pretrained(out)
        trainer.tokenizer.save_pretrained(out)
        progress = {"encoder": encoder, "steps": steps, "documents": len(trainer.train_dataset)}
        progress["cpu_minutes"] = round(time.process_time() / 60, 1)
        (out / "training.json").write_text(json.dumps(progress), "utf-8")

    def rate_factor(steps: int) -> float:
        """fastcoref's linear schedule, over CPU time unless the steps are given."""
        spent = (time.process_time() - started) / (60 * options.minutes - started)
        spent = steps / options.steps if options.steps else spent
        is_over = steps > 0 and not 0 <= spent < 1
        if is_over or (steps and steps % STEPS_BETWEEN_SAVES == 0):
            save(steps)
        if is_over:
            raise TimeIsUp
        return max(0, min(spent / WARM_UP, (1 - spent) / (1 - WARM_UP)))

    def schedule(optimizer: torch.optim.Optimizer, **_: object) -> torch.optim.lr_scheduler.LambdaLR:
        return torch.optim.lr_scheduler.LambdaLR(optimizer, rate_factor)

    with (
        patch("fastcoref.trainer.get_linear_schedule_with_warmup", schedule),
        patch("fastcoref.trainer.coref_dataset.create_batches", ShuffledBatches),
        patch("fastcoref.trainer.AdamW", partial(torch.optim.AdamW, fused=True)),
        suppress(TimeIsUp),
    ):
        trainer.train()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--encoder", default="distilbert/distilroberta-base")
    parser.add_argument("--minutes", type=float, default=31, help="CPU time, up to the end of training")
    parser.add_argument("--steps", type=int, help="in place of --minutes")
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--adversary", help="such as fgsm:eps=1")
    parser.add_argument("--ffnn-size", type=int, default=256, help="fastcoref's default is 1024")
    parser.add_argument("--bf16", action="store_true", help="run the encoder in bf16, as advcoref's may")
    parser.add_argument(
        "--no-attention-dropout", dest="attention_dropout", action="store_false", help="it is slow on a CPU"
    )
    options = parser.parse_args()
    train(options)
    tune_threshold(options.out, options.dev, options.ffnn_size)
