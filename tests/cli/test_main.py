"""What holds for every command."""

import os
import subprocess
import sys

import pytest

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
