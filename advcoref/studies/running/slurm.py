"""Runs an ablation's shards as the jobs of a cluster, through submitit."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import torch

from ...core.errors import AdvcorefError, unknown
from ...training.interrupts import outliving_sigterm
from .shards import Shard

log = logging.getLogger(__name__)

Cluster = Literal["slurm", "local"]
Work = Callable[[Shard], Mapping[str, str]]  # gives the reasons of the runs that failed

DEFAULTS = {"name": "advcoref", "timeout_min": 240, "stderr_to_stdout": True}
POLL_SECONDS = 1.0


def open_executor(cluster: Cluster, folder: Path, options: Mapping[str, Any]) -> Any:
    """`options` are submitit's parameters. Scripts and logs go into `folder`."""
    if cluster not in get_args(Cluster):
        raise unknown("cluster", cluster, get_args(Cluster))
    try:
        import submitit
    except ImportError:
        raise AdvcorefError("--cluster needs submitit, which advcoref's `cluster` extra installs.") from None
    try:
        # submitit reads a percent sign in its folder as a job's number.
        if "%" in str(folder.absolute()):
            raise ValueError(f"the path {folder.absolute()} has a %")
        executor = submitit.AutoExecutor(folder, cluster=cluster)
        executor.update_parameters(**{**DEFAULTS, **options})
    except (AssertionError, NameError, RuntimeError, ValueError) as error:
        raise AdvcorefError(f"Cannot use the {cluster} cluster: {error}") from error
    return executor


def run_shards(
    executor: Any,
    work: Work,
    shards: Sequence[Shard],
    threads: int | None,
    on_progress: Callable[[int, int], None],
) -> dict[Shard, Mapping[str, str] | str]:
    """Each shard's answer, or why its job gave none. If interrupted, the jobs are cancelled."""
    from submitit.core.utils import FailedJobError, FailedSubmissionError

    try:
        jobs = executor.map_array(_Resumable(work, threads), shards)
    except (FailedJobError, FailedSubmissionError) as error:
        raise AdvcorefError(f"The cluster refused the jobs: {error}") from error
    log.info("Submitted %d job(s). Their logs are in %s.", len(jobs), executor.folder)
    try:
        while (done := sum(job.done() for job in jobs)) < len(jobs):
            on_progress(done, len(jobs))
            time.sleep(POLL_SECONDS)
    except BaseException:
        for job in jobs:
            job.cancel(check=False)
        raise
    on_progress(len(jobs), len(jobs))
    return {
        shard: f"Its job on the cluster failed. See {job.paths.stdout}" if job.exception() else job.result()
        for shard, job in zip(shards, jobs, strict=True)
    }


class _Resumable:
    """A cluster job that submitit queues again after a timeout or a pre-emption.

    Pre-emption begins with SIGTERM, on which a run saves and stops. The job then resumes the run, because a
    job that exits counts as done. It cannot queue itself on SIGTERM, since `scancel` sends that too.
    """

    def __init__(self, work: Work, threads: int | None):
        self.work, self.threads = work, threads

    def __call__(self, shard: Shard) -> Mapping[str, str]:
        if self.threads:
            torch.set_num_threads(self.threads)
        with outliving_sigterm() as arrived:
            while True:
                arrived.clear()
                try:
                    if not ((failures := self.work(shard)) and arrived):
                        return failures
                except (OSError, EOFError):  # as when the signal ends the process that starts the runs
                    if not arrived:
                        raise
                log.warning("SIGTERM stopped a run. It goes on until the cluster ends this job.")

    def checkpoint(self, shard: Shard) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, shard)
