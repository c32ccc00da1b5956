import json

import pytest

from advcoref import to_documents
from advcoref.core.errors import AdvcorefError
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents

WORDS = [["Ada", "Lee", "saw", "Paris", "/."], ["She", "left"]]
ROW = {
    "document_id": "nw/a/1",
    "sentences": [
        {
            "part_id": 0,
            "words": WORDS[0],
            "speaker": "Bo",
            "named_entities": [1, 2, 0, 9, 0],
            "coref_spans": [[4, 0, 1]],
        },
        {
            "part_id": 0,
            "words": WORDS[1],
            "speaker": None,
            "named_entities": [0, 0],
            "coref_spans": [[4, 0, 0]],
        },
        {
            "part_id": 1,
            "words": WORDS[1],
            "speaker": None,
            "named_entities": [0, 0],
            "coref_spans": [[4, 0, 0]],
        },
    ],
}
E2E = {"doc_key": "nw/a/1_0", "sentences": WORDS, "clusters": [[[0, 1], [5, 5]]]}
NAMES = [[0, 1, "PERSON"], [3, 3, "GPE"]]


def test_the_hub_s_rows_become_a_document_for_each_part(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(json.dumps(ROW), "utf-8")
    first, second = read_documents(path)
    assert [first, second] == to_documents([ROW])
    assert (first.doc_key, first.genre, second.doc_key) == ("nw/a/1_0", "nw", "nw/a/1_1")
    assert (first.clusters, second.clusters) == ((((0, 1), (5, 5)),), (((0, 0),),))
    assert list(map(list, first.entities)) == NAMES
    assert (first.words[4], first.speakers[4:6]) == (".", ("Bo", None))
    path.write_text("\n" + json.dumps(ROW).replace("[4, 0, 1]", "[4, 0, 5]"), "utf-8")
    with pytest.raises(AdvcorefError, match=r"rows.jsonl:2: .*span"):
        read_documents(path)


@pytest.mark.parametrize("names", [NAMES, [NAMES, []]])
def test_no_leakage_finds_e2e_coref_s_names(cli, tmp_path, names):
    (path := tmp_path / "a.jsonlines").write_text(json.dumps({**E2E, "ner": names}), "utf-8")
    assert list(map(list, read_documents(path)[0].entities)) == NAMES
    assert (
        cli("no-leakage", "--data", path, "--train-data=starter", "--out", tmp_path / "b.jsonl").status == 0
    )
    assert read_documents(tmp_path / "b.jsonl")[0].words[1] != "Lee"


def test_e2e_coref_s_folder_gives_one_language_in_whole_words(tmp_path):
    for split in ("train", "dev", "test"):
        for rest in (
            "english.jsonlines",
            "english.128.jsonlines",
            "chinese.jsonlines",
        ):
            (tmp_path / f"{split}.{rest}").touch()
    for name, language, ending in ((tmp_path, "en", "english"), (f"{tmp_path}:chinese", "zh", "chinese")):
        corpus = open_corpus(name)
        assert corpus.language == language
        assert [file.name for split in corpus.splits for file in corpus.files(split)] == [
            f"{split}.{ending}.jsonlines" for split in ("train", "dev", "test")
        ]
