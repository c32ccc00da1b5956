"""One ablation that the tests of `ablate` and of its reports share."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import tiny

from advcoref.evaluation import suite
from advcoref.studies.running import ablation as ablation_module
from advcoref_cli.main import app

# No perturbation at all, by way of the random generator: its runs must match the baseline's.
IDLE = """
import torch
import advcoref

class Idle(advcoref.Adversary):
    site = "spans"

    def perturb(self, probe):
        return 0 * torch.rand(probe.values.shape, generator=probe.generator)
"""


@dataclass
class Finished:
    folder: Path
    shared: list[str]  # the arguments that every arm shares
    plugin: Path

    @property
    def summary(self):
        return json.loads((self.folder / "ablation.json").read_bytes())


@pytest.fixture(scope="session")
def suite_prepared_once():
    prepare, suites = ablation_module.prepare_suite, {}

    def remembered(corpus, *tests):
        key = (corpus.source, repr(tests), tuple(suite.TASKS))
        return suites.get(key) or suites.setdefault(key, prepare(corpus, *tests))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ablation_module, "prepare_suite", remembered)
        yield


@pytest.fixture(scope="session")
def finished(tmp_path_factory, tiny_encoder, suite_prepared_once):
    """Three arms over two seeds. Copy its folder before writing to it."""
    home = tmp_path_factory.mktemp("ablation")
    (plugin := home / "idle.py").write_text(IDLE, "utf-8")
    quick = ["--max-steps=30", "--set=schedule.decay=staircase", "--set=model.dropout=0", "--renamings=1"]
    shared = [*tiny.flags(tiny_encoder), *quick]
    arguments = ["--adversary", f"{plugin}:Idle", "--seeds=2", "--jobs=2", "--out", str(home / "out")]
    assert not app(["ablate", *shared, *arguments], standalone_mode=False)
    return Finished(home / "out", shared, plugin)
