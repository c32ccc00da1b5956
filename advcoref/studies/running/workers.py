"""Trains and scores runs side by side, each in a separate process, so that a crash spares the rest.

A thread pool queues the runs, and each thread watches one process. A ProcessPoolExecutor would not do: when
one of its processes dies it ends them all, and it cannot ask a process to save and stop.
"""

import copyreg
import logging
import multiprocessing
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import MISSING, dataclass
from multiprocessing import connection
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import cloudpickle
import torch

from ...adversarial.sets import parse_adversary
from ...core.errors import AdvcorefError
from ...core.plugins import GIVEN_CLASSES, file_modules
from ...evaluation import Result
from ...evaluation.suite import Suite
from ...model.placement import load_model
from ...network.catalogue import NETWORKS, find_network
from ...training.interrupts import terminable
from ...training.observer import Observer, StepReport
from ...training.train import train
from ..design.jobs import Job

log = logging.getLogger(__name__)

MOST_BY_DEFAULT = 4  # each process holds a model in memory
PARTS = 1000  # of one run, in reports of progress
POLL_SECONDS = 0.1
_STARTING = threading.Lock()  # starting a process reads the others' exit statuses, which `join` also does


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


def run_all(
    jobs: Mapping[Job, Suite | None],
    classes: bytes,
    workers: WorkerLayout,
    on_progress: Callable[[int, int], None],
) -> dict[str, str]:
    """Train each job, and score it on its suite if it has one. Returns why jobs failed, by their labels."""
    shares, failures = dict.fromkeys(jobs, 0.0), {}
    # The runs save and stop when `keep_going` closes, as it does however this block or this process ends.
    stop, keep_going = multiprocessing.Pipe(duplex=False)
    with stop, ThreadPoolExecutor(workers.processes) as pool, keep_going:
        try:
            waiting = {
                pool.submit(_watch, job, jobs[job], classes, workers.threads, stop, shares): job
                for job in jobs
            }
            while waiting:
                for future in wait(waiting, POLL_SECONDS).done:
                    job = waiting.pop(future)
                    shares[job], position = 1.0, f"{len(jobs) - len(waiting)} of {len(jobs)}"
                    if reason := future.result():
                        failures[str(job)] = reason
                        log.warning("%s failed (%s). %s See %s", job, position, reason, job.log)
                    else:
                        log.info("Finished %s (%s).", job, position)
                on_progress(round(PARTS * sum(shares.values())), PARTS * len(jobs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return failures


def pack_classes(jobs: Collection[Job], perturbations: Iterable[str]) -> bytes:
    """The plugins that a script or a notebook defines, which another process could not import.

    Only those that the jobs or the specs in `perturbations` name travel, since any other might not load.
    """
    networks = {job.config.model.network for job in jobs}
    for name in (name for name in networks if ".py" not in name):
        NETWORKS.name_of(find_network(name))
    specs = [*networks, *perturbations, *(job.config.adversary for job in jobs)]
    named = set(re.findall(r"(?<!\.py:)\b\w+", " ".join(specs)))  # a file's class is loaded from the file
    classes = {key: kind for key, kind in GIVEN_CLASSES.items() if kind.__name__ in named}
    # Or a copy of this marker would look like a default in each of their fields.
    copyreg.pickle(type(MISSING), lambda _: (resolve_name, ("dataclasses:MISSING",)))
    for module in file_modules():
        cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps((classes, getattr(sys.modules["__main__"], "__file__", None))))


def unpack_classes(packed: bytes) -> None:
    # A plugin's source is hashed, so the script's file must be known too.
    classes, sys.modules["__main__"].__file__ = cloudpickle.loads(packed)
    GIVEN_CLASSES.update(classes)


def score(job: Job, suite: Suite) -> dict[str, Result]:
    """A trained run's results by test set. The model is loaded only for those that the run lacks."""
    job.record()
    return suite.score(job.run, lambda: load_model(job.run.path).resolve)


def _watch(
    job: Job, suite: Suite | None, classes: bytes, threads: int, stop: Connection, shares: dict[Job, float]
) -> str:
    """Run the job's process, and keep its share up to date. Returns why it failed, or an empty string."""
    # A fork server imports torch once for all runs. Forking is only safe on Linux, and without a GPU.
    context: Any = multiprocessing.get_context("spawn")
    if sys.platform == "linux" and not torch.accelerator.is_available():
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])
    pickled = cloudpickle.dumps(suite)  # it holds closures, and is slow to prepare again
    reader, writer = context.Pipe(duplex=False)
    with writer, _STARTING, _without_main_module():
        process = context.Process(
            target=_work, args=(job, pickled, classes, threads, dict(os.environ), writer, stop)
        )
        process.start()
    message: Any = None
    with reader, suppress(EOFError):  # `join` returns at once if a cluster's signal has ended the fork server
        while isinstance(message := reader.recv(), float):
            shares[job] = message
    with _STARTING:
        process.join()
    return message if isinstance(message, str) else f"Its process ended with status {process.exitcode}."


@contextmanager
def _without_main_module() -> Iterator[None]:
    """Or each new process would import the user's script, and so begin its ablation again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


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


def _work(
    job: Job,
    pickled: bytes,
    classes: bytes,
    threads: int,
    environment: Mapping[str, str],
    pipe: Connection,
    stop: Connection,
) -> None:
    reporter = _Reporter(pipe)
    try:
        os.environ.clear()  # the fork server's may be out of date
        os.environ.update(environment)
        torch.set_num_threads(threads)
        _log_to_file(job)
        unpack_classes(classes)
        if "SUBMITIT_EXECUTOR" in environment:  # submitit's warning is for the parent, which then stops this
            signal.signal(signal.SIGUSR2, signal.SIG_IGN)
        with terminable():
            threading.Thread(target=_terminate_once_closed, args=[stop], daemon=True).start()
            if not job.finished:
                if parse_adversary(job.config.adversary).source_hash != job.source_hash:
                    raise AdvcorefError("Its adversary's file changed after the ablation began.")
                train(
                    job.config,
                    job.run,
                    resume=True,
                    observer=reporter,
                    corpus=job.replicate.corpus,
                    group=job.run.path.parent.name,
                )
            if suite := cloudpickle.loads(pickled):
                score(job, suite)
        reporter.tell("")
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


def _terminate_once_closed(stop: Connection) -> None:
    connection.wait([stop])
    signal.raise_signal(signal.SIGTERM)
