"""A job under submitit's Slurm handlers, sent Slurm's signals. A script stands in for `scontrol`."""

import os
import signal
from contextlib import nullcontext

import pytest
from submitit.core.submission import process_job
from submitit.core.utils import DelayedSubmission, JobPaths, pickle_load

from advcoref.studies.running.shards import Shard
from advcoref.studies.running.slurm import _Resumable

STOPPED = {"none, seed 0": "It was interrupted."}


class Work:
    """Each call takes the next of `steps`: a signal that arrives meanwhile, and what the shard then gives."""

    def __init__(self, steps):
        self.steps = list(steps)

    def __call__(self, shard):
        number, outcome = self.steps.pop(0)
        if number:
            signal.raise_signal(number)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


@pytest.fixture
def run_job(tmp_path, monkeypatch):
    """Gives the job's answer, or None if it left none, and the calls of `scontrol`."""
    (tmp_path / "scontrol").write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    (tmp_path / "scontrol").chmod(0o755)
    (tmp_path / "calls").touch()
    slurm = {"SUBMITIT_EXECUTOR": "slurm", "SUBMITIT_FOLDER": str(tmp_path), "SLURM_JOB_ID": "7"}
    for name, value in {**slurm, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}.items():
        monkeypatch.setenv(name, value)
    handlers = {
        number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGCONT, signal.SIGUSR2)
    }

    def run(*steps):
        paths, job = JobPaths(tmp_path, "7"), DelayedSubmission(_Resumable(Work(steps), None), Shard(1, 1))
        job.set_timeout(240, 3)
        job.dump(paths.submitted_pickle)
        with pytest.raises(SystemExit) if steps[-1][0] == signal.SIGUSR2 else nullcontext():
            process_job(tmp_path)
        answer = pickle_load(paths.result_pickle)[1] if paths.result_pickle.exists() else None
        return answer, (tmp_path / "calls").read_text().splitlines()

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("outcome", [STOPPED, BrokenPipeError()])
def test_a_pre_empted_job_is_queued_again(run_job, outcome):
    assert run_job((signal.SIGTERM, outcome), (signal.SIGUSR2, {})) == (None, ["requeue 7"])


def test_sigterm_alone_queues_nothing_since_scancel_sends_it_too(run_job):
    assert run_job((signal.SIGTERM, STOPPED), (None, {})) == ({}, [])


def test_a_run_that_fails_by_itself_is_reported(run_job):
    failed = {"none, seed 0": "The loss is nan."}
    assert run_job((signal.SIGTERM, STOPPED), (None, failed)) == (failed, [])
