import json
import shutil
import socket

import loopback_hub
import pytest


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
    monkeypatch.setenv("HF_TOKEN", loopback_hub.TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("advcoref.hub.upload.WAITS", (0, 0))
    yield server
    server.stop()
