import csv
import json
import os
import shutil
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import pytest
import tiny
import torch
from pages import Page
from safetensors.torch import load_file

from advcoref import AdvcorefError
from advcoref.adversarial.sets import AdversarySet
from advcoref.core.runs import Run, latest_run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation import suite
from advcoref.model.feature_cache import FeatureCache
from advcoref.studies.design import folders, jobs
from advcoref.studies.running import ablation, estimate, workers
from advcoref_cli.main import app

# No perturbation at all, by way of the random generator: its runs must match the baseline's.
IDLE = """
import torch
import advcoref

class Idle(advcoref.Adversary):
    site = "spans"

    def perturb(self, probe):
        return 0 * torch.rand(probe.values.shape, generator=probe.generator)
"""

FAILING = """
import multiprocessing, os, signal, time
import advcoref

class Raises(advcoref.Adversary):
    site = "spans"

    def perturb(self, probe):
        raise RuntimeError("no luck")

class Dies(Raises):
    def perturb(self, probe):
        if probe.step == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return 0 * probe.values

class Stops(Raises):
    def perturb(self, probe):
        if probe.step == 2 and os.environ.get("STOP_ABLATION"):
            arrived = []
            hold = signal.signal(signal.SIGTERM, lambda *caught: arrived.append(hold(*caught)))
            os.kill(multiprocessing.parent_process().pid, signal.SIGTERM)
            for _ in range(3000):  # until the ablation passes the signal on
                time.sleep(0 if arrived else 0.01)
        return 0 * probe.values
"""


@dataclass
class Finished:
    folder: Path
    shared: list[str]  # the arguments that every arm shares
    plugin: Path

    @property
    def summary(self):
        return json.loads((self.folder / "ablation.json").read_bytes())


@pytest.fixture(scope="module")
def finished(tmp_path_factory, tiny_encoder):
    """Three arms over two seeds. Copy its folder before writing to it."""
    home = tmp_path_factory.mktemp("ablation")
    (plugin := home / "idle.py").write_text(IDLE, "utf-8")
    quick = ["--max-steps=30", "--set=schedule.decay=staircase", "--set=model.dropout=0", "--renamings=1"]
    shared = [*tiny.flags(tiny_encoder), *quick]
    arguments = ["--adversary", f"{plugin}:Idle", "--seeds=2", "--jobs=2", "--out", str(home / "out")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "load_model", None)  # each run's process must score it
        assert not app(["ablate", *shared, *arguments], standalone_mode=False)
    return Finished(home / "out", shared, plugin)


@pytest.fixture
def ablate(cli, finished, tmp_path):
    """Runs `ablate` on a copy of the finished folder."""
    shutil.copytree(finished.folder, tmp_path / "out")
    (tmp_path / "failing.py").write_text(FAILING, "utf-8")
    return lambda *more: cli("ablate", *finished.shared, "--seeds=1", "--out", tmp_path / "out", *more)


def weights(run):
    return load_file(run / "model.safetensors")


def alike(first, second):
    """The bounds' bias cancels in their softmax. Its gradient is only rounding, which Adam magnifies."""
    names = first.keys() - {"network.bounds_scorer.output.bias"}
    return all(torch.allclose(first[name], second[name], atol=1e-4) for name in names)


def test_the_figures_are_those_of_evaluate(cli, finished, tmp_path):
    arm = finished.summary["arms"][1]
    run = shutil.copytree(finished.folder / arm["runs"][1], tmp_path / "run")
    figures = arm["figures"]
    renamed = cli("evaluate", run, "--no-leakage", "--seeds=1", "--json").json
    assert figures["no_leakage"]["conll_f1"]["by_seed"][1] == pytest.approx(renamed["conll_f1"])
    assert figures["original"]["conll_f1"]["by_seed"][1] == pytest.approx(renamed["original"]["conll_f1"])
    assert renamed["conll_f1"] > 0
    gap = cli("evaluate", run, "--data=starter-gap", "--json").json
    assert figures["gap"]["overall"]["by_seed"][1] == pytest.approx(gap["overall"]["f1"])


