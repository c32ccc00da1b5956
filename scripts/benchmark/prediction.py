"""Times short texts against long ones, and the first prediction: python scripts/benchmark/prediction.py

Times are the processes' CPU time, on one thread, and the contestants take turns. The median counts.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

SENTENCE = "Ann lost her keys. She found them in the car."
OURS = "from advcoref import CorefModel; CorefModel.from_pretrained({model!r}).predict({text!r})"
BARE = """
import torch
from transformers import AutoModel, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained({encoder!r}, local_files_only=True)
encoder = AutoModel.from_pretrained({encoder!r}, num_hidden_layers={layers}, local_files_only=True)
with torch.no_grad():
    encoder(**tokenizer({text!r}, return_tensors="pt"))
"""
SHORT_WORDS = 30


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def race(contestants: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    rounds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(repeats):
        for name, work in contestants.items():
            started = cpu_seconds()
            work()
            rounds[name].append(cpu_seconds() - started)
    return {name: median(seconds) for name, seconds in rounds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-base")
    parser.add_argument("--data", default="ontogum")
    parser.add_argument("--documents", type=int, default=4, help="of the dev split, as the long texts")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false", CUDA_VISIBLE_DEVICES="")
    from advcoref import CorefModel  # torch reads those variables as it is imported
    from advcoref.data.corpus import open_corpus

    model, dev = CorefModel.from_pretrained(options.model), open_corpus(options.data).documents("dev")
    sample = [
        document.words for document in dev[:: max(len(dev) // options.documents, 1)][: options.documents]
    ]
    long = [" ".join(words) for words in sample]
    short = [
        " ".join(words[at : at + SHORT_WORDS]) for words in sample for at in range(0, len(words), SHORT_WORDS)
    ]
    model.predict(SENTENCE)
    streams = {
        "long": lambda: list(model.predict(iter(long))),
        "short": lambda: list(model.predict(iter(short))),
    }
    seconds, words = race(streams, options.repeats), sum(map(len, sample))
    print(
        f"{words:,} words in {len(long)} texts: {words / seconds['long']:,.0f} words/s. "
        f"In texts of {SHORT_WORDS}: {words / seconds['short']:,.0f} words/s. "
        f"Ratio: {seconds['long'] / seconds['short']:.2f}.",
        flush=True,
    )

    encoder, layers = model.config.architecture.encoder, model.config.encoder_config.num_hidden_layers
    programs = {
        "bare": BARE.format(encoder=encoder, layers=layers, text=SENTENCE),
        "ours": OURS.format(model=options.model, text=SENTENCE),
    }
    starts = {
        name: partial(subprocess.run, [sys.executable, "-c", program], check=True, capture_output=True)
        for name, program in programs.items()
    }
    seconds = race(starts, options.repeats)
    print(
        f"First prediction: {seconds['ours']:.1f} s. The bare encoder: {seconds['bare']:.1f} s. "
        f"Ratio: {seconds['ours'] / seconds['bare']:.2f}."
    )


if __name__ == "__main__":
    main()
