"""What holds for every command."""

import os
import subprocess
import sys

import pytest
import torch

import advcoref
from advcoref.data.formats import write_documents
from advcoref_cli.main import COMMANDS

HEAVY = """
import sys
from advcoref_cli.main import app
app(sys.argv[1:], standalone_mode=False)
print(sorted({"torch", "transformers", "datasets", "spacy"} & set(sys.modules)))
"""


@pytest.mark.parametrize("command", [*COMMANDS, "data list", "data check", "data convert"])
def test_help_has_an_example(cli, command):
    outcome = cli(*command.split(), "--help")
    assert outcome.status == 0
    assert f"advcoref {command}" in outcome.stdout.partition("Example")[2]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["train", "--help"], ["score", "starter", "starter.jsonl"]]
)
def test_light_commands_import_nothing_heavy(cli, arguments, tmp_path):
    assert cli("data", "convert", "starter", tmp_path / "starter.jsonl", "--split", "test").status == 0
    command = [sys.executable, "-c", HEAVY, *arguments]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert process.stdout.splitlines()[-1] == "[]"


def test_an_ascii_locale_and_an_accented_path(tmp_path):
    path, twice = tmp_path / "mes données.jsonl", (advcoref.Span(0, 0),) * 2
    write_documents([advcoref.Document("é", (("Zoë", "rit"),), (twice,))], path)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "advcoref_cli", "data", "check", path]
    process = subprocess.run(command, env={**os.environ, **locale}, capture_output=True)
    assert process.returncode == 0, process.stderr
    assert rb"Zo\xeb" in process.stdout


def test_every_public_name_loads():
    assert [getattr(advcoref, name).__name__ for name in advcoref.__all__] == advcoref.__all__


def test_no_escape_sequence_in_the_data_reaches_the_terminal(cli, tmp_path):
    nasty, twice = "\x1b[2J\x9b\x07", (advcoref.Span(0, 0),) * 2
    documents = [advcoref.Document(f"{n}{nasty}", ((nasty, "b"),), (twice,), f"{n}{nasty}") for n in range(3)]
    key, short, other = (tmp_path / f"{name}{nasty}.jsonl" for name in ("key", "short", "other"))
    write_documents(documents, key)
    write_documents(documents[:2], short)
    write_documents([advcoref.Document(f"0{nasty}", (("a",),))], other)
    commands = [
        ("score", key, short),
        ("score", key, other),
        ("compare", key, key, short),
        ("data", "check", key),
    ]
    for command in commands:
        outcome = cli(*command)
        shown = outcome.stdout + outcome.stderr
        assert "\ufffd[2J" in shown and not set(nasty[0] + nasty[-2:]) & set(shown)


@pytest.mark.parametrize("command", [["--help"], ["adversaries"], ["score", "starter", "所.jsonl"]])
def test_a_windows_code_page_can_show_everything(cli, tmp_path, command):
    assert cli("data", "convert", "starter", tmp_path / "所.jsonl", "--split", "test").status == 0
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252", "FORCE_COLOR": "1"}
    process = subprocess.run(
        [sys.executable, "-m", "advcoref_cli", *command], cwd=tmp_path, env=environment, capture_output=True
    )
    assert process.returncode == 0, process.stderr
    assert rb"\u25" not in process.stdout  # a table's rules fall back to ASCII


@pytest.mark.parametrize("exhaust", [lambda: torch.empty(2**60, dtype=torch.uint8), lambda: bytearray(2**60)])
def test_running_out_of_memory_gives_advice(cli, run, monkeypatch, exhaust):
    monkeypatch.setattr("advcoref.model.coref.link_documents", lambda *_: exhaust())
    outcome = cli("evaluate", run)
    assert outcome.status == 2 and "Out of memory. Split" in outcome.stderr
