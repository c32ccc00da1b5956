"""Measures the table in docs/results/performance.md: python scripts/benchmark --peer PYTHON

The contestants of a group take turns, each on one thread in its own process, and the median counts.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import chain, cycle
from pathlib import Path
from statistics import median
from typing import Any

from advcoref.core.document import Document
from advcoref.core.edits import excerpt
from advcoref.core.files import read_versioned, write_json
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILROBERTA = "distilbert/distilroberta-base"  # the encoder of fastcoref's released model
ROBERTA = "FacebookAI/roberta-base"
Task = dict[str, Any]


def contestants(model: str) -> dict[str, dict[str, Task]]:
    sample, tuned = {"data": "sample.jsonl"}, {"data": "sample.jsonl", "encoder": MINILM}
    return {
        "step": {
            "literal": {"task": "step", "data": "1000.jsonl", "literally": True},
            "advcoref": {"task": "step", "data": "1000.jsonl", "literally": False},
        },
        "train": {
            "fastcoref": {"task": "train", **tuned},
            "minilm none": {"task": "train", "adversary": "none", **tuned},
            "minilm fgsm-span": {"task": "train", "adversary": "fgsm-span", **tuned},
            "base none": {"task": "train", "adversary": "none", **sample},
            "base fgsm-span": {"task": "train", "adversary": "fgsm-span", **sample},
            "span none": {"task": "train", "adversary": "none", "network": "span", **sample},
            "span fgsm-span": {"task": "train", "adversary": "fgsm-span", "network": "span", **sample},
        },
        "predict": {
            "fastcoref": {"task": "predict", **tuned},
            "minilm": {"task": "predict", **tuned},
            "minilm int8": {"task": "predict", "int8": True, **tuned},
        },
        "ready": {
            "fastcoref": {"task": "predict", "encoder": DISTILROBERTA, "ffnn_size": 1024, **sample},
            "en-base": {"task": "predict", "model": model, **sample},
            "en-base int8": {"task": "predict", "model": model, "int8": True, **sample},
            "en-large": {"task": "predict", "model": "en-large", **sample},
        },
        "stress": {
            "en-base": {"task": "stress", "model": model, **sample},
            "no resolver": {"task": "stress", "model": model, "replay": True, **sample},
        },
        "book": {
            f"{words:,} words": {"task": "predict", "model": model, "data": f"{words}.jsonl"}
            for words in (10_000, 100_000)
        },
        "help": {"--help": {"task": "show_help"}},
    }


def gpu_contestants() -> dict[str, dict[str, Task]]:
    """Both tools with all of roberta-base, on the whole dev split."""
    shared = {"data": "dev.jsonl", "encoder": ROBERTA}
    return {
        "gpu train": {
            "fastcoref": {"task": "train", "ffnn_size": 1024, **shared},
            "all": {"task": "train", "adversary": "none", **shared},
            "all fgsm-span": {"task": "train", "adversary": "fgsm-span", **shared},
            "lora": {"task": "train", "adversary": "none", "tune": "lora", **shared},
        },
        "gpu predict": {
            "fastcoref": {"task": "predict", "ffnn_size": 1024, **shared},
            "advcoref": {"task": "predict", **shared},
        },
    }


def write_inputs(corpus: str, folder: Path) -> dict[str, int]:
    """Returns the number of words in each file."""
    dev, train = (open_corpus(corpus).documents(split) for split in ("dev", "train"))
    longest = max(dev, key=lambda document: len(document.words))
    inputs = {"sample.jsonl": dev[:: max(len(dev) // 4, 1)][:4], "dev.jsonl": dev}
    inputs["1000.jsonl"] = [excerpt(longest, 0, min(1000, len(longest.words)))]
    for words in (10_000, 100_000):
        inputs[f"{words}.jsonl"] = [_book(longest, train, words)]
    for name, documents in inputs.items():
        write_documents([replace(document, syntax=None) for document in documents], folder / name)
    return {name: sum(len(document.words) for document in documents) for name, documents in inputs.items()}


def _book(frame: Document, filling: list[Document], words: int) -> Document:
    """Documents end to end. One of them both opens and closes it, so that some chains should span it."""
    sentences, room = [], words - 2 * len(frame.words)
    for sentence in chain.from_iterable(document.sentences for document in cycle(filling)):
        sentences.append(sentence[:room])
        if not (room := room - len(sentences[-1])):
            break
    return Document("book", (*frame.sentences, *sentences, *frame.sentences))


def race(
    group: dict[str, Task], peer: str | None, folder: Path, repeats: int, warm_up: bool
) -> dict[str, Any]:
    workers = {}
    for name, task in group.items():
        python, script = (peer, "peer.py") if name == "fastcoref" else (sys.executable, "ours.py")
        if python:
            with (folder / f"{name}.log").open("w") as log:
                workers[name] = subprocess.Popen(
                    [python, Path(__file__).resolve().with_name(script), json.dumps(task)],
                    cwd=folder,
                    env={**os.environ, "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    text=True,
                )
            _reply(workers[name], folder / f"{name}.log")
    rounds: dict[str, list[Task]] = {name: [] for name in workers}
    for _ in range(warm_up + repeats):
        for name, worker in workers.items():
            print(file=worker.stdin, flush=True)
            rounds[name].append(_reply(worker, folder / f"{name}.log"))
    for worker in workers.values():
        worker.communicate()
    times = {name: [reply["seconds"] for reply in replies[warm_up:]] for name, replies in rounds.items()}
    return {
        name: {**rounds[name][-1], "seconds": median(seconds), "rounds": seconds}
        for name, seconds in times.items()
    }


def _reply(worker: Any, log: Path) -> Task:
    return json.loads(worker.stdout.readline() or sys.exit(f"{log.stem} failed:\n{log.read_text()[-3000:]}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-base", help="a ready name, or a run's absolute path")
    parser.add_argument("--peer", type=os.path.abspath, help="the Python of an environment with fastcoref")
    parser.add_argument("--data", default="ontogum")
    parser.add_argument("--only", nargs="+", choices=[*contestants(""), *gpu_contestants()])
    parser.add_argument(
        "--gpu", action="store_true", help="the groups for a CUDA device, in place of the CPU's"
    )
    parser.add_argument(
        "--encoder", help="in place of each task's, such as a folder on a machine with no network"
    )
    parser.add_argument(
        "--repeats", type=int, default=5, help="the book and stress, which take minutes, run once"
    )
    parser.add_argument("--out", type=Path, help="a JSON file for the figures; it keeps its other groups")
    options = parser.parse_args()
    if not options.gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # each contestant takes the best device that it sees

    results = read_versioned(options.out, 1) if options.out and options.out.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        words = write_inputs(options.data, Path(scratch))
        for title, group in (gpu_contestants() if options.gpu else contestants(options.model)).items():
            if title not in (options.only or [title]):
                continue
            for task in group.values():
                task |= {"encoder": options.encoder} if options.encoder and "encoder" in task else {}
            short = title not in ("book", "stress")
            results[title] = race(group, options.peer, Path(scratch), options.repeats if short else 1, short)
            first = next(iter(results[title].values()))
            for name, row in results[title].items():
                row["words"] = words.get(group[name].get("data"), 0)
                print(
                    f"{title:<13}{name:<17}{row['seconds']:8.2f} s {row['seconds'] / first['seconds']:6.2f}x "
                    f"{row['words'] / row['seconds']:7,.0f} words/s {row['peak_mb']:6,.0f} MB peak "
                    f"{row['added_mb']:6,.0f} MB added, on {row['device']}",
                    flush=True,
                )
            if options.out:
                write_json(options.out, {"format_version": 1, **results})


main()
