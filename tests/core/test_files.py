"""Whole writes under Windows' rules, which are simulated: an open file or any folder cannot be replaced."""

import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from advcoref import AdvcorefError
from advcoref.core import files


@pytest.fixture
def open_files(monkeypatch):
    held, usual = set(), Path.replace

    def replace(source, target):
        if held & {source, target} or target.is_dir():
            raise PermissionError(13, "Access is denied")
        usual(source, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", replace)
    return held


def test_a_write_waits_for_a_reader_to_close_the_file(open_files, tmp_path):
    files.write_text(path := tmp_path / "history.json", "old")
    open_files.add(path)
    threading.Timer(0.2, open_files.clear).start()
    files.write_text(path, "new")
    assert path.read_text() == "new"


def test_a_file_that_stays_open_is_named_and_kept(open_files, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 0.1)
    files.write_text(path := tmp_path / "tables.csv", "old")
    open_files.add(path)
    with pytest.raises(AdvcorefError, match=r"tables\.csv.*open in another program"):
        files.write_text(path, "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"tables.csv": "old"}


def test_a_folder_replaces_only_an_empty_one(open_files, tmp_path):
    for name in ("first", "second"):
        files.write_text(tmp_path / name / "file", name)
    (target := tmp_path / "target").mkdir()
    files.move_into_place(tmp_path / "first", target)
    with pytest.raises(OSError):
        files.move_into_place(tmp_path / "second", target)
    assert (target / "file").read_text() == "first"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep their caches elsewhere")
def test_the_cache_is_where_the_environment_says(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ADVCOREF_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, "")
    assert files.cache_dir("corpora") == tmp_path / ".cache" / "advcoref" / "corpora"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    assert files.cache_dir() == tmp_path / "xdg" / "advcoref"
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "chosen"))
    assert files.cache_dir("features") == tmp_path / "chosen" / "features"


@pytest.mark.skipif(sys.platform == "win32", reason="its files have no modes")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444])
def test_a_rewritten_file_keeps_its_mode_and_is_never_more_open(tmp_path, mode):
    files.write_text(path := tmp_path / "patients.jsonl", "old")
    path.chmod(mode)
    with files.replacing(path) as scratch:
        scratch.write_text("new")
        assert not scratch.stat().st_mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)
