import shlex
import subprocess
import sys

import pytest
import spanish

# Like CorPipe, it takes a file and fills a folder. It puts all zeros, and all proper nouns, in one chain.
SYSTEM = """
import sys
from pathlib import Path

source, folder = map(Path, sys.argv[1:])
text, lines, number = source.read_text("utf-8"), [], 0
assert "Entity=" not in text and "Own=" not in text and "meta::title" not in text
for line in text.splitlines():
    row = line.split("\\t")
    number += line.startswith("# newdoc")
    if len(row) == 10 and ("." in row[0] or row[3] == "PROPN" and row[7] != "flat"):
        row[9] = f"Entity=(c{number}--1)"
    lines.append("\\t".join(row))
folder.mkdir(exist_ok=True)
(folder / f"{source.stem}.00.conllu").write_text("\\n".join(lines) + "\\n", "utf-8")
with Path(__file__).with_name("calls").open("a") as calls:
    calls.write(".")
"""
SPECS = ("transcript", "disfluencies:rate=1", "concatenate")


@pytest.fixture
def system(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spanish.save(tmp_path / "gold.conllu")
    (tmp_path / "system.py").write_text(SYSTEM)
    return f"mine=cmd:{shlex.quote(sys.executable)} system.py {{input}} {{output}},format=conllu"


def stress(cli, *arguments):
    tests = [f"--perturbation={spec}" for spec in SPECS]
    return cli(
        "stress", *arguments, "--data", "gold.conllu", "--language", "es", "--match", "head", *tests, "--json"
    )


def figures(outcome):
    card = outcome.json["resolvers"]["mine"]
    return [card["clean"]["conll_f1"], *(card["perturbations"][spec]["conll_f1"] for spec in SPECS)]


def test_a_command_and_exported_files_score_as_the_scorer_scores_their_files(cli, system, tmp_path):
    exported = stress(cli, "--export", "tests", "--export-format", "conllu").json["files"]
    assert "Entity=" in stress(cli, "mine=predictions:tests").stderr
    expected = []
    for spec, path in exported.items():
        subprocess.run([sys.executable, "system.py", path, "tests"], check=True)
        key = "gold.conllu" if spec == "clean" else f"key{len(expected)}.conllu"
        if spec != "clean":
            cli("perturb", "--data", "gold.conllu:es", "--perturbation", spec, "--out", key)
        scores = cli(
            "score", f"{key}:es", path.replace(".conllu", ".00.conllu"), "--match", "head", "--json"
        ).json
        assert scores["muc"]["recall"] == pytest.approx(60)  # two of its three links are to zeros
        expected.append(pytest.approx(scores["conll_f1"]))
    assert figures(stress(cli, "mine=predictions:tests")) == expected
    assert figures(stress(cli, system, "--out", "card")) == expected
    calls = (tmp_path / "calls").read_text()
    assert figures(stress(cli, system, "--out", "card", "--resume")) == expected
    assert (tmp_path / "calls").read_text() == calls


def test_the_card_says_what_the_language_leaves_out(cli, system):
    outcome = cli("stress", system, "--data", "gold.conllu", "--language", "ru", "--match", "head")
    assert outcome.status == 0
    assert "case" in next(line for line in outcome.stdout.splitlines() if "rename" in line)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("pass", "0 files"),
        ("import sys; open(sys.argv[1], 'w').write('1\\tOtra' + '\\t_' * 8)", "answers|words"),
    ],
)
def test_a_wrong_answer_is_named(cli, system, tmp_path, program, cause):
    (tmp_path / "system.py").write_text(program)
    outcome = stress(cli, system.replace(" {input}", ""))
    assert outcome.status == 2
    assert any(part in outcome.stderr for part in cause.split("|"))
