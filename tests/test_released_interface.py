"""A program written against a release keeps working. Each `fixtures/release-*` folder was written by one."""

import inspect
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from advcoref_cli.main import app

RELEASES = sorted(Path(__file__).with_name("fixtures").glob("release-*"))
RUN_EXAMPLES = """
import json, sys
for name, code in json.load(sys.stdin).items():
    exec(compile(code, name, "exec"), {"__name__": "__main__"})
    print("ran", name)
"""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def released(request):
    return lambda name: json.loads((request.param / f"{name}.json").read_bytes())


def test_every_name_imports_and_takes_its_arguments_in_their_order(released):
    for path, expected in released("names").items():
        found = pkgutil.resolve_name(path)
        if expected is None:
            continue
        parameters = [
            parameter
            for parameter in inspect.signature(found).parameters.values()
            if parameter.name != "self"
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        assert [parameter.name for parameter in parameters[: len(expected)]] == expected, path
        assert all(added.default is not added.empty for added in parameters[len(expected) :]), path


def test_every_flag_is_in_the_help_and_works_as_it_did(cli, released):
    for name, expected in released("flags").items():
        command = typer.main.get_command(app)
        for word in name.split():
            command = command.commands[word]
        shown = re.findall(r"--[\w-]+", cli(*name.split(), "--help").stdout)
        options = {flag: own for own in command.params for flag in (*own.opts, *own.secondary_opts)}
        arguments = [own for own in command.params if own.param_type_name == "argument"]
        for old in expected:
            assert set(old["names"]) <= set(shown), (name, old)
            for new in [options[flag] for flag in old["names"]] or [arguments.pop(0)]:
                assert (not getattr(new, "is_flag", False)) == old["takes_value"], (name, old)
                assert (new.multiple or new.nargs == -1) >= old["repeats"], (name, old)
                assert new.required <= old["required"] and new.default == old["default"], (name, old)
        assert sum(own.required for own in command.params) <= sum(old["required"] for old in expected), name


def test_every_example_in_the_docs_runs(released, tmp_path):
    model = Path(__file__).with_name("fixtures") / "version-1" / "finished"
    for name in ("runs/base-fgsm-span", "YOUR_NAME/advcoref-ontogum-fgsm-span"):
        shutil.copytree(model, tmp_path / name)
    examples = released("examples")
    process = subprocess.run(
        [sys.executable, "-c", RUN_EXAMPLES],
        input=json.dumps(examples),
        cwd=tmp_path,
        env={**os.environ, "HF_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    assert re.findall(r"^ran (.*)", process.stdout, re.MULTILINE) == list(examples)
