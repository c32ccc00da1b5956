from dataclasses import replace

import pytest
import tiny
import torch

from advcoref import AdvcorefError, CorefModel
from advcoref.core.runs import Run
from advcoref.data.corpora.catalogue import origins
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.hub.card import data_licence


@pytest.fixture
def notes(tmp_path):
    """Six documents, in a folder whose name has plus signs."""
    (tmp_path / "c++").mkdir()
    write_documents(tiny.documents(6), path := tmp_path / "c++" / "notes.jsonl")
    return path


def test_it_trains_on_all_and_tests_on_the_first(notes):
    starter, mixture = open_corpus("starter"), open_corpus(f"starter+{notes}", split_seed=0)
    assert [document.scheme for document in mixture.documents("train")] == [0] * 40 + [1] * 6
    assert len({document.doc_key for document in mixture.documents("train")}) == 46
    for split in ("dev", "test"):
        assert mixture.documents(split) == starter.documents(split)
    assert (mixture.name, mixture.first.name, mixture.credit) == ("starter+notes", "starter", None)
    assert open_corpus(mixture.source).documents("train") == mixture.documents("train")
    assert not open_corpus(str(notes)).members


def test_no_text_that_it_tests_comes_in_through_another_member(tmp_path):
    starter = open_corpus("starter")
    copies = [replace(document, doc_key=f"copy-{n}") for n, document in enumerate(starter.pooled())]
    write_documents(copies, tmp_path / "copies.jsonl")
    for ending in ("", ":fold2of3"):
        mixture = open_corpus(f"starter+{tmp_path}/copies.jsonl{ending}")
        for split in ("train", "dev", "test"):
            assert mixture.documents(split) == open_corpus(f"starter{ending}").documents(split)


@pytest.mark.parametrize(
    "given", ["starter+starter", "starter+starter-gap", "starter+", "+starter", "starter+nothing"]
)
def test_bad_mixtures_are_refused(given):
    with pytest.raises(AdvcorefError):
        open_corpus(given)


def test_each_scheme_is_marked_and_the_first_predicts(cli, notes, tiny_encoder, tmp_path):
    run, data = Run(tmp_path / "run"), f"{notes}+starter"
    trained = cli(
        "train", *tiny.flags(tiny_encoder), "--data", data, "--max-steps=3", "--out", run.path, "--json"
    ).json
    assert trained["corpus"] == "notes"
    assert cli("evaluate", run.path, "--json").json["conll_f1"] == trained["test"]["conll_f1"]
    assert sorted(run.read_results()) == ["notes-dev", "notes-test"]
    assert cli("push-to-hub", run.path, "--dry-run", "--out", tmp_path / "export").status == 0
    assert open_corpus("starter").licence in (tmp_path / "export" / "README.md").read_text("utf-8")
    model, (document,) = CorefModel.from_pretrained(run.path), tiny.documents(1)
    marked = [model.link([replace(document, scheme=scheme)]) for scheme in (0, 1)]
    assert model.link([document]) == marked[0] != marked[1]


def test_a_trained_model_takes_on_a_mixture_unchanged(model, trained_run):
    adapted = CorefModel.from_pretrained(trained_run)
    adapted.network.words.restart_schemes(2)
    batch = tiny.whole(model, [replace(document, scheme=1) for document in tiny.documents()])
    torch.testing.assert_close(
        *(made.network.read_words(made.features(batch), batch) for made in (adapted, model))
    )


def test_ontogum_open_has_the_ten_open_genres(corpora):
    genres = [path.name.split("_")[1] for path in open_corpus("ontogum-open").files("train")]
    assert (len(genres), len(set(genres))) == (128, 10)
    assert {"essay", "fiction", "letter", "podcast", "whow"}.isdisjoint(genres)


@pytest.mark.parametrize(
    ("data", "licence"),
    [
        ("ontogum-open+litbank", "cc-by-sa-4.0"),
        ("litbank:3+ontogum", "cc-by-nc-sa-4.0"),
        ("ontogum-open+ancor", "unknown"),
    ],
)
def test_a_mixtures_licence_is_one_that_all_its_members_allow(data, licence):
    assert data_licence(data) == licence


def test_corpora_that_share_documents_share_an_origin():
    assert origins("litbank:2+ontogum-open") & origins("ontogum:fold1of5")
    assert not origins("litbank+notes") & origins("ontogum")
