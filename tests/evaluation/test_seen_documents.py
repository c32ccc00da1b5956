"""No command reports a score on documents that the model has trained on."""

from dataclasses import replace
from pathlib import Path

import pytest

from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.evaluation.seen_documents import count_seen

STARTER, FOLD = open_corpus("starter"), "starter:fold1of2"
NO_RUN = Run(Path("no-run"))


@pytest.fixture(autouse=True)
def run(copied_run):
    return copied_run


def trained_on(run, source, split_seed=None, parent=None):
    record = run.read_record()
    data = record.data | {"source": source, "split_seed": split_seed}
    run.write_record(replace(record, data=data, config=record.config | {"init_from": parent}))


def keys(source, split):
    return {document.doc_key for document in open_corpus(source).documents(split)}


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate"],
        ["evaluate", "--no-leakage"],
        ["evaluate", "--calibration"],
        ["stress", "--no-challenges"],
        ["attack"],
        ["attack", "--perturbation=typos"],
    ],
    ids=" ".join,
)
def test_another_fold_is_refused_and_nothing_is_stored(cli, run, command):
    outcome = cli(*command, "run", "--data", FOLD)
    seen = len(keys(FOLD, "test") & keys("starter", "train"))
    assert outcome.status == 2 and f"{seen} of these 30" in outcome.stderr
    assert not run.read_results()


def test_the_training_file_is_scored_whole_only_on_request(cli, run):
    trained_on(run, open_corpus("own.jsonl").source, split_seed=0)
    refused = cli("evaluate", "run", "--data", "own.jsonl")
    assert refused.status == 2 and "8 of these 10" in refused.stderr
    assert cli("evaluate", "run", "--json").json["documents"] == 1
    assert cli("evaluate", "run", "--data", "own.jsonl", "--split=train", "--json").json["documents"] == 10


@pytest.mark.parametrize("source", ["starter", FOLD, "starter:fold2of2", "starter:fold1of2:seed1"])
@pytest.mark.parametrize("tested", ["starter", FOLD])
def test_the_count_is_the_overlap_of_the_two_splits(run, source, tested):
    trained_on(run, source)
    overlap = len(keys(source, "train") & keys(tested, "test"))
    assert count_seen(run, None, open_corpus(tested), "test") == overlap
    assert count_seen(NO_RUN, source, open_corpus(tested), "test") == overlap  # as for a model from the Hub


def test_a_later_member_of_a_mixture_counts_whole(run):
    own = open_corpus("own.jsonl")
    trained_on(run, f"ontogum+{own.source}:fold1of5", split_seed=0)
    assert count_seen(run, None, own, "test") == 10


def test_litbanks_own_folds_count(corpora):
    tested = (open_corpus(name) for name in ("litbank:3", "litbank:0"))
    assert [count_seen(NO_RUN, "litbank", corpus, "test") for corpus in tested] == [10, 0]


def test_a_run_that_names_itself_as_its_parent_is_read_once(run):
    trained_on(run, "starter", parent="run")
    assert count_seen(run, None, STARTER, "test") == 0


def test_an_adapted_model_has_no_score_on_what_its_parent_trained_on(cli, run):
    trained_on(run, FOLD)
    options = ("--init-from=run", "--data=starter", "--max-steps=1")
    assert cli("train", *options, "--out=child").status == 0
    record = Run(Path("child")).read_record()
    assert "dev_f1" in record.summary and "test_f1" not in record.summary
    assert any("no test score" in caveat for caveat in record.caveats)
    for outcome in (cli("evaluate", "child"), cli("ablate", *options, "--dry-run")):
        assert outcome.status == 2 and "has trained on" in outcome.stderr
    assert cli("evaluate", "child", "--data=own.jsonl").status == 0
    assert cli("report", "child").status == 0
    assert "What became of each anaphor" not in Path("child/report.html").read_text("utf-8")
    assert cli("push-to-hub", "child", "--dry-run").status == 0
