"""No command reports a score on documents that the model has learnt from, however they reach it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny

import advcoref
from advcoref import AdvcorefError, CorefModel, Document
from advcoref.core.edits import excerpt
from advcoref.core.runs import Run, ready_names
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation.fingerprints import Fingerprint, TextIndex
from advcoref.evaluation.seen_documents import count_seen, refuse_seen, seen_items
from advcoref.evaluation.suite import prepare_suite
from advcoref.evaluation.training_data import TrainingText, training_corpus

STARTER, FOLD = open_corpus("starter"), "starter:fold1of2"
TRAIN, DEV, TEST = map(STARTER.documents, ("train", "dev", "test"))
NO_RUN = Run(Path("no-run"))
UNCHECKED = "could not be made"


def keys(documents):
    return [document.doc_key for document in documents]


def plain(text, key="text"):
    return Document(key, (tuple(text.split()),))


@pytest.fixture(scope="module")
def wards_folder(tmp_path_factory, tiny_encoder):
    """`run`, trained on the user's own `data/wards.jsonl`, and a copy of that file as it was."""
    from advcoref_cli.main import app

    folder = tmp_path_factory.mktemp("wards")
    write_documents(TRAIN[:10], folder / "data" / "wards.jsonl")
    options = ["--data", str(folder / "data" / "wards.jsonl"), "--max-steps=1", "--out", str(folder / "run")]
    app(["train", *tiny.flags(tiny_encoder), *options], standalone_mode=False)
    return folder


@pytest.fixture
def wards(wards_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(wards_folder, tmp_path / "wards"))
    run, source = Run(Path("run")), str(Path("data/wards.jsonl").absolute())
    record = run.read_record()
    run.write_record(replace(record, data=record.data | {"source": source}))
    return run


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.upper(),
        lambda text: text.replace(" .", ".").replace(" ,", ",").replace(" '", "'"),
        lambda text: text.replace("the ", "-LRB- th é -RRB- "),
        lambda text: " ".join(text.split()[40:180]),
        lambda text: text.replace(" and ", " or ", 2),
        lambda text: " ".join([*TEST[0].words, *TEST[1].words, text, *TEST[2].words]),
    ],
    ids=["case", "tokens", "brackets and accents", "excerpt", "edit", "joined"],
)
def test_a_text_is_known_in_any_form(change):
    known = TextIndex(map(Fingerprint.of, TRAIN))
    copies = [plain(change(" ".join(document.words))) for document in TRAIN[:5]]
    others = [plain(change(" ".join(document.words))) for document in DEV]
    assert (seen_items(known, copies), seen_items(known, others)) == (copies, [])


def test_boilerplate_and_empty_texts_repeat_nothing():
    form = " ".join(TEST[0].words)
    notes = [plain(f"{form} {' '.join(document.words[:60])}") for document in TRAIN[:8]]
    known = TextIndex(map(Fingerprint.of, [*notes[:7], plain("...")]))
    assert seen_items(known, [*notes[6:], plain(""), plain("?")]) == [notes[6]]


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
def test_a_copy_under_other_keys_is_refused_and_nothing_is_stored(cli, copied_run, command):
    copies = [replace(document, doc_key=f"new-{n}") for n, document in enumerate([*TEST[:4], *TRAIN[:3]])]
    write_documents(copies, "copy.conll")
    outcome = cli(*command, "run", "--data", "copy.conll")
    assert outcome.status == 2 and "3 of these 7" in outcome.stderr and "new-4" in outcome.stderr
    assert not copied_run.read_results()


@pytest.mark.parametrize("data", ["data/wards.jsonl", "data"])
def test_the_training_file_is_scored_whole_only_on_request_and_as_training_data(cli, wards, data):
    refused = cli("evaluate", "run", "--data", data)
    assert refused.status == 2 and "9 of these 10" in refused.stderr
    scores = cli("evaluate", "run", "--data", data, "--split=train", "--json").json
    assert (scores["documents"], scores["split"]) == (10, "train")


def test_dev_documents_are_no_test(cli, copied_run):
    write_documents(DEV, "chosen.jsonl")
    assert cli("evaluate", "run", "--data=chosen.jsonl").status == 2
    assert cli("evaluate", "run", "--data=chosen.jsonl", "--split=dev", "--json").json["split"] == "dev"


