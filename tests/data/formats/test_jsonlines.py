import json

import pytest

from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents

CLEAN = {"doc_key": "nw/a_0", "sentences": [["Bo", "hurt", "himself"]], "clusters": [[[0, 0], [2, 2]]]}
WORDS, CHAINS = CLEAN["sentences"], CLEAN["clusters"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "a.jsonl").write_text(text, "utf-8")
        return read_documents(tmp_path / "a.jsonl", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        [CLEAN],
        json.dumps([CLEAN], indent=2),
        f"\n{json.dumps(CLEAN, indent=2)}\n\n",
        CLEAN | {"ner": [], "constituents": None, "speakers": []},
        CLEAN | {"clusters": [[[2.0, 2.0], ["0", "0"]]]},
        {"doc_id": "nw/a_0", "tokens": WORDS, "clusters": CHAINS},
        {"id": "nw/a_0", "tokens": WORDS[0], "predicted_clusters": CHAINS},
    ],
    ids=range(7),
)
def test_forms_that_other_tools_write(read, content):
    (document,) = read(content)
    assert (document.doc_key, document.genre) == ("nw/a_0", "nw")
    assert (document.words, document.clusters) == (("Bo", "hurt", "himself"), (((0, 0), (2, 2)),))


def test_gold_and_predicted_clusters_in_one_record(read, caplog):
    record = CLEAN | {"predicted_clusters": [[[0, 0], [1, 1]]]}
    assert read(record, predicted=True)[0].clusters == (((0, 0), (1, 1)),)
    assert not caplog.text
    assert read(record)[0].clusters == (((0, 0), (2, 2)),)
    assert "ignored `predicted_clusters`" in caplog.text


def test_speakers_nested_or_flat(read):
    for speakers in ([["A", "-", 2]], ["A", None, "2"]):
        assert read(CLEAN | {"speakers": speakers})[0].speakers == ("A", None, "2")


def test_empty_sentences_and_chains_go_and_empty_documents_stay(read, caplog):
    first, second = read([CLEAN | {"sentences": [[], *WORDS, []], "clusters": [[]]}, {"sentences": []}])
    assert (len(first.sentences), first.clusters) == (1, ())
    assert (second.doc_key, second.words) == ("a-2", ())
    assert "no words. (2 times" in caplog.text
    assert "no mentions" in caplog.text


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"clusters": [[[0, 3]]]}, r"mention \[0, 3\].* 3 words"),
        ({"clusters": [[[2, 1]]]}, "no span"),
        ({"clusters": [[[-1, 0]]]}, "no span"),
        ({"clusters": [[[0, 0, 1]]]}, "2 values"),
        ({"clusters": [[[0, True]]]}, "a whole number"),
        ({"entities": [[0, 9, "GPE"]]}, "entity"),
        ({"speakers": [["A"]]}, "3 words but 1 speakers"),
        ({"sentences": ["Bo hurt himself"]}, "lists of words"),
        ({"sentences": [["\ud800"]]}, "surrogate"),
        ({"subtoken_map": [0, 0, 1]}, "subwords"),
        ({"doc_key": "nw/a_0"}, "is already at"),
        ({"format_version": 2}, "format version 2"),
        ('{"sentences": [], "span_clusters": []}', "'span_clusters' but no `clusters`"),
        ('{"text": "Bo"}', "no `sentences`"),
        ('{"sentences": [["a"],]}', "JSON.*column"),
        ('{"sentences": [["a"]', "never closed"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=range(17),
)
def test_faults_name_their_line(read, second, message):
    line = second if isinstance(second, str) else json.dumps(CLEAN | {"doc_key": "b"} | second)
    with pytest.raises(DataError, match=rf"a\.jsonl:2: .*{message}"):
        read(f"{json.dumps(CLEAN)}\n{line}\n")


def test_an_array_cut_between_documents(read):
    with pytest.raises(DataError, match="never closed"):
        read(f"[{json.dumps(CLEAN)},")