def test_arms_are_paired_by_seed(finished):
    none, fgsm, idle = (
        [weights(finished.folder / run) for run in arm["runs"]] for arm in finished.summary["arms"]
    )
    assert alike(none[0], idle[0])
    assert alike(none[1], idle[1])
    assert not alike(none[0], none[1])
    assert not alike(none[0], fgsm[0])
    versus = finished.summary["arms"][2]["figures"]["original"]["conll_f1"]["versus_baseline"]
    assert (versus["difference"], versus["verdict"], versus["covers"]) == (0, "noise", ["seeds", "documents"])


def test_the_files_agree_and_hold_no_local_path(finished):
    with (finished.folder / "tables.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 3 * (2 + 2 * 3)
    mean = finished.summary["arms"][0]["figures"]["original"]["conll_f1"]["mean"]
    assert float(rows[0]["mean"]) == mean
    for name in ("ablation.json", "tables.md", "tables.tex", "tables.csv"):
        text = (finished.folder / name).read_text("utf-8")
        assert finished.folder.parents[1].name not in text
        assert name.endswith(("json", "csv")) or (f"{mean:.2f}" in text and "not GAP" in text)
    with pytest.raises(AdvcorefError):
        latest_run(finished.folder.parent)


def test_a_second_time_nothing_is_trained_or_scored(ablate, finished, monkeypatch, tmp_path):
    (summary := tmp_path / "out" / "ablation.json").unlink()
    for name in ("load_model", "_watch"):
        monkeypatch.delattr(workers, name)
    again = ablate("--adversary", f"{finished.plugin}:Idle", "--seeds=2")
    assert again.status == 0
    assert "0 of 6" in again.stderr
    assert json.loads(summary.read_bytes()) == finished.summary
    idle = finished.summary["arms"][2]["figures"]
    assert {
        figure["versus_baseline"]["difference"] for test in idle.values() for figure in test.values()
    } == {0}
    # So small a model does worse on GAP than answering TRUE, and that gives no verdict.
    assert idle["gap"]["overall"]["versus_baseline"]["cannot_tell"]
    for test in ("original", "no_leakage"):
        assert idle[test]["conll_f1"]["versus_baseline"]["finding"] == "equivalent"
    assert "equivalent" in again.stdout


def test_a_run_is_reused_only_if_everything_matches(ablate, finished, monkeypatch):
    monkeypatch.setattr(ablation, "estimate_time", lambda *_: estimate.Seconds())

    def reused(*more):
        planned = ablate("--adversary", f"{finished.plugin}:Idle", "--dry-run", "--json", *more).json
        return [run["name"] for run in planned["runs"] if run["finished"]]

    assert reused() == ["none", "fgsm-span", "Idle"]
    assert reused("--eps=2") == ["none", "Idle"]
    assert reused("--alpha=0.5") == ["none"]
    assert reused("--max-steps=11") == []

    source, written = finished.plugin.read_bytes(), finished.plugin.stat()
    try:
        finished.plugin.write_bytes(source + b"# edited\n")
        assert reused() == ["none", "fgsm-span"]
        with monkeypatch.context() as patch:
            patch.setattr(folders, "version", lambda _: "99")
            assert reused() == ["none", "fgsm-span"]
    finally:
        finished.plugin.write_bytes(source)
        os.utime(finished.plugin, ns=(written.st_atime_ns, written.st_mtime_ns))
    for release, (owner, name, other) in product(
        [folders.version("advcoref"), "99"],
        [(jobs, "fingerprint", lambda _: "edited"), (FeatureCache, "revision", "other weights")],
    ):
        with monkeypatch.context() as patch:
            patch.setattr(folders, "version", lambda _, release=release: release)
            patch.setattr(owner, name, other)
            assert reused() == []


def test_an_upgrade_trains_nothing_again(ablate, finished, monkeypatch):
    for module in (folders, jobs):
        monkeypatch.setattr(module, "version", lambda _: "99")
    monkeypatch.setattr(AdversarySet, "source_hash", "that of the new release's files")
    monkeypatch.delattr(workers, "_watch")
    summary = ablate("--adversary", f"{finished.plugin}:Idle", "--seeds=2", "--json").json
    assert summary["arms"] == finished.summary["arms"]
    assert "6 of the 6" in summary["caveats"][-1]


def test_a_sweep_is_chosen_on_dev_and_only_the_choice_is_tested(ablate, tmp_path):
    def with_dev_f1(name, value):
        run = Run(next((tmp_path / "out").glob(f"{name}-seed0-*")))
        record = run.read_record()
        record.summary["dev_f1"] = value
        run.write_record(record)
        return run

    with_dev_f1("fgsm-span", 100.0)
    summary = ablate("--eps=1,5", "--json").json
    assert [(tried["name"], tried["chosen"]) for tried in summary["sweep"]] == [
        ("fgsm-span:eps=1", True),
        ("fgsm-span:eps=5", False),
    ]
    assert "starter-gap-test" not in with_dev_f1("fgsm-span-eps-5", 101.0).read_results()
    summary = ablate("--eps=1,5", "--json").json
    assert [arm["name"] for arm in summary["arms"]] == ["none", "fgsm-span:eps=5"]
    assert summary["arms"][1]["figures"]["original"]["conll_f1"]["versus_baseline"]["verdict"] == "undecided"


def test_a_setting_of_the_model_is_swept_in_every_arm_and_earlier_runs_are_reused(ablate, finished, tmp_path):
    outcome = ablate("--only", "--vary=ffnn_size=16,4", "--json")
    summary = outcome.json
    assert "1 of 2" in outcome.stderr
    assert [tried["name"] for tried in summary["sweep"]] == ["none ffnn_size=16", "none ffnn_size=4"]
    assert summary["sweep"][0]["dev_f1"]["mean"] == finished.summary["arms"][0]["dev_f1"]["by_seed"][0]
    best = max(summary["sweep"], key=lambda tried: tried["dev_f1"]["mean"])["name"]
    assert (summary["baseline"], best) == (
        best,
        f"none ffnn_size={summary['settings']['model']['ffnn_size']}",
    )
    (small,) = tmp_path.glob("out/none-ffnn_size-4-seed0-*")
    assert Run(small).read_record().config["model"]["ffnn_size"] == 4


def test_failed_arms_spare_the_others(ablate, tmp_path):
    outcome = ablate(*(f"--adversary={tmp_path}/failing.py:{name}" for name in ("Raises", "Dies")), "--json")
    summary = json.loads(outcome.stdout)
    assert outcome.status == 1
    assert [arm["name"] for arm in summary["arms"]] == ["none", "fgsm-span"]
    assert [run["name"] for run in summary["failed"]] == ["Raises", "Dies"]
    assert "RuntimeError: no luck" in outcome.stderr
    assert "status -9" in outcome.stderr
    assert "Traceback" in next(tmp_path.glob("out/logs/Raises-*")).read_text("utf-8")
    assert "Raises, seed 0; Dies, seed 0" in (tmp_path / "out/tables.md").read_text("utf-8")


def test_it_carries_on_after_an_interruption(ablate, tmp_path, monkeypatch):
    monkeypatch.setenv("STOP_ABLATION", "1")
    stopped = ablate(f"--adversary={tmp_path}/failing.py:Stops")
    assert stopped.status == 143
    (run,) = tmp_path.glob("out/Stops-*")
    assert Run(run).checkpoint.exists()

    monkeypatch.delenv("STOP_ABLATION")
    again = ablate(f"--adversary={tmp_path}/failing.py:Stops")
    assert again.status == 0
    assert "to resume" in again.stderr
    assert alike(weights(run), weights(next(tmp_path.glob("out/none-seed0-*"))))


def test_a_dry_run_writes_nothing_and_names_one_folder(cli, finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (cli("ablate", *finished.shared, "--dry-run", "--json").json for _ in range(2))
    assert first["folder"] == second["folder"]
    assert Path(first["folder"]).parent == Path("runs")
    assert len(first["runs"]) == 6
    assert first["seconds"]["training"] > 0
    assert not list(tmp_path.iterdir())


def test_mistakes_are_refused_before_any_work(ablate, tmp_path):
    for split in ("train", "dev"):
        write_documents(open_corpus("starter").documents(split), tmp_path / "untested" / f"{split}.jsonl")
    mistakes = {
        "'fgsm-char'": ["--adversary=fgsm-chr"],
        "char": ["--adversary=fgsm-char", "--set=model.char_widths=[]"],
        str(tmp_path): ["--out", tmp_path],
        "untested": ["--data", tmp_path / "untested"],
    }
    for message, arguments in mistakes.items():
        outcome = ablate(*arguments)
        assert (outcome.status, message in outcome.stderr) == (2, True), outcome.stderr
    with Run(tmp_path / "out").locked():
        assert ablate().status == 2


def test_a_test_set_that_cannot_be_had_is_left_out(tmp_path, caplog):
    write_documents(tiny.documents(3), tmp_path / "mine.jsonl")
    french = replace(open_corpus(tmp_path / "mine.jsonl", split_seed=0), language="fr")
    prepared = suite.prepare_suite(french, 1)
    assert ([entry.key for entry in prepared.benchmarks], prepared.left_out) == (
        ["original"],
        ["No Leakage", "GAP"],
    )
    assert "GAP" in caplog.text


def test_perturbations_and_challenge_sets_add_columns(ablate, corpora):
    tests = ["--perturbation=upper-case", "--challenge=winogender", "--seeds=1"]
    summary = (outcome := ablate(*tests, "--json")).json
    assert "0 of 2" in outcome.stderr
    assert summary["test_sets"]["perturbation:upper-case"]["changed_words"] > 50
    assert summary["arms"][1]["figures"]["challenge:winogender"]["gotcha"]["versus_baseline"]
    tables = (Path(summary["folder"]) / "tables.md").read_text("utf-8")
    assert all(part in tables for part in ("| Arm | upper-case (", "| Change |", "| Pairs that differ |"))


def test_an_ablation_s_page(cli, finished, tmp_path):
    assert cli("report", finished.folder, "--out", tmp_path / "page.html").status == 0
    page = Page(tmp_path / "page.html")
    assert page.tags.count("svg") == 4 + 2
    assert "Idle" in page.text and "equivalent" in page.text
    assert page.text.count("links in renamed chains") == 3


def test_a_new_benchmark_and_a_perturbation_in_a_file_join_an_ablation(cli, ablate, new_benchmark, tmp_path):
    shout = "from advcoref.perturbations.builtin.upper_case import UpperCase\nclass Shout(UpperCase): pass"
    (tmp_path / "shout.py").write_text(shout, "utf-8")
    outcome, out = ablate(f"--perturbation={tmp_path}/shout.py:Shout"), tmp_path / "out"
    assert outcome.status == 0, outcome.stderr
    arm = json.loads((out / "ablation.json").read_bytes())["arms"][1]
    measured = cli("evaluate", out / arm["runs"][0], "--data=first-links", "--json").json["found"]
    assert arm["figures"]["first-links"]["found"]["mean"] == pytest.approx(measured)
    assert "perturbation:Shout" in arm["figures"]
    assert cli("report", out).status == 0
    for text in (outcome.stdout, *((out / name).read_text("utf-8") for name in ("tables.md", "report.html"))):
        assert "First links (10 documents)" in text and f"{measured:.2f}" in text
