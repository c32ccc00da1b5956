"""`advcoref.train` and `advcoref.evaluate`, with objects where the commands take names."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pytest
import tiny

import advcoref
from advcoref import AdvcorefError
from advcoref.data.corpus import open_corpus
from advcoref.network.catalogue import find_network
from advcoref.training.observer import Observer

TEST = open_corpus("starter").documents("test")
PLUGIN = """
from dataclasses import dataclass
from advcoref import ResolverPlugin

@dataclass(frozen=True)
class Mine(ResolverPlugin):
    table: str = ""

    def load(self):
        return lambda documents: [()] * len(documents)
"""
NETWORK = """
from advcoref.network.catalogue import find_network

class InFile(find_network("span")):
    pass
"""


class Impatient(Observer):
    def stepped(self, report):
        raise KeyboardInterrupt


@pytest.fixture
def train(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = {f"model.{name}": value for name, value in tiny.SIZES.items()}

    def run(data, set=(), **options):
        return advcoref.train(data, encoder=tiny_encoder, max_steps=2, set=sizes | dict(set), **options)

    return run


def test_a_run_gives_its_model_its_scores_and_a_table_and_prints_nothing(train, capsys):
    run = train("starter", preset="small", adversary="fgsm-span", eps=1, out="run")
    evaluation = advcoref.evaluate(run.model, data="starter")
    assert capsys.readouterr().out == ""
    assert evaluation.scores["conll_f1"] == pytest.approx(run.scores["test"]["conll_f1"])
    assert (run.path, evaluation.stored_as, run.history[-1]["step"]) == (Path("run"), None, 2)
    frame = pd.concat([run.to_pandas(), evaluation.to_pandas()])
    assert list(frame["split"]) == ["dev", "test", "test"]
    assert frame["muc_recall"].iloc[2] == evaluation.scores["muc"]["recall"]
    for outcome, score in ((run, run.scores["dev"]), (evaluation, evaluation.scores)):
        assert all(f"{score['conll_f1']:.2f}" in shown for shown in (repr(outcome), outcome._repr_html_()))


@pytest.mark.parametrize("is_split", [False, True])
def test_documents_in_memory_are_kept_with_the_run(cli, train, is_split):
    documents = tiny.documents(10)
    by_split = {"train": documents[2:], "validation": documents[:1], "test": documents[1:2]}
    run = train(by_split if is_split else documents, out="run")
    assert [split["documents"] for split in run.record.data["splits"].values()] == [8, 1, 1]
    assert cli("train", "--resume", "--out=run", "--json").json == run.to_json()
    score = run.scores["test"]["conll_f1"]
    shutil.move("run", "moved")
    assert advcoref.evaluate("moved").scores["conll_f1"] == score
    assert cli("push-to-hub", "moved", "--dry-run", "--out=export").status == 0
    assert not list(Path("export").rglob("*.jsonl"))


def test_one_process_trains_in_one_precision_after_another(train):
    for precision in ("float32", "bf16", "float32"):
        assert train(tiny.documents(3), set={"schedule.precision": precision}).record.finished


def test_an_interrupt_says_how_to_go_on(train):
    with pytest.raises(KeyboardInterrupt, match="--resume --out run"):
        train(tiny.documents(3), out="run", observer=Impatient())
    assert train(tiny.documents(3), out="run", resume=True).record.summary["steps"] == 2


@pytest.mark.parametrize(
    ("data", "options", "named"),
    [
        ("starter", {"epoch": 3}, "'epochs'"),
        (["Ann lost her keys."], {}, "Ann lost"),
        ([], {}, "no documents"),
        ({"tran": TEST}, {}, "'train'"),
        ([TEST[0]] * 3, {}, "doc_key"),
        ([replace(TEST[0], clusters=((advcoref.Span(0, 9999),),))], {}, "9999"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(train, data, options, named):
    with pytest.raises(AdvcorefError, match=named):
        train(data, **options)
    assert not Path("runs").exists()


def test_a_function_is_scored_on_documents_or_on_a_dataset(tmp_path):
    def oracle(documents):
        gold = {document.words: document.clusters for document in TEST}
        return [gold[document.words] for document in documents]

    for data in (TEST, advcoref.load_corpus("starter")["test"], advcoref.load_corpus("starter")):
        evaluation = advcoref.evaluate(oracle, data, out=tmp_path / "answers.jsonl")
        assert (evaluation.scores["conll_f1"], evaluation.scores["documents"]) == (100, 10)
    assert open_corpus(tmp_path / "answers.jsonl").documents("test")[0].words == TEST[0].words


def test_a_failed_document_raises_with_the_scores_at_hand():
    def fragile(documents):
        return [() if document.words != TEST[0].words else 1 / 0 for document in documents]

    with pytest.raises(AdvcorefError, match="1 document") as failed:
        advcoref.evaluate(fragile, TEST)
    assert failed.value.evaluation.scores["documents"] == 10


def test_calibration_leaves_the_callers_model_as_it_was(model):
    threshold = model.config.link_threshold
    evaluation = advcoref.evaluate(model, TEST[:2], calibration=True, threshold=threshold - 1)
    assert model.config.link_threshold == threshold and len(evaluation.to_pandas()) == 1


def test_the_resolvers_own_files_are_never_overwritten(tmp_path):
    (answers := tmp_path / "answers.jsonl").write_text("mine")
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    with pytest.raises(AdvcorefError, match="never overwritten"):
        advcoref.evaluate(f"{plugin}:Mine:{answers}", TEST, out=answers, overwrite=True)
    assert answers.read_text() == "mine"


def test_an_adversary_and_a_network_may_be_objects(train):
    steps = []

    @dataclass(frozen=True)
    class Uphill(advcoref.BoundedAdversary):
        site = "spans"

        def perturb(self, probe):
            steps.append(self.eps)
            return self.eps * probe.gradient().sign()

    class Subclassed(find_network("span")):
        pass

    run = train(tiny.documents(3), adversary=Uphill(eps=0.25), network=Subclassed)
    assert steps == [0.25, 0.25] and isinstance(run.model.network, Subclassed)


def test_a_network_from_a_file_is_part_of_the_run_and_its_folder_is_not_published(cli, train):
    (file := Path("SECRET/mine.py")).parent.mkdir()
    file.write_text(NETWORK)

    with pytest.raises(KeyboardInterrupt):
        train(tiny.documents(3), network=f"{file.absolute()}:InFile", out="run", observer=Impatient())
    file.write_text(NETWORK + "# edited")
    refused = cli("train", "--resume", "--out=run")
    assert refused.status == 2 and "network" in refused.stderr
    file.write_text(NETWORK)
    assert cli("train", "--resume", "--out=run").status == 0
    assert cli("push-to-hub", "run", "--dry-run", "--out=export").status == 0
    assert not [path for path in Path("export").rglob("*.*") if b"SECRET" in path.read_bytes()]
    card = Path("export/README.md").read_text("utf-8")
    assert "--network mine.py:InFile" in card and "ADVCOREF_NETWORKS" in card


@pytest.mark.parametrize("options", [{"no_leakage": True, "seeds": 0}, {"timeout": -1}, {"match": "heads"}])
def test_a_value_that_the_flag_cannot_take_is_refused(options):
    with pytest.raises(advcoref.AdvcorefError, match=list(options)[-1]):
        advcoref.evaluate("rules", "starter", **options)


def test_a_tilde_in_a_path_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    advcoref.evaluate("rules", "starter", out="~/answers.jsonl")
    assert (tmp_path / "answers.jsonl").is_file() and not (tmp_path / "~").exists()
