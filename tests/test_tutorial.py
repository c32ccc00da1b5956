"""Runs every command of docs/tutorial.md, with a tiny model as `en-base` and a loopback Hub."""

import json
import re
import shlex
import shutil
from pathlib import Path

import loopback_hub

from advcoref import CorefModel

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
COMMANDS = [line for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL) for line in block.splitlines()]
# Less of the same work, for speed.
SHORTER = {"ablate": ["--folds=2", "--epochs=1", "--jobs=1"]}


def test_from_annotations_to_the_hub(cli, corpora, hub, trained_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained_run, "en-base")  # a local folder of that name wins
    for command in COMMANDS:
        program, *arguments = shlex.split(command)
        outcome = cli(*arguments, *SHORTER.get(arguments[0], ()))
        assert (program, outcome.status) == ("advcoref", 0), (command, outcome.stderr)

    assert list(json.loads(Path("after/scorecard.json").read_bytes())["resolvers"]) == [
        "en-base",
        "runs/notes",
    ]
    study = json.loads(Path("study/ablation.json").read_bytes())
    assert (len(study["arms"]), len(study["test_sets"])) == (2, 2)  # no more than step 4 says
    card = Path("export/README.md").read_text("utf-8")
    assert "robust" in card and "2 folds" in card  # its adversary, and the study's table
    published = CorefModel.from_pretrained(f"{loopback_hub.USER}/my-coref")
    assert published.config.corpus == "notes"
