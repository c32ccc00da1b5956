"""Runs the study of docs/results.md, and rewrites that page's tables and plot: python scripts/study

A trial whose figures are in results/study is not run again, so the same command carries on, on any machine.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from design import StudyRun, unfinished
from running import carry_out, in_a_process, read_records

from advcoref.errors import AdvcorefError

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "results" / "study"


def pending(patterns: list[str]) -> list[StudyRun]:
    left = unfinished(read_records(RESULTS))
    return [trial for trial in left if any(fnmatch(trial.name, pattern) for pattern in patterns)]


def main() -> None:
    cores = os.cpu_count() or 1
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=["*"], help="trials' names, as in 'noise-*'")
    parser.add_argument("--runs", type=Path, default=Path("runs/study"), help="the folder for the weights")
    parser.add_argument("--jobs", type=int, default=min(cores, 4), help="trials at a time")
    parser.add_argument("--threads", type=int, default=1, help="for each trial")
    parser.add_argument("--list", action="store_true", help="name the trials that are left, and stop")
    parser.add_argument("--page", action="store_true", help="only rewrite the page")
    options = parser.parse_args()
    if options.list:
        return print(*(trial.name for trial in pending(options.only)), sep="\n")

    failed = set()

    def attempt(trial: StudyRun) -> None:
        log = options.runs / "logs" / f"{trial.name}.log"
        print(f"{trial.name} has started. Its output is in {log}.", flush=True)
        try:
            carry_out(trial, options.runs, RESULTS, in_a_process(log, options.threads))
        except AdvcorefError as error:
            failed.add(trial.name)
            print(f"{trial.name} failed. {error}", file=sys.stderr)

    # The search's winner is known only when the search is over, hence the loop.
    while not options.page and (left := [t for t in pending(options.only) if t.name not in failed]):
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(attempt, left))

    from page import rewrite_page

    rewrite_page(read_records(RESULTS), ROOT / "docs" / "results.md")
    sys.exit(bool(failed))


main()
