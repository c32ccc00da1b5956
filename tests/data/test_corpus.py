import shutil

import pytest

from advcoref.core.document import Document, sort_clusters
from advcoref.core.errors import AdvcorefError
from advcoref.data.corpora import catalogue
from advcoref.data.corpora.download import is_intact
from advcoref.data.corpora.entry import SHIPPED
from advcoref.data.corpora.word_lists import WORD_LISTS
from advcoref.data.corpus import fingerprint, open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.loader import load_corpus, to_documents


def document(key, *chains):
    return Document(key, (("a", "b", "c"),), sort_clusters(chains))


def keys(corpus, split):
    return [document.doc_key for document in corpus.documents(split)]


@pytest.fixture
def tree(tmp_path):
    for release, split, language, kind in [
        ("v4", "train", "english", "gold"),
        ("v4", "train", "english", "auto"),
        ("v4", "train", "chinese", "gold"),
        ("v4", "development", "english", "gold"),
        ("v4", "test", "english", "gold"),
        ("v12", "test", "english", "gold"),
    ]:
        folder = tmp_path / "conll-2012" / release / "data" / split / "data" / language / "annotations/nw/00"
        write_documents(
            [document(f"nw/{release}-{split}-{language}-{kind}_0")], folder / f"x.{release}_{kind}_conll"
        )
    return tmp_path


@pytest.mark.parametrize("ancestor", ["", "conll-2012", "conll-2012/v4/data"])
def test_a_conll_2012_tree_gives_one_language_and_one_version(tree, ancestor):
    corpus = open_corpus(tree / ancestor)
    assert [keys(corpus, split) for split in corpus.splits] == [
        [f"nw/v4-{split}-english-gold_0"] for split in ("train", "development", "test")
    ]


def test_another_language_of_the_tree(tree):
    corpus = open_corpus(open_corpus(f"{tree}:chinese").source)
    assert (corpus.language, keys(corpus, "train")) == ("zh", ["nw/v4-train-chinese-gold_0"])
    with pytest.raises(AdvcorefError, match="Choose from: train"):
        corpus.documents("dev")


@pytest.mark.parametrize(
    ("name", "message"), [("x.v4_gold_skel", "is a CoNLL-2012 skeleton"), ("x.onf", "raw OntoNotes")]
)
def test_the_missing_step_is_named(tmp_path, name, message):
    (tmp_path / name).touch()
    with pytest.raises(AdvcorefError, match=f"{message}.*skeleton2conll"):
        open_corpus(tmp_path)


def test_a_folder_of_splits(tmp_path, caplog):
    folder = tmp_path / "mes données"
    for name in (
        "train/1.conll",
        "train/2.conllu",
        "my-valid.jsonl.gz",
        "Test.english.jsonlines",
        "old.jsonl",
    ):
        write_documents([document(name, [(0, 0)])], folder / name)
    (folder / "._train.jsonl").write_bytes(b"\0")
    corpus = open_corpus(folder)
    assert [len(keys(corpus, split)) for split in ("train", "dev", "test")] == [2, 1, 1]
    assert (corpus.name, corpus.singletons, corpus.credit) == ("mes données", True, None)
    assert "old.jsonl" in caplog.text


def test_one_file_is_whole_unless_a_seed_splits_it(tmp_path):
    documents = [document(f"d{number}", [(0, 0), (1, 1)]) for number in range(20)]
    write_documents(documents, path := tmp_path / "mine.jsonl")
    assert open_corpus(path).documents("test") == documents
    assert not open_corpus(path).singletons
    first, again, other = (
        [keys(open_corpus(path, split_seed=seed), split) for split in ("train", "dev", "test")]
        for seed in (0, 0, 1)
    )
    assert [len(split) for split in first] == [16, 2, 2]
    assert len({key for split in first for key in split}) == 20
    assert first == again != other
    write_documents(documents[:2], path)
    with pytest.raises(AdvcorefError, match="too few"):
        open_corpus(path, split_seed=0).documents("train")