def test_the_splits_stay_what_they_were_when_the_file_changes(cli, wards):
    def splits():
        corpus = training_corpus(wards, None, flag="--data")
        return {name: sorted(keys(corpus.documents(name))) for name in corpus.splits}

    before, score = splits(), wards.read_results()["wards-test"]
    write_documents(TRAIN[:30][::-1], "data/wards.jsonl")
    assert splits() == before
    assert cli("evaluate", "run").status == 0
    assert wards.read_results()["wards-test"] == score and len(wards.read_results()) == 2

    shortened = [excerpt(document, 0, len(document.words) - 3) for document in TRAIN[:30]]
    write_documents(shortened, "data/wards.jsonl")
    assert splits() == before

    write_documents([d for d in TRAIN[:30] if d.doc_key not in before["test"]], "data/wards.jsonl")
    lost = cli("evaluate", "run")
    assert lost.status == 2 and "--data" in lost.stderr


def test_a_model_in_memory_is_checked_as_its_run_is(wards):
    model = CorefModel.from_pretrained("run")
    for resolver in (model, model.resolve):
        with pytest.raises(AdvcorefError, match="9 of these 10"):
            advcoref.evaluate(resolver, TRAIN[:10])
    assert advcoref.evaluate(model).scores["documents"] == 1


def test_an_earlier_run_is_checked_against_its_data_while_that_is_intact(cli, wards):
    wards.fingerprints.unlink()
    shutil.copy("data/wards.jsonl", "copy.jsonl")
    assert "9 of these 10" in cli("evaluate", "run", "--data=copy.jsonl").stderr
    assert UNCHECKED not in cli("evaluate", "run").stderr

    write_documents(TRAIN[:30], "data/wards.jsonl")
    unchecked = cli("evaluate", "run", "--data=starter")
    assert unchecked.status == 0 and UNCHECKED in unchecked.stderr
    for data in ([], ["--data=data/wards.jsonl"], ["--data=data"]):
        assert cli("evaluate", "run", *data).status == 2


def test_a_score_from_a_file_that_was_split_anew_reaches_no_table(cli, wards):
    wards.fingerprints.unlink()
    stored = wards.read_results()["wards-test"]
    flattering = stored | {"data_hash": "0" * 64, "scores": stored["scores"] | {"conll_f1": 67.41}}
    wards.write_result("wards-test-00000000", flattering)
    compared = cli("compare", "run", "run", "--json")
    assert sorted(compared.json["results"]) == ["wards-dev", "wards-test"]
    assert cli("push-to-hub", "run", "--dry-run", "--out=export").status == 0
    assert cli("report", "run", "--passages=0").status == 0
    assert not any(
        "67.4" in Path(page).read_text("utf-8") for page in ("export/README.md", "run/report.html")
    )
    assert "wards-test-00000000" in wards.read_results()


def test_a_child_knows_its_parents_text_when_the_parent_and_its_data_have_gone(cli, wards):
    write_documents(TEST, "other.jsonl")
    assert cli("train", "--init-from=run", "--data=other.jsonl", "--max-steps=1", "--out=child").status == 0
    shutil.move("data/wards.jsonl", "moved.jsonl")
    shutil.rmtree("run")
    assert "9 of these 10" in cli("evaluate", "child", "--data=moved.jsonl").stderr
    assert cli("evaluate", "child").status == 0


def test_an_adapted_model_has_no_score_on_what_its_parent_trained_on(cli, copied_run):
    write_documents(TRAIN[:10], "copy.jsonl")
    options = ("--init-from=run", "--data=copy.jsonl", "--max-steps=1")
    assert cli("train", *options, "--out=child").status == 0
    record = Run(Path("child")).read_record()
    assert "dev_f1" in record.summary and "test_f1" not in record.summary
    assert any("no test score" in caveat for caveat in record.caveats)
    for outcome in (cli("evaluate", "child"), cli("ablate", *options, "--dry-run")):
        assert outcome.status == 2 and "has trained on" in outcome.stderr
    assert cli("evaluate", "child", "--data=starter").status == 0
    assert cli("report", "child").status == 0
    assert "What became of each anaphor" not in Path("child/report.html").read_text("utf-8")
    assert cli("push-to-hub", "child", "--dry-run").status == 0


