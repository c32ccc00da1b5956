"""Follows the guides and the notebook as written, with a tiny model as `en-base` and a loopback Hub."""

import json
import re
import shlex
import shutil
from pathlib import Path

import loopback_hub
import pytest

from advcoref import CorefModel
from advcoref.core.runs import Run
from advcoref.evaluation.training_data import TrainingText

ROOT = Path(__file__).parents[1]
# Less of the same work, for speed.
SHORTER = {"ablate": ["--folds=2", "--epochs=1", "--jobs=1"]}


def blocks(guide, kind):
    page = (ROOT / "docs" / "guides" / f"{guide}.md").read_text("utf-8")
    return re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL)


@pytest.fixture
def follow(cli, corpora, trained_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained_run, "en-base")  # a local folder of that name wins
    TrainingText().write(Run(Path("en-base")))  # the real one has not seen the starter corpus

    def follow(guide):
        for command in "".join(blocks(guide, "sh")).splitlines():
            program, *arguments = shlex.split(command, comments=True)
            if program == "echo":
                Path(arguments[2]).write_text(arguments[0], "utf-8")
                continue
            outcome = cli(*arguments, *SHORTER.get(arguments[0], ()))
            assert (program, outcome.status) == ("advcoref", 0), (command, outcome.stderr)

    return follow


def test_predict(follow, capsys):
    follow("predict")
    assert "keys" in Path("story.html").read_text("utf-8")
    exec("".join(blocks("predict", "python")), {})
    assert "Ann has lost Ann's keys." in capsys.readouterr().out


def test_test_a_resolver(follow):
    follow("test-a-resolver")
    assert list(json.loads(Path("card/scorecard.json").read_bytes())["resolvers"]) == ["en-base", "rules"]
    exec(*blocks("test-a-resolver", "python"), names := {})
    assert set(names["table"].system) == {"clean", "changed"}


def test_from_annotations_to_a_study_and_the_hub(cli, follow, hub):
    follow("train")
    compared = json.loads(Path("after/scorecard.json").read_bytes())["resolvers"]
    assert list(compared) == ["en-base", "runs/notes"]

    follow("run-a-study")
    study = json.loads(Path("study/ablation.json").read_bytes())
    assert (len(study["arms"]), len(study["test_sets"])) == (2, 2)
    Path("study.toml").write_text(*blocks("run-a-study", "toml"), "utf-8")
    planned = cli("ablate", "--config", "study.toml", "--dry-run")
    assert planned.status == 0, planned.stderr

    follow("publish")
    card = Path("export/README.md").read_text("utf-8")
    assert "robust" in card and "2 folds" in card  # its adversary, and the study's table
    assert CorefModel.from_pretrained(f"{loopback_hub.USER}/my-coref").config.corpus == "notes"


def test_the_notebook(follow):
    names, notebook = {}, json.loads((ROOT / "examples" / "tour.ipynb").read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["run"].record.adversary["name"] == "transcript+fgsm-span"
    assert Path("errors/errors.html").stat().st_size
