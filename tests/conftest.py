import json
import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

# Tests run side by side, so each process keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["ADVCOREF_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def corpora():
    """The folder of the real corpora. Tests that ask for it skip without it."""
    if not os.environ.get("ADVCOREF_DATA"):
        pytest.skip("set ADVCOREF_DATA to test on the real corpora")
    return Path(os.environ["ADVCOREF_DATA"])


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `advcoref ARGUMENTS` in this process."""
    from advcoref_cli.main import main
    from advcoref_cli.output import console

    monkeypatch.setenv("COLUMNS", "160")
    console.cache_clear()

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    yield run
    logging.getLogger("advcoref").handlers.clear()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import tiny

    return tiny.save_encoder(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory, tiny_encoder):
    """A finished run on starter, good enough to link pronouns. Copy it before writing to it."""
    import tiny

    from advcoref_cli.main import app

    folder = tmp_path_factory.mktemp("runs") / "tiny"
    arguments = ["train", *tiny.flags(tiny_encoder), "--adversary", "fgsm-span", "--eps", "0.1"]
    app([*arguments, "--epochs", "4", "--out", str(folder)], standalone_mode=False)
    return folder


@pytest.fixture(params=["lee2017", "lee2018", "base", "tuned"])
def any_model(request, tiny_encoder):
    """An untrained float64 model without dropout, of each architecture in turn."""
    import tiny

    return tiny.model(**tiny.architectures(tiny_encoder)[request.param])
