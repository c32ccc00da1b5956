from collections import Counter

import pytest

from advcoref import AdvcorefError
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents


def keys(corpus, split):
    return [document.doc_key for document in corpus.documents(split)]


@pytest.mark.parametrize("folds", [2, 5, 7, 30])
def test_every_document_is_tested_once_and_never_by_a_model_that_saw_it(folds):
    everything, tested = sorted(document.doc_key for document in open_corpus("starter").pooled()), Counter()
    for number in range(1, folds + 1):
        fold = open_corpus(f"starter:fold{number}of{folds}:seed3")
        assert sorted(key for split in fold.splits for key in keys(fold, split)) == everything
        assert len(keys(fold, "dev")) == 6
        assert len(keys(fold, "test")) in (60 // folds, 60 // folds + 1)
        tested.update(keys(fold, "test"))
    assert tested == Counter(everything)


def test_the_deal_depends_on_the_seed_and_not_on_the_files(tmp_path):
    write_documents(open_corpus("starter").pooled()[::-1], tmp_path / "all.jsonl")
    fold = open_corpus(f"{tmp_path}/all.jsonl:es:fold2of5", split_seed=7)
    assert (fold.name, fold.language, fold.is_used_whole) == ("all:fold2of5", "es", False)
    assert keys(open_corpus(fold.source), "test") == keys(fold, "test")
    assert set(keys(fold, "test")) == set(keys(open_corpus("starter:fold2of5"), "test"))
    assert set(keys(fold, "test")) != set(keys(open_corpus("starter:fold2of5:seed1"), "test"))


def test_commands_write_the_fold_and_not_the_files_that_it_came_from(cli, tmp_path):
    write_documents(open_corpus("starter").pooled(), tmp_path / "all.conll")
    fold = f"{tmp_path}/all.conll:fold1of5"
    assert "Give --split" in cli("data", "convert", fold, tmp_path / "any.jsonl").stderr
    assert cli("data", "convert", fold, tmp_path / "test.jsonl", "--split=test").status == 0
    assert cli("no-leakage", "--data", fold, "--out", tmp_path / "renamed.conll").status == 0
    for name in ("test.jsonl", "renamed.conll"):
        assert [document.doc_key for document in read_documents(tmp_path / name)] == keys(
            open_corpus(fold), "test"
        )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("starter:fold0of5", "counted from 1"),
        ("starter:fold1of1", "two or more"),
        ("starter:fold1of31", "at least 62 documents, not 60"),
        ("starter-gap:fold1of2", "folds"),
        ("starter:fold1of2:fold1of2", "folds"),
    ],
)
def test_mistakes(source, message):
    with pytest.raises(AdvcorefError, match=message):
        open_corpus(source).documents("test")
