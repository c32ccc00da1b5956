import shutil
from dataclasses import replace

import pytest
import tiny
from pairs_corpus import save_toy_corpus, toy_document

from advcoref.core.document import sort_clusters
from advcoref.data.formats import read_documents, write_documents
from advcoref.pairs.splits import describe, resolver_detector
from advcoref.text.pipelines import load_pipeline


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return save_toy_corpus(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def pairs(cli, toy):
    return lambda *arguments, data=toy: cli("pairs", "--data", data, *arguments)


@pytest.mark.parametrize("learner", ["bayes", "svm", "tree", "boosting"])
def test_each_learner_solves_the_toy_corpus(pairs, learner):
    report = pairs("--learner", learner, "--no-new", "--json").json
    assert report["conll_f1"] > 80 > report["all_singletons"]["conll_f1"]
    assert len(report["system"]["features"]) == 28
    assert "slides" not in report


def test_score_agrees_on_the_written_predictions(pairs, cli, toy, tmp_path):
    out = tmp_path / "weak.conll"
    report = pairs(
        "--learner", "tree", "--features", "same_gender,word_distance", "--out", out, "--json"
    ).json
    scored = cli("score", toy / "test.jsonl", out, "--json").json
    assert 0 < scored["conll_f1"] < 100
    assert scored == {name: report[name] for name in scored}


def test_gold_test_chains_change_no_choice_and_no_prediction(pairs, toy, tmp_path):
    other = shutil.copytree(toy, tmp_path / "other")
    gold = read_documents(toy / "test.jsonl")
    merged = [replace(document, clusters=sort_clusters([document.mentions]), links=()) for document in gold]
    write_documents(merged, other / "test.jsonl")
    first, second = (
        pairs("--learner", "svm", "--link-types", "--json", "--out", tmp_path / name, data=data).json
        for name, data in (("a.jsonl", toy), ("b.jsonl", other))
    )
    assert first["system"] == second["system"]
    assert first["conll_f1"] != second["conll_f1"]
    assert read_documents(tmp_path / "a.jsonl") == read_documents(tmp_path / "b.jsonl")


def test_the_grid_runs_with_and_without_new_and_picks_on_dev(pairs):
    report = pairs("--grid", "--learner", "tree", "--json").json
    names = ["all", "all without NEW", "relational", "not-oral", "not-oral without NEW"]
    sizes = ["small", "medium", "big", "window"]
    assert [(cell["features"], cell["size"]) for cell in report["grid"]] == [
        (n, s) for n in names for s in sizes
    ]
    best = max(report["grid"], key=lambda cell: cell["dev_conll_f1"])
    assert (report["conll_f1"], report["system"]["size"]) == (best["conll_f1"], best["size"])
    alone = pairs("--learner", "tree", "--size", "big", "--features", "relational", "--json").json
    assert report["grid"][10]["conll_f1"] == alone["conll_f1"]


def test_the_tree_explains_itself(pairs):
    features = "same_text,anaphor_number"
    report = pairs("--explain", "--learner", "bayes", "--features", features, "--json").json
    [tree] = report["trees"]
    assert tree["importances"] == {"same_text": 100, "anaphor_number": 0}
    likeliest = max(tree["rules"], key=lambda rule: rule["coreferent"])
    assert likeliest["if"] == ["same_text is yes"]


def test_forward_selection_takes_useful_features_and_stops(pairs):
    features = "anaphor_number,same_text,anaphor_category,same_speaker"
    report = pairs("--select", 9, "--learner", "tree", "--features", features, "--json").json
    assert list(report["selection"]) == report["system"]["features"] == ["same_text", "anaphor_category"]


def test_cross_validation_predicts_each_document_of_the_sub_corpus_once(pairs, tmp_path):
    out = tmp_path / "folds.jsonl"
    report = pairs("--cross-validate", "UBS", "--folds", 3, "--learner", "svm", "--out", out, "--json").json
    assert sorted(document.doc_key for document in read_documents(out)) == sorted(
        f"toy{n}" for n in range(0, 32, 3)
    )
    assert len(report["folds"]) == 3


@pytest.mark.parametrize("learner", ["bayes", "svm", "tree", "boosting"])
def test_link_types_are_learnt_as_classes(pairs, learner):
    types = pairs("--link-types", "--learner", learner, "--json").json["link_types"]
    assert list(types) == ["ANAPHORE", "DIRECTE"]
    assert all(scores["f1"] > 60 for scores in types.values())


def test_end_to_end_hides_all_gold_from_detector_and_features():
    def resolver(documents):
        assert not any(
            document.clusters or document.links or document.mention_labels for document in documents
        )
        return [(((3, 3), (0, 1)),)]

    [example], _ = describe([toy_document(0)], "xx", resolver_detector(resolver))
    assert example.spans == [(0, 1), (3, 3)]
    assert not example.seen.mention_labels


@pytest.fixture
def prose(tmp_path):
    write_documents(tiny.documents(10, words=60), tmp_path / "prose.jsonl")
    return tmp_path / "prose.jsonl"


def test_end_to_end_on_spacy_s_mentions(pairs, prose):
    if load_pipeline("en") is None:
        pytest.skip("needs en_core_web_sm")
    report = pairs("--mentions", "spacy", "--learner", "svm", "--json", data=prose).json
    assert report["attributes"].startswith("spaCy")
    assert not report["gold_mentions"]
    assert report["conll_f1"] > 10


def test_end_to_end_on_a_span_model_s_mentions(pairs, toy, tmp_path, monkeypatch):
    tiny.model().float().save_pretrained(tmp_path / "model")
    kept = {document.doc_key: document.mentions[1:] for document in read_documents(toy)}
    monkeypatch.setattr(
        "advcoref.model.coref.CorefModel.resolve",
        lambda _, batch: [(kept[document.doc_key],) for document in batch],
    )
    report = pairs("--mentions", tmp_path / "model", "--learner", "svm", "--json").json
    assert report["mentions"]["precision"] == 100 > report["mentions"]["recall"] > 90


@pytest.mark.parametrize(
    ("arguments", "heading"),
    [
        (["--grid", "--size", "small", "--features", "all", "--link-types"], "features: all without NEW"),
        (["--select", 1, "--features", "same_text"], "Forward selection"),
        (["--cross-validate", "all", "--window", 9, "--linking", "closest"], "F1 by fold"),
    ],
)
def test_tables(pairs, arguments, heading):
    outcome = pairs("--learner", "bayes", *arguments)
    assert outcome.status == 0, outcome.stderr
    assert heading in outcome.stdout
    assert "All singletons" in outcome.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--grid", "--select", 2], "--select"),
        (["--folds", 3], "--cross-validate"),
        (["--cross-validate", "OTH"], "OTG"),
        (["--cross-validate", "UBS", "--folds", 20], "20 folds"),
        (["--features", "anaphor_new", "--no-new"], "feature"),
        (["--out", "scores.txt"], "scores.txt"),
    ],
)
def test_a_mistake_is_refused_by_name(pairs, arguments, message):
    outcome = pairs(*arguments)
    assert outcome.status == 2
    assert message in outcome.stderr


def test_an_input_is_never_overwritten(pairs, toy):
    before = (toy / "test.jsonl").read_bytes()
    assert pairs("--out", toy / "test.jsonl", "--overwrite").status == 2
    assert (toy / "test.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("split", "lost", "message"),
    [
        ("train", {"clusters": ()}, "training pairs"),
        ("train", {"links": ()}, "typed links"),
        ("dev", {"clusters": ()}, "dev"),
    ],
)
def test_data_that_cannot_teach_is_named(pairs, toy, tmp_path, split, lost, message):
    path = shutil.copytree(toy, tmp_path / "poor") / f"{split}.jsonl"
    write_documents([replace(document, **lost) for document in read_documents(path)], path)
    outcome = pairs("--link-types", data=path.parent)
    assert outcome.status == 2
    assert message in outcome.stderr
