"""advcoref's side of each benchmark."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from worker import Work, serve

from advcoref.adversarial.sets import parse_adversary
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.model.creation import create_model
from advcoref.model.devices import choose_device
from advcoref.model.placement import load_model
from advcoref.model.quantisation import quantise
from advcoref.network.encoder.words import WordStates
from advcoref.reports.scorecard_page import write_scorecard
from advcoref.resolvers import NamedResolver
from advcoref.resolvers.memory import RememberingResolver
from advcoref.robustness.battery import prepare_battery
from advcoref.robustness.scorecard import make_scorecard
from advcoref.training.acceleration import make_accelerator
from advcoref.training.config import make_config
from advcoref.training.loop import Trainer
from advcoref.training.observer import Observer
from advcoref.training.preparation import prepare_model, standardise_features
from advcoref.training.windows import plan_epoch


def step(data: str, literally: bool) -> Work:
    """From word states to the loss and back, at lee2018's sizes."""
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    import literal

    (document,) = read_documents(data)
    Path("vectors.txt").write_text("the" + " 0.1" * 300, "utf-8")
    architecture = make_config({"preset": "lee2018", "model": {"encoder": "none"}}).model
    model = create_model(architecture, [document], Path("vectors.txt"))
    sizes = (model.network.words.state_size, model.network.words.head_size)
    words = WordStates(*(torch.randn(len(document.words), size).mul(0.1).requires_grad_() for size in sizes))

    def fast() -> None:
        batch, network = model.make_batch([(document, 0, len(document.words))]), model.network
        parts = network.prepare(words)
        spans, _ = network.find_mentions(parts, batch)
        network.link_loss(network.score_links(parts.vectors(spans), spans, batch), batch).backward()

    def slow() -> None:
        literal.score(model, document, literal.span_vectors(model, document, *words)).loss.backward()

    return slow if literally else fast


def train(
    data: str, adversary: str, encoder: str | None = None, tune: str = "all", network: str = "head-first"
) -> Work:
    """One epoch of the trainer's own steps, optimiser included. An `encoder` is fine-tuned."""
    config = make_config({"adversary": adversary, "model": {"network": network}}, _tuning(encoder, tune))
    documents = read_documents(data)
    model = prepare_model(config, open_corpus(data), documents)
    standardise_features(model, documents)
    run = Run(Path())
    trainer = Trainer(
        model, parse_adversary(adversary), config, run, make_accelerator(config, run), Observer()
    )
    steps = plan_epoch(documents, config.schedule, seed=0, epoch=0, per_step=config.schedule.batch_size)

    def work() -> None:
        for windows in steps:
            trainer.step(windows, total=100 * len(steps))
        trainer.read_steps()

    return work


def predict(data: str, model: str | None = None, encoder: str | None = None, int8: bool = False) -> Work:
    documents = read_documents(data)
    if model:
        loaded = load_model(model, cache_features=False)
    else:
        loaded = create_model(make_config(_tuning(encoder)).model, documents).to(choose_device())
    if int8:
        quantise(loaded)

    def work() -> dict[str, Any]:
        chains = [chain for clusters in loaded.resolve(documents) for chain in clusters]
        return {
            "longest_chain_words": max((chain[-1].end - chain[0].start + 1 for chain in chains), default=0)
        }

    return work


def stress(data: str, model: str, replay: bool = False) -> Work:
    """A scorecard of every perturbation, from the file to the page. A `replay` reuses the last answers."""
    loaded = None if replay else load_model(model, cache_features=False)

    def work() -> None:
        resolver = NamedResolver(model, loaded.resolve if loaded else sys.exit, "same")
        battery = prepare_battery(open_corpus(data), challenges=[])
        card = make_scorecard(battery, {model: RememberingResolver(resolver, Path("answers"))})
        assert not card.resolvers[model].failures
        write_scorecard(card, Path("card"))

    return work


def show_help() -> Work:
    def work() -> None:
        subprocess.run([sys.executable, "-m", "advcoref_cli", "--help"], check=True, capture_output=True)

    return work


def _tuning(encoder: str | None, tune: str = "all") -> dict[str, Any]:
    model: dict[str, Any] = {"encoder": encoder, "encoder_layers": 0, "tune_encoder": tune} if encoder else {}
    # fastcoref too takes whole documents in batches, and trains in half precision on a GPU.
    on_gpu = {"batch_size": 0, "window_words": 1500, "precision": "bf16"} if torch.cuda.is_available() else {}
    model |= {"markables": False, "encoder_precision": "float32"}  # as fastcoref has neither
    return {"model": model, "schedule": {"window_words": 512, **on_gpu}}


TASKS = {task.__name__: task for task in (step, train, predict, stress, show_help)}
torch.manual_seed(0)
torch.set_flush_denormal(True)  # as the trainer does
serve(lambda task, **options: TASKS[task](**options))
