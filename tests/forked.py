"""Runs a script in a real process, forked from a server that has imported torch once for all of them."""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess


def start(script, *arguments, **environment):
    """Start a file or a module. Returns a function that waits for it, and gives a CompletedProcess."""
    context, folder = multiprocessing.get_context("forkserver"), tempfile.TemporaryDirectory()
    context.set_forkserver_preload(["advcoref.training.train"])
    command = list(map(str, (script, *arguments)))
    outputs = [Path(folder.name, name) for name in ("stdout", "stderr")]
    process = context.Process(target=_run, args=(command, {**os.environ, **environment}, outputs))
    process.start()

    def wait():
        process.join(600)
        process.kill()
        with folder:
            return CompletedProcess(command, process.exitcode, *(path.read_text("utf-8") for path in outputs))

    return wait


def _run(command, environment, outputs):
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = command
    run = runpy.run_path if command[0].endswith(".py") else runpy.run_module
    run(command[0], run_name="__main__")
