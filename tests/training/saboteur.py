"""`advcoref train`, with one fault at a chosen moment: `python saboteur.py FAULT CALL ARGUMENTS...`"""

import os
import resource
import signal
import sys
from pathlib import Path

from advcoref.model.coref import CorefModel
from advcoref.training import checkpoint
from advcoref.training.objective import Objective
from advcoref_cli.main import main

fault, call, *arguments = sys.argv[1:]


def after(owner, name, action):
    original, calls = getattr(owner, name), []

    def replacement(*args, **kwargs):
        result = original(*args, **kwargs)
        calls.append(name)
        if len(calls) == int(call):
            action(*args)
        return result

    setattr(owner, name, replacement)


def send(name):
    os.kill(os.getpid(), getattr(signal, name))


def die_half_way(_, path, *__):
    os.truncate(path, Path(path).stat().st_size // 2)
    send("SIGKILL")


def fill_disk(*_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


if fault == "mid-checkpoint":
    after(checkpoint, "save_file", die_half_way)
elif fault == "mid-model":
    after(CorefModel, "save_pretrained", lambda *_: send("SIGKILL"))
elif fault == "full-disk":
    after(Objective, "forward", fill_disk)
else:
    after(Objective, "forward", lambda *_: send(fault))
main(["train", *arguments])
