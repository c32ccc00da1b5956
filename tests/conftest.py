import json
import logging
import os
import runpy
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

import loopback_hub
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


@pytest.fixture
def copied_run(trained_run, tmp_path, monkeypatch):
    """A new working folder, with `trained_run` as `run` and ten of its training documents as `own.jsonl`."""
    from advcoref.core.runs import Run
    from advcoref.data.corpus import open_corpus
    from advcoref.data.formats import write_documents

    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained_run, "run", ignore=shutil.ignore_patterns("results"))
    write_documents(open_corpus("starter").documents("train")[:10], "own.jsonl")
    return Run(Path("run"))


@pytest.fixture(params=["lee2017", "lee2018", "base", "tuned", "lora"])
def any_model(request, tiny_encoder):
    """An untrained float64 model without dropout, of each architecture in turn."""
    import tiny

    return tiny.model(**tiny.architectures(tiny_encoder)[request.param])


@pytest.fixture(scope="session")
def model(trained_run):
    from advcoref import CorefModel

    return CorefModel.from_pretrained(trained_run)


@pytest.fixture
def run(trained_run, tmp_path, monkeypatch):
    """A copy of the trained run, as `runs/tiny` under the working directory."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(trained_run, tmp_path / "runs" / "tiny")


@pytest.fixture
def new_benchmark():
    """Lists the task of evaluation/new_benchmark.py in the catalogue."""
    from advcoref.evaluation.catalogue import TASKS

    TASKS.append(runpy.run_path(Path(__file__).parent / "evaluation" / "new_benchmark.py")["FirstLinks"]())
    yield
    TASKS.pop()


@pytest.fixture
def edit_json():
    def edit(path, change):
        stored = json.loads(path.read_bytes())
        change(stored)
        path.write_text(json.dumps(stored), encoding="utf-8")

    return edit


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A loopback Hub, with this process's client logged in to it and unable to reach any other host."""
    from huggingface_hub import constants

    server, look_up = loopback_hub.Hub(), socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a request went to {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    settings = {  # the client reads these from the environment once, at import
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
        "HF_TOKEN_PATH": str(tmp_path / "no-token"),
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", server.url)  # transformers 5.0 uses this one
    monkeypatch.setenv("HF_TOKEN", loopback_hub.TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("advcoref.hub.upload.FIRST_WAIT", 0)
    yield server
    server.stop()