def test_gap_files_are_recognised(tmp_path):
    for split in ("development", "validation"):
        shutil.copy(SHIPPED / "gap.tsv", tmp_path / f"gap-{split}.tsv")
    corpus = open_corpus(tmp_path)
    assert (corpus.kind, corpus.splits) == ("gap", ("development", "validation"))
    assert corpus.files("dev") == [tmp_path / "gap-development.tsv"]
    assert open_corpus(corpus.files("dev")[0]).gap_examples("test") == open_corpus(
        "starter-gap"
    ).gap_examples("test")
    with pytest.raises(AdvcorefError, match="no chains"):
        corpus.documents("dev")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ontogun", "Did you mean 'ontogum'"),
        ("litbank:10", "litbank:9"),
        ("no/such.jsonl", "no file or folder"),
    ],
)
def test_unknown_data(name, message):
    with pytest.raises(AdvcorefError, match=message):
        open_corpus(name)


def test_a_fingerprint_follows_the_content():
    assert (
        fingerprint([document("d")]) == fingerprint([document("d")]) != fingerprint([document("d", [(0, 1)])])
    )


def test_the_loader_follows_a_changed_file(tmp_path):
    for key in ("before", "after"):
        write_documents([document(key, [(0, 0), (1, 2)])], tmp_path / "a.jsonl")
        (row,) = load_corpus(tmp_path / "a.jsonl")["train"]
        assert (row["doc_key"], row["clusters"]) == (key, [[[0, 0], [1, 2]]])


def test_the_loader_renames_all_but_the_training_split():
    plain, renamed = load_corpus("starter"), load_corpus("starter", "no-leakage", seed=1)
    assert to_documents(renamed["train"]) == to_documents(plain["train"])
    known = {word.lower() for document in to_documents(plain["train"]) for word in document.words}
    for split in ("dev", "test"):
        pairs = list(zip(to_documents(plain[split]), to_documents(renamed[split]), strict=True))
        new = {b.lower() for old, new in pairs for a, b in zip(old.words, new.words, strict=True) if a != b}
        assert new
        assert new.isdisjoint(known)
        assert all(old.clusters == new.clusters for old, new in pairs)
    with pytest.raises(AdvcorefError, match="Did you mean 'no-leakage'"):
        load_corpus("starter", "noleakage")


def test_the_loader_renames_gap():
    plain = load_corpus("starter-gap")["test"]
    renamed = load_corpus("starter-gap", "no-leakage", train_data="starter")["test"]
    assert renamed.features == plain.features
    assert list(renamed["a"]) != list(plain["a"])
    assert all(row["text"].startswith(row["a"], row["a_offset"]) for row in renamed)


def test_the_pinned_checksums_are_those_of_the_real_files(corpora):
    for name, entry in catalogue.CORPORA.items():
        assert is_intact(entry.sources, corpora / entry.folder), name
    for folder, source in WORD_LISTS.items():
        assert is_intact([source], corpora / folder), folder


@pytest.mark.parametrize(
    ("name", "split", "size", "words"),
    [("ontogum", "dev", 30, 28_119), ("litbank", "test", 10, 20_638), ("winobias", "test", 1584, 22_647)],
)
def test_real_corpora(corpora, tmp_path, name, split, size, words):
    documents = open_corpus(name).documents(split)
    assert (len(documents), sum(len(document.words) for document in documents)) == (size, words)
    write_documents(documents, tmp_path / "a.jsonl")
    assert read_documents(tmp_path / "a.jsonl") == documents
    if name == "winobias":
        assert {document.genre for document in documents} == {
            "type1_pro",
            "type1_anti",
            "type2_pro",
            "type2_anti",
        }
    else:
        assert {"PERSON", "GPE"} < {name.type for document in documents for name in document.entities}


def test_ontogums_two_formats_agree(corpora):
    for document in open_corpus("ontogum").documents("test"):
        (columns,) = read_documents(corpora / f"ontogum/coref/ontogum/conll/{document.doc_key}.conll")
        assert (columns.doc_key, columns.words, columns.clusters) == (
            document.doc_key,
            document.words,
            document.clusters,
        )


def test_litbanks_folds_and_gaps_splits(corpora):
    assert len({file for fold in range(10) for file in open_corpus(f"litbank:{fold}").files("test")}) == 100
    gap = open_corpus("gap")
    assert [len(gap.gap_examples(split)) for split in ("dev", "validation", "test")] == [2000, 454, 2000]
