"""The downloader, against a server of our own on the loopback interface."""

import hashlib
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from advcoref.core.errors import AdvcorefError
from advcoref.data.corpora import download
from advcoref.data.corpora.download import Source, Unreachable, fetch
from advcoref.data.corpus import open_corpus

FILES = {"a.txt": b"first " * 1000, "sub/b c.txt": b"second"}
LISTING = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in FILES.items())
SOURCE = Source(
    "owner/repo/c0ffee/data/", lambda _: list(FILES), hashlib.sha256(LISTING.encode()).hexdigest()
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/owner/repo/c0ffee/data/").replace("%20", " ")
        self.server.requests.append(name)
        time.sleep(self.server.delay)
        if name not in FILES:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(FILES[name])))
        self.end_headers()
        self.wfile.write(FILES[name][:100] if self.server.truncate else FILES[name])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.truncate, server.delay = [], False, 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ADVCOREF_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.fixture
def dead_port(monkeypatch):
    """A port that we hold and that refuses connections, until the test makes it listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ADVCOREF_MIRROR", f"http://127.0.0.1:{held.getsockname()[1]}")
        yield held


def content(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_files_are_fetched_once(server, tmp_path):
    for _ in range(2):
        assert content(fetch([SOURCE], tmp_path / "corpus")) == FILES
    assert sorted(server.requests) == sorted(FILES)


def test_a_truncated_download_leaves_nothing_and_resumes(server, tmp_path):
    server.truncate = True
    source = replace(SOURCE, files=lambda _: sorted(FILES, reverse=True))
    with pytest.raises(Unreachable, match="IncompleteRead"):
        fetch([source], tmp_path / "corpus")
    assert not (tmp_path / "corpus").exists()
    server.truncate, server.requests = False, []
    assert content(fetch([source], tmp_path / "corpus")) == FILES
    assert server.requests == ["a.txt"]


def test_a_wrong_checksum_is_discarded(server, tmp_path):
    with pytest.raises(AdvcorefError, match="checksum"):
        fetch([replace(SOURCE, sha256="0" * 64)], tmp_path / "corpus")
    assert not any(content(tmp_path).values())


def test_a_damaged_cache_is_fetched_again(server, tmp_path, caplog):
    (fetch([SOURCE], tmp_path / "corpus") / "a.txt").write_bytes(b"fir")
    assert content(fetch([SOURCE], tmp_path / "corpus")) == FILES
    assert "is damaged" in caplog.text


def test_two_processes_share_one_download(server, tmp_path):
    server.delay = 0.5
    script = (
        "import sys, pathlib; from advcoref.data.corpora.download import Source, fetch;"
        f"source = Source('owner/repo/c0ffee/data/', lambda _: {list(FILES)}, {SOURCE.sha256!r});"
        "fetch([source], pathlib.Path(sys.argv[1]))"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "corpus"]) for _ in range(2)]
    assert [process.wait(60) for process in processes] == [0, 0]
    assert content(tmp_path / "corpus") == FILES
    assert sorted(server.requests) == sorted(FILES)


def test_a_named_corpus_asks_for_its_pinned_commit(server):
    with pytest.raises(Unreachable, match="Not Found"):
        open_corpus("ontogum")
    assert server.requests == ["/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316/splits.md"]


def test_with_no_network_only_the_default_is_substituted(dead_port, caplog):
    with pytest.raises(Unreachable, match=r"\$ADVCOREF_DATA/ontogum"):
        open_corpus("ontogum")
    assert open_corpus(None).name == "starter"
    assert "USING THE STARTER CORPUS" in caplog.text


def test_a_silent_server_times_out(dead_port, tmp_path, monkeypatch):
    dead_port.listen()
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(Unreachable, match="timed out"):
        fetch([SOURCE], tmp_path / "corpus")


def test_offline_mode_asks_for_nothing(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.delenv("ADVCOREF_MIRROR")
    with pytest.raises(Unreachable, match="HF_HUB_OFFLINE"):
        fetch([SOURCE], tmp_path / "corpus")
    assert not server.requests
