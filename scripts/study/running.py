"""Runs a trial through the command line, and keeps its figures in a file that outlives its weights."""

import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from design import StudyRun

from advcoref.errors import AdvcorefError
from advcoref.evaluation.result import ResultKey
from advcoref.files import read_versioned, write_json
from advcoref.runs import Run

FORMAT_VERSION = 1

Cli = Callable[[Sequence[str]], dict[str, Any]]  # from arguments to what `--json` prints


def read_records(results: Path) -> dict[str, dict[str, Any]]:
    return {path.stem: read_versioned(path, FORMAT_VERSION) for path in sorted(results.glob("*.json"))}


def carry_out(trial: StudyRun, runs: Path, results: Path, advcoref: Cli) -> None:
    """Whatever is done already is skipped. One record never mixes the figures of two trainings."""
    run, path = Run(runs / trial.name), results / f"{trial.name}.json"
    advcoref(["train", *trial.options, "--resume", f"--out={run.path}"])
    record = _describe(trial, run)
    if path.exists() and (earlier := read_versioned(path, FORMAT_VERSION))["started"] == record["started"]:
        record = earlier
    write_json(path, record)
    for key in trial.lacking(record):
        command, *options = trial.measurements[key]
        printed = advcoref([command, str(run.path), *options])
        record["results"][key] = printed["attacks"][0] if command == "attack" else _stored(run, printed)
        write_json(path, record)


def in_a_process(log: Path, threads: int) -> Cli:
    def advcoref(arguments: Sequence[str]) -> dict[str, Any]:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as stream:
            process = subprocess.run(
                [sys.executable, "-m", "advcoref_cli", *arguments, "--json"],
                env={**os.environ, "OMP_NUM_THREADS": str(threads)},
                stdout=subprocess.PIPE,
                stderr=stream,
            )
        if process.returncode:
            raise AdvcorefError(f"`advcoref {arguments[0]}` ended with {process.returncode}: see {log}.")
        return json.loads(process.stdout)

    return advcoref


def _describe(trial: StudyRun, run: Run) -> dict[str, Any]:
    record = run.read_record()
    return {
        "format_version": FORMAT_VERSION,
        "command": " ".join(["advcoref train", *trial.options]),
        "started": record.started,
        "settings": {name: record.config[name] for name in ("preset", "model", "schedule")},
        "splits": record.data["splits"],
        "versions": record.versions,
        "machine": {**record.setup["machine"], "processor": _processor()},
        "caveats": record.caveats,
        "summary": {name: value for name, value in record.summary.items() if name != "test_f1"},
        "history": run.read_history(),
        "results": {},
    }


def _stored(run: Run, printed: dict[str, Any]) -> dict[str, Any]:
    """The run's own copy of a printed result has the per-document counts."""
    results = run.read_results().values()
    return _slim(
        next(result for result in results if all(result.get(k) == printed.get(k) for k in ResultKey._fields))
    )


def _slim(result: dict[str, Any]) -> dict[str, Any]:
    """Without the scores by genre, which the counts give, and a renamed set's copy of the original's."""
    scores = {name: value for name, value in result["scores"].items() if name != "genres"}
    return {name: value for name, value in result.items() if name != "original"} | {"scores": scores}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    fields = (
        dict(re.findall(r"^(model name|cpu family)\s*: (.*)$", info.read_text(), re.M))
        if info.exists()
        else {}
    )
    return (
        "{model name}, family {cpu family}".format_map(fields) if len(fields) == 2 else platform.processor()
    )
