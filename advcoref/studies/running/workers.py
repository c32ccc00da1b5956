"""Trains runs side by side, each in a process of its own, so that one's crash spares the rest."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, cast

import torch

from ...adversarial.sets import parse_adversary
from ...core.errors import AdvcorefError
from ...training.interrupts import terminable
from ...training.observer import Observer, StepReport
from ...training.train import train
from ..design.jobs import Job

log = logging.getLogger(__name__)

MOST_BY_DEFAULT = 4  # each process holds a model of its own
PARTS = 1000  # of one run, in reports of progress


@dataclass(frozen=True)
class WorkerLayout:
    processes: int
    threads: int  # of each

    @classmethod
    def sharing_cores(cls, runs: int, processes: int | None = None) -> "WorkerLayout":
        cores = torch.get_num_threads()
        wanted = processes or (1 if torch.accelerator.is_available() else min(cores, MOST_BY_DEFAULT))
        processes = max(min(wanted, runs), 1)
        return cls(processes, max(cores // processes, 1))


def train_all(
    jobs: Sequence[Job], workers: WorkerLayout, on_progress: Callable[[int, int], None]
) -> dict[str, str]:
    """Why each run that failed did so, by the job's name and seed. If interrupted, every run saves first."""
    waiting, failures = deque(jobs), {}
    working: dict[Connection, tuple[Job, BaseProcess]] = {}
    shares: dict[str, float] = {}
    try:
        while waiting or working:
            while waiting and len(working) < workers.processes:
                pipe, process = _start(waiting[0], workers.threads)
                working[pipe] = waiting.popleft(), process
            for pipe in cast(list[Connection], wait(list(working))):
                job, process = working[pipe]
                message = _receive(pipe)
                if isinstance(message, float):
                    shares[str(job)] = message
                else:
                    process.join()
                    del working[pipe]
                    pipe.close()
                    shares[str(job)] = 1.0
                    place = f"{len(jobs) - len(waiting) - len(working)} of {len(jobs)}"
                    if job.finished:
                        log.info("Trained %s (%s).", job, place)
                    else:
                        failures[str(job)] = message or f"Its process ended with status {process.exitcode}."
                        log.warning("%s failed (%s). %s See %s", job, place, failures[str(job)], job.log)
                on_progress(round(PARTS * sum(shares.values())), PARTS * len(jobs))
    finally:
        for _, process in working.values():
            process.terminate()
        for pipe, (_, process) in working.items():
            # `join` returns at once if a cluster's signal has ended the fork server, so hear the run out.
            while isinstance(_receive(pipe), float):
                pass
            pipe.close()
            process.join()
    return failures


def _receive(pipe: Connection) -> Any:
    """The share of the run that is done, or why it failed, or None once its process has ended."""
    with suppress(EOFError):
        return pipe.recv()


def _start(job: Job, threads: int) -> tuple[Connection, BaseProcess]:
    # A fork server imports torch once for all runs. Forking is only safe on Linux, and without a GPU.
    context: Any = multiprocessing.get_context("spawn")
    if sys.platform == "linux" and not torch.accelerator.is_available():
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])
    ours, theirs = context.Pipe(duplex=False)
    with theirs:
        process = context.Process(target=_work, args=(job, threads, dict(os.environ), theirs))
        process.start()
    return ours, process


class _Reporter(Observer):
    def __init__(self, pipe: Connection):
        self.pipe = pipe

    def tell(self, message: float | str) -> None:
        with suppress(OSError):  # the ablation has gone, and this run is about to save and stop
            self.pipe.send(message)

    def stepped(self, report: StepReport) -> None:
        self.tell(report.step / report.total_steps)

    def evaluated(self, row: dict[str, Any]) -> None:
        log.info("Epoch %d, step %d: dev F1 %.2f", row["epoch"], row["step"], row["dev_f1"])


def _work(job: Job, threads: int, environment: Mapping[str, str], pipe: Connection) -> None:
    reporter = _Reporter(pipe)
    try:
        os.environ.clear()  # the fork server's own may be out of date
        os.environ.update(environment)
        torch.set_num_threads(threads)
        _log_to_file(job)
        if "SUBMITIT_EXECUTOR" in environment:  # submitit's warning is for the parent, which then stops this
            signal.signal(signal.SIGUSR2, signal.SIG_IGN)
        with terminable():
            threading.Thread(target=_stop_with_parent, daemon=True).start()
            if parse_adversary(job.config.adversary).source_hash != job.source_hash:
                raise AdvcorefError("Its adversary's file changed after the ablation began.")
            train(job.config, job.run, resume=True, observer=reporter, corpus=job.replicate.corpus)
    except KeyboardInterrupt:
        reporter.tell("It was interrupted.")
    except (Exception, SystemExit) as error:  # a plugin can fail in any way
        traceback.print_exc()
        reporter.tell(str(error) if isinstance(error, AdvcorefError) else f"{type(error).__name__}: {error}.")


def _log_to_file(job: Job) -> None:
    job.log.parent.mkdir(parents=True, exist_ok=True)
    with job.log.open("ab") as stream:
        for descriptor in (1, 2):
            os.dup2(stream.fileno(), descriptor)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("advcoref").setLevel(logging.INFO)


def _stop_with_parent() -> None:
    """However the ablation ends, its runs save and free their folders."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
