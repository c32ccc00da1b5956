"""Runs the code of docs/reference/adversaries.md."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import tiny

from advcoref import CorefModel
from advcoref.adversarial.sets import adversary_names, find_adversary, parse_adversary
from advcoref.testing import check_adversary

PAGE = (Path(__file__).parents[2] / "docs" / "reference" / "adversaries.md").read_text("utf-8")
CODE, PROJECT = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "toml"))


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "source").mkdir()
    (file := tmp_path / "source" / "capitals.py").write_text(CODE, "utf-8")
    return file


def test_it_trains_by_path_and_the_model_outlives_the_file(cli, plugin, tiny_encoder, tmp_path):
    assert len(CODE.splitlines()) < 25
    check_adversary(f"{plugin}:Capitals")
    run, spec = tmp_path / "run", f"{plugin}:Capitals:longest=2"
    trained = cli("train", *tiny.flags(tiny_encoder), "--max-steps=2", "--adversary", spec, "--out", run)
    assert trained.status == 0, trained.stderr
    assert "adversarial" in trained.stderr
    plugin.unlink()
    assert CorefModel.from_pretrained(run).config.corpus == "starter"


def test_it_installs_and_a_broken_neighbour_spares_it(cli, plugin, tmp_path, monkeypatch):
    (plugin.parent / "pyproject.toml").write_text(f'{PROJECT}broken = "capitals:Absent"\n', "utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", plugin.parent]
    subprocess.run(install, check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")

    check_adversary("capitals:longest=1")
    listed = {entry["name"]: entry for entry in cli("adversaries", "--json").json}
    assert listed["capitals"]["settings"]["longest"] == 3
    assert [name for name, entry in listed.items() if "error" in entry] == ["broken"]
    refused = cli("ablate", "--adversary", "broken")
    assert refused.status == 2
    assert "'broken' failed to load" in refused.stderr


def test_the_page_gives_every_built_in_with_its_defaults():
    for name in adversary_names():
        row = re.search(rf"^\| `{name}` \|.*", PAGE, re.MULTILINE)[0]
        written = [
            field for field in fields(find_adversary(name)) if field.name not in ("eps", "norm", "relative")
        ]
        assert re.findall(r"`(\w+=[\w.]+)`", row) == [f"{field.name}={field.default}" for field in written]


def test_the_page_s_spellings_parse():
    specs = re.findall(r"^\| `([a-z+-]+:[^`]+)`", PAGE, re.MULTILINE)
    assert [parse_adversary(spec).name for spec in specs] == [
        "pgd-span",
        "noise",
        "name-swap+fgsm-span",
        "fgsm-span+pgd",
    ]
