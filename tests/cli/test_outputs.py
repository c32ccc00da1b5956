"""One rule for every command's output: only its own unchanged output is replaced without --overwrite."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest
import tiny
import typer

from advcoref import AdvcorefError
from advcoref.core.files import write_text
from advcoref.data.corpus import open_corpus
from advcoref.data.destination import reserve, reserve_corpus, sparing_edits
from advcoref.data.formats import write_documents
from advcoref_cli.main import app

MINE = "Three weeks of annotation.\n"
# A call, what does its long work, and the files that it writes.
CALLS = [
    ("predict runs/tiny story.txt --out o.jsonl", "advcoref.model.placement.load_model", ["o.jsonl"]),
    ("predict runs/tiny story.txt --out o.html", "advcoref.model.placement.load_model", ["o.html"]),
    ("predict runs/tiny story.txt --out o.ann", "advcoref.model.placement.load_model", ["o.ann", "o.txt"]),
    ("predict runs/tiny story.txt --out o.brat", "advcoref.model.placement.load_model", ["o.brat/story.ann"]),
    ("evaluate runs/tiny --data data --out o.conll", "advcoref.api.evaluation.prepare_corpus", ["o.conll"]),
    (
        "evaluate runs/tiny --data data --out o.webanno",
        "advcoref.api.evaluation.prepare_corpus",
        ["o.webanno/x"],
    ),
    (
        "attack runs/tiny --data data --eps 1 --out o.html",
        "advcoref.robustness.gradient_attack.run_attack",
        ["o.html"],
    ),
    (
        "report data/test.jsonl data/test.jsonl --out o.html",
        "advcoref.api.errors.response_errors",
        ["o.html"],
    ),
    ("report runs/tiny --passages 0 --out o.html", "advcoref.reports.page.render_report", ["o.html"]),
    (
        "perturb --data data --perturbation upper-case --out o.jsonl",
        "advcoref.perturbations.sets.PerturbationSet.apply",
        ["o.jsonl"],
    ),
    (
        "no-leakage --data data --out o.jsonl",
        "advcoref.perturbations.no_leakage.write_no_leakage",
        ["o.jsonl", "o.jsonl.log"],
    ),
    (
        "pairs --data data --learner tree --features same_text --window 3 --out o.jsonl",
        "advcoref.pairs.experiment.Experiment",
        ["o.jsonl"],
    ),
    ("data convert data/test.jsonl o.conll", None, ["o.conll"]),
    (
        "stress runs/tiny --data data --perturbation upper-case --no-challenges --out o",
        "advcoref.api.stress_test.prepare_battery",
        ["o/scorecard.md", "o/scorecard.html", "o/scorecard.json", "o/scorecard.tex", "o/scorecard.svg"],
    ),
    (
        "errors rules --data data --out o",
        "advcoref.api.errors.choose_data",
        ["o/errors.csv", "o/errors.html"],
    ),
    ("push-to-hub runs/tiny --dry-run --out o", "advcoref.hub.export.prepare_release", ["o/README.md"]),
]
TRAINING = ["train", "ablate"]  # their folders are resumed, and never replaced


@pytest.fixture
def home(run, tmp_path, monkeypatch):
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    documents = open_corpus("starter").documents("test")[:6]  # the run has not learnt from these
    for first, split in enumerate(("train", "dev", "test")):
        write_documents(documents[first::3], tmp_path / "data" / f"{split}.jsonl")
    write_text(tmp_path / "story.txt", "The man said that he left.")
    return tmp_path


def test_every_command_with_an_output_is_held_to_the_rule():
    def with_output(command, name):
        if any(parameter.name == "out" for parameter in command.params):
            yield name.strip()
        for word, inner in getattr(command, "commands", {}).items():
            yield from with_output(inner, f"{name} {word}")

    for name in with_output(typer.main.get_command(app), ""):
        assert name in (*TRAINING, "ensemble") or any(call.startswith(f"{name} ") for call, _, _ in CALLS)


@pytest.mark.parametrize(("call", "long_work", "files"), CALLS, ids=[call for call, _, _ in CALLS])
def test_only_its_own_output_is_replaced_unasked(cli, home, monkeypatch, call, long_work, files):
    arguments, paths = shlex.split(call), list(map(Path, files))

    def refuses(path):
        write_text(path, MINE)
        with monkeypatch.context() as patch:
            if long_work:
                patch.setattr(long_work, lambda *_, **__: pytest.fail("the long work began"))
            outcome = cli(*arguments)
        return outcome.status == 2 and "--overwrite" in outcome.stderr and path.read_text() == MINE

    for path in paths:
        assert refuses(path), path
        path.unlink()

    write_text(paths[0], MINE)
    outcome = cli(*arguments, "--overwrite")
    assert outcome.status == 0, outcome.stderr
    assert not paths[0].exists() or paths[0].read_text("utf-8") != MINE
    outcome = cli(*arguments)
    assert outcome.status == 0, outcome.stderr
    assert refuses(paths[-1])  # its own output, since corrected by hand
    assert not list(home.rglob("*.partial"))


@pytest.mark.parametrize("command", TRAINING)
def test_training_takes_no_folder_of_other_files(cli, home, tiny_encoder, command):
    write_text(mine := home / "o" / "tables.md", MINE)
    outcome = cli(command, *tiny.flags(tiny_encoder), "--out", "o")
    assert outcome.status == 2 and "exists already" in outcome.stderr
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == MINE


def test_an_ensemble_takes_no_folder_of_other_files(cli, home):
    write_text(mine := home / "o" / "config.json", MINE)
    assert cli("ensemble", "runs/tiny", shutil.copytree("runs/tiny", "copy"), "--out", "o").status == 2
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == MINE


def test_another_command_s_output_and_an_input_are_not_its_own(cli, home):
    perturb = ("perturb", "--perturbation", "upper-case", "--out", "o.jsonl", "--data")
    assert cli(*perturb, "data").status == 0
    written = Path("o.jsonl").read_bytes()
    assert "--overwrite" in cli("predict", "runs/tiny", "story.txt", "--out", "o.jsonl").stderr
    assert "never overwritten" in cli(*perturb, "o.jsonl", "--overwrite").stderr
    assert (
        "never overwritten"
        in cli("predict", "runs/tiny", "story.txt", "--out=story.ann", "--overwrite").stderr
    )
    assert Path("o.jsonl").read_bytes() == written


@pytest.mark.parametrize(
    ("call", "source"),
    [
        ("predict runs/tiny story.txt --out", "runs/tiny/config.json"),
        ("evaluate runs/tiny --data data --out", "runs/tiny/config.json"),
        ("evaluate rules --data data --out", "data/test.jsonl"),
        ("evaluate predictions:answers --data data --out", "answers/a.jsonl"),
        ("evaluate 'cmd:cat answers/a.jsonl' --data data --out", "answers/a.jsonl"),
        ("report data/test.jsonl answers/a.html --out", "answers/a.html"),
        ("report answers/a.html data/test.jsonl --out", "answers/a.html"),
        ("attack rules --perturbation typos --data answers/a.html --out", "answers/a.html"),
        ("no-leakage --data data/test.jsonl --train-data answers/a.jsonl --out", "answers/a.jsonl"),
        ("no-leakage --data data --geonames answers/a.jsonl --out", "answers/a.jsonl"),
        ("pairs --data data --mentions runs/tiny --out", "runs/tiny/config.json"),
        ("data convert data/test.jsonl", "data/test.jsonl"),
    ],
)
def test_overwrite_spares_every_input(cli, home, call, source):
    for name in ("a.jsonl", "a.html"):
        write_text(home / "answers" / name, Path("data/test.jsonl").read_text("utf-8"))
    before = Path(source).read_bytes()
    outcome = cli(*shlex.split(call), f"data/../{source}", "--overwrite")
    assert (outcome.status, Path(source).read_bytes()) == (2, before) and "input" in outcome.stderr


def test_an_export_never_clears_a_folder(cli, home):
    write_text(notes := home / "o" / "results" / "notes.txt", MINE)
    push = ("push-to-hub", "runs/tiny", "--dry-run", "--out", "o")
    for _ in range(2):
        outcome = cli(*push, "--overwrite")
        assert outcome.status == 0 and "notes.txt" not in outcome.stdout and notes.read_text() == MINE
    assert cli(*push).status == 2


def test_a_file_saved_during_the_long_work_is_kept(tmp_path):
    (path := tmp_path / "o.html").touch()  # as mktemp leaves it
    output = reserve("attack", [path], overwrite=False)
    write_text(path, MINE)
    with pytest.raises(AdvcorefError, match="--overwrite"), output.writing():
        pytest.fail("it began to write")


def test_a_failed_write_brings_the_old_folder_back(tmp_path):
    write_text(mine := tmp_path / "o.brat" / "story.ann", MINE)
    with pytest.raises(KeyboardInterrupt), reserve_corpus("predict", mine.parent, overwrite=True).writing():
        write_text(mine.with_name("half.ann"), "")
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [mine.parent, mine] and mine.read_text() == MINE


def test_a_cache_that_cannot_be_written_fails_no_write(tmp_path, monkeypatch):
    write_text(tmp_path / "file", MINE)
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "file" / "cache"))
    with reserve("attack", [path := tmp_path / "o.html"], overwrite=False).writing():
        write_text(path, "page")
    with pytest.raises(AdvcorefError, match="--overwrite"):
        reserve("attack", [path], overwrite=False)


@pytest.mark.skipif(sys.platform == "win32", reason="its files have no modes")
def test_a_rewritten_folder_keeps_its_modes(cli, home):
    convert = ("data", "convert", "data/test.jsonl", "o.brat")
    assert cli(*convert).status == 0
    private = {Path("o.brat"): 0o700, next(Path("o.brat").glob("*.txt")): 0o600}
    for path, mode in private.items():
        path.chmod(mode)
    assert cli(*convert).status == 0
    assert {path: path.stat().st_mode & 0o777 for path in private} == private


@pytest.mark.parametrize(
    ("inputs", "out"),
    [
        ([Path("my data/a.jsonl")], "my data/../my data/a.jsonl"),
        ([Path("my data/a.jsonl")], "absent/../my data/a.jsonl"),
        ([Path("my data/a.jsonl")], "link.jsonl"),
        ([Path("my data/a.jsonl")], "hard.jsonl"),
        ([Path("my data/a.jsonl")], "linked folder/a.jsonl"),
        ([Path("link.jsonl")], "my data/a.jsonl"),
        ([Path("links")], "my data/a.jsonl"),
        ([Path("~/my data")], "my data/a.jsonl"),
        (["mine=predictions:my data/a.jsonl"], "link.jsonl"),
        ([["typos", "predictions:my data,field=x"]], "my data/a.jsonl"),
        (["cmd:python resolve.py --rules 'my data/a.jsonl'"], "my data/a.jsonl"),
        (["my data/a.jsonl:es:fold1of5+litbank"], "my data/a.jsonl"),
    ],
)
def test_an_input_is_known_by_any_of_its_names(tmp_path, monkeypatch, inputs, out):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    write_text(real := tmp_path / "my data" / "a.jsonl", MINE)
    Path("links").mkdir()
    for link in ("link.jsonl", "links/b.jsonl"):
        Path(link).symlink_to(real)
    Path("hard.jsonl").hardlink_to(real)
    Path("linked folder").symlink_to(real.parent)
    with pytest.raises(AdvcorefError, match="inputs"):
        reserve_corpus("evaluate", Path(out), overwrite=True, inputs=inputs)
    with pytest.raises(AdvcorefError, match="--overwrite"):
        reserve_corpus("evaluate", Path(out), overwrite=False, inputs=["cmd:python resolve.py .", None, len])


def test_a_file_on_standard_input_is_an_input(tmp_path, monkeypatch):
    write_text(path := tmp_path / "a.jsonl", MINE)
    with path.open() as stream, pytest.raises(AdvcorefError, match="inputs"):
        monkeypatch.setattr(sys, "stdin", stream)
        reserve_corpus("predict", path, overwrite=True)


def test_report_keeps_an_edited_page_and_edited_tables(cli, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "ablation-2" / "ablation.json", tmp_path)
    for options, name in (((), "report.html"), (("--tables",), "tables.tex")):
        assert cli("report", tmp_path, *options).status == 0
        write_text(tmp_path / name, MINE)
        outcome = cli("report", tmp_path, *options)
        assert (outcome.status, (tmp_path / name).read_text()) == (2, MINE) and name in outcome.stderr
        assert cli("report", tmp_path, *options, "--overwrite").status == 0
        assert (tmp_path / name).read_text("utf-8") != MINE and not list(tmp_path.glob("*edited*"))


def test_a_command_that_must_not_stop_keeps_a_copy_of_an_edited_file(tmp_path):
    def write(text):
        with sparing_edits("ablate", [tmp_path / "tables.tex"]):
            write_text(tmp_path / "tables.tex", text)

    write("one seed")
    write("two seeds")
    write_text(tmp_path / "tables.tex", MINE)
    write("three seeds")
    assert {file.read_text() for file in tmp_path.iterdir()} == {"three seeds", MINE}