def test_a_run_does_not_train_on_copies_of_its_own_held_out_documents(cli, tiny_encoder, tmp_path):
    again = [replace(document, doc_key="again-" + document.doc_key) for document in (DEV[0], TEST[0])]
    for name, documents in {"train": [*TRAIN[:2], *again], "dev": DEV[:1], "test": TEST[:1]}.items():
        write_documents(documents, tmp_path / "data" / f"{name}.jsonl")
    options = ("--data", tmp_path / "data", "--epochs=1", "--out", tmp_path / "run", "--json")
    trained = cli("train", *tiny.flags(tiny_encoder), *options).json
    learnt = TrainingText.read(Run(tmp_path / "run")).private["train"]
    assert learnt == list(map(Fingerprint.of, TRAIN[:2]))
    assert cli("evaluate", tmp_path / "run", "--json").json["conll_f1"] == trained["test"]["conll_f1"]


def test_an_ablation_refuses_a_test_set_that_its_runs_or_their_parent_learn_from(wards):
    write_documents([plain(" ".join(TRAIN[20].words).upper()), TEST[0]], "loud.jsonl")
    with pytest.raises(AdvcorefError, match="loud"):
        prepare_suite(STARTER, 1, other_corpora=["loud.jsonl"], only=True)
    write_documents(TEST, "other.jsonl")
    arguments = (open_corpus("other.jsonl", split_seed=0), 1, (), (), ["data"], True)
    prepare_suite(*arguments)
    with pytest.raises(AdvcorefError, match="data is no test set"):
        prepare_suite(*arguments, parent=TrainingText.read(wards))


def test_only_fingerprints_of_public_text_are_published(cli, wards, tiny_encoder):
    options = ("--data=data/wards.jsonl+starter", "--max-steps=1", "--out=mixed")
    assert cli("train", *tiny.flags(tiny_encoder), *options).status == 0
    assert cli("push-to-hub", "mixed", "--dry-run", "--out=export").status == 0
    published = b"".join(path.read_bytes() for path in Path("export").rglob("*") if path.is_file())
    is_there = [Fingerprint.of(document).encode()[:10].encode() in published for document in TRAIN]
    assert is_there == [False] * 10 + [True] * 30
    write_documents(TRAIN[10:12], "copy.jsonl")
    assert "2 of these 2" in cli("evaluate", "export", "--data=copy.jsonl").stderr
    assert UNCHECKED in cli("evaluate", "export", "--data=starter").stderr


@pytest.mark.parametrize("source", ["starter", FOLD, "starter:fold2of2", "starter:fold1of2:seed1"])
@pytest.mark.parametrize("tested", ["starter", FOLD])
def test_a_model_with_no_run_is_checked_against_the_corpus_that_it_names(source, tested):
    learnt = {key for split in ("train", "dev") for key in keys(open_corpus(source).documents(split))}
    overlap = learnt & set(keys(open_corpus(tested).documents("test")))
    assert count_seen(NO_RUN, source, open_corpus(tested), "test") == len(overlap)


def test_a_run_that_names_itself_as_its_parent_is_read_once(wards):
    wards.fingerprints.unlink()
    record = wards.read_record()
    wards.write_record(replace(record, config=record.config | {"init_from": "run"}))
    assert count_seen(wards, None, open_corpus("data"), "test") == 9


def test_damaged_fingerprints_are_named(cli, wards):
    wards.fingerprints.write_text(json.dumps({"format_version": 1, "public": {"train": ["?"]}}))
    outcome = cli("evaluate", "run")
    assert outcome.status == 2 and "fingerprints.json" in outcome.stderr


@pytest.mark.parametrize("name", ready_names())
def test_a_ready_model_knows_its_training_text(corpora, name):
    corpus = open_corpus("ontogum-open")
    assert count_seen(Run(Path(name)), None, corpus, "test") == 0
    with pytest.raises(AdvcorefError, match="trained on"):
        refuse_seen(
            name, Run(Path(name)), None, replace(corpus, parts={"all": corpus.files("train")}), "test"
        )
    refuse_seen(name, Run(Path(name)), None, open_corpus("counter-gap"), "test")
