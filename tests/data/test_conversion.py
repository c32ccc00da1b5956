"""`data convert` keeps what the target can hold, and names the rest."""

import csv
import json
import random
from dataclasses import replace

import pytest

from advcoref.data.conversion import convert
from advcoref.data.corpus import fingerprint, open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.data.formats.gap import COLUMNS, GapExample, read_gap, write_gap, write_gap_answers
from advcoref.data.formats.gap_answers import read_gap_answers
from advcoref.data.offsets import character_chains

RECORD = {"id": "m", "text": " Ann sang.\n\nShe bowed.", "clusters": [[[1, 4], [12, 15]]]}
FIELDS = {"source": "x", "annotator": "z", "votes": [1, {"a": None}]}
PIECES = [
    "Ann",
    "n't",
    "😊",
    ".",
    ". ",
    "|",
    "\\s",
    "=",
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "\xa0",
    "\u200b",
]


@pytest.fixture
def converted(tmp_path):
    def converted(content, *names):
        """The last of `names`, after `content` was saved as the first and converted to each in turn."""
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (path := tmp_path / names[0]).write_text(text, "utf-8")
        for name in names[1:]:
            convert(open_corpus(path, language="en"), None, path := tmp_path / name)
        return path

    return converted


@pytest.mark.parametrize(
    ("name", "kept"),
    [("b.jsonl", FIELDS), ("b.ls.json", FIELDS), ("b.conllu", ["source", "annotator"]), ("b.brat", [])],
)
def test_other_fields_are_kept_or_named(converted, name, kept, caplog):
    record = json.loads(converted([RECORD | FIELDS], "a.jsonl", name, "c.jsonl").read_bytes())
    assert (record["doc_key"], record["text"]) == ("m", RECORD["text"])
    assert [record["word_offsets"][first] for first, _ in record["clusters"][0]] == RECORD["clusters"][0]
    for field, value in FIELDS.items():
        assert record.get(field) == (value if field in kept else None)
        assert (repr(field) in caplog.text) == (field not in kept)


@pytest.mark.parametrize("name", ["b.jsonl", "b.conllu", "b.brat", "b.ls.json", "b.webanno", "b.conll"])
def test_random_texts_keep_their_documents_text_and_offsets(converted, tmp_path, name, caplog):
    draw = random.Random(0)
    texts = ["".join([*draw.choices(PIECES, k=9), " Bo ", *draw.choices(PIECES, k=9)]) for _ in range(30)]
    records = [{"text": text, "clusters": [[[text.index("Bo"), text.index("Bo") + 2]]]} for text in texts]
    records = [{"id": f"d{n:02}", **record} for n, record in enumerate([*records, {"text": ""}])]
    after = read_documents(converted(records, "a.jsonl", name, "c.jsonl"))
    assert [document.doc_key for document in after] == [record["id"] for record in records]
    for record, document in zip(records[:-1], after, strict=False):
        if name != "b.conll":
            assert [list(map(list, chain)) for chain in character_chains(document)] == record["clusters"]
        if name not in ("b.conll", "b.webanno"):
            assert document.raw_text.text == record["text"]
    assert ("the raw text" in caplog.text) == (name == "b.conll")
    assert ("the spacing" in caplog.text) == (name == "b.webanno")


def test_what_is_kept_changes_no_hash(converted, tmp_path):
    (document,) = read_documents(converted([RECORD | FIELDS], "a.jsonl", "b.jsonl"), whole=True)
    bare = replace(document, raw_source=None, other_fields=None)
    assert document.raw_text and document.other_fields == FIELDS
    assert fingerprint([document]) == fingerprint([bare]) == fingerprint(read_documents(tmp_path / "a.jsonl"))


def test_a_changed_document_takes_no_old_text_or_fields_along(converted, tmp_path):
    (document,) = read_documents(converted([RECORD | {"title": "Ann"}], "a.jsonl", "b.jsonl"))
    renamed = replace(document, sentences=(("Bo", "sang", "."), document.sentences[1]))
    write_documents([renamed], tmp_path / "c.jsonl")
    assert "Ann" not in (tmp_path / "c.jsonl").read_text("utf-8")


def test_fields_by_character_are_not_taken_for_fields_by_word(converted):
    others = {"entities": [[1, 4, "PER"]], "predicted_clusters": [[[1, 4]]], "original_entities": 1}
    path = converted([RECORD | others], "a.jsonl", "b.jsonl")
    assert read_documents(path)[0].entities is None
    record = json.loads(path.read_bytes())
    assert "predicted_clusters" not in record
    assert all(value in record.values() for value in others.values())


def test_a_record_of_words_keeps_all_its_fields(converted):
    record = {"doc_key": "a", "id": 7, "sentences": [["Hi"]], "clusters": [], "text": "Hi!", "ner": {"a": 1}}
    stale = record | {"word_offsets": [[1, 3]], "predicted_clusters": [[[0, 0]]]}
    assert json.loads(converted([stale], "a.jsonl", "b.jsonl").read_bytes()) == stale


def test_conllu_s_text_is_rebuilt_and_the_rest_is_named(converted, caplog):
    rows = [("1-2", "Don't", "_"), ("1", "Do", "_"), ("2", "n't", "Gloss=not"), ("3", "go", "SpaceAfter=No")]
    rows += [("4", "!", "_"), None, ("1-2", "del", "SpaceAfter=No"), ("1", "de", "_"), ("2", "el", "_")]
    lines = (
        "\t".join([*row[:2], *"_" * 7, row[2]]) if row else "\n# newpar" for row in [*rows, ("3", ".", "_")]
    )
    path = converted("\n".join(lines), "a.conllu", "b.ann")
    assert path.with_suffix(".txt").read_bytes() == b"Don't go!\n\nde el.\n"
    assert "multiword tokens" in caplog.text and "MISC" in caplog.text


@pytest.mark.parametrize("opening", ["# newdoc id = ", "# newdoc_id = "])
@pytest.mark.parametrize("name", ["b.jsonl", "b.conllu", "b.conll"])
def test_conllu_s_documents_stay_apart(converted, opening, name):
    content = "".join(f"{opening}{key}\n1\tHi" + "\t_" * 8 + "\n\n" for key in "xy")
    assert [document.doc_key for document in read_documents(converted(content, "a.conllu", name))] == [
        "x",
        "y",
    ]


def test_columns_that_are_not_read_are_named(converted, caplog):
    converted("#begin document (a)\na 0 0 Hi UH (TOP*) - - - - * (1)\n#end document", "a.conll", "b.conll")
    assert "parse trees" in caplog.text


def test_a_table_keeps_its_other_columns(converted):
    rows = [
        [*COLUMNS, "Book", "Note", "Note"],
        [*["1", "Al Bo he", "he", "6", "Al", "0", "TRUE", "Bo", "3", "FALSE", "", "Emma", "=a", "b"]],
    ]
    table = "".join("\t".join(row) + "\n" for row in rows)
    assert converted(table, "a.tsv", "b.csv", "c.tsv").read_text("utf-8") == table


@pytest.mark.parametrize(
    "opening", ["=1+1", "+", "-", "@x", "\t", " =", "'=", " '=", "''-", "\uff1d", "'tis"]
)
def test_csv_holds_no_formula_and_reads_back_the_same(tmp_path, opening):
    at, key = len(opening) + 1, f"{opening}1".strip()
    example = GapExample(key, f"{opening} Bo he", "he", at + 3, "Bo", at, True, "Bo", at, False, key)
    if opening.strip() == opening:
        example = replace(example, b=opening, b_offset=0)
    for ending in (".csv", ".tsv"):
        write_gap([example], tmp_path / f"a{ending}")
        write_gap_answers({key: (True, False)}, tmp_path / f"b{ending}")
        assert read_gap(tmp_path / f"a{ending}") == [example]
        assert read_gap_answers(tmp_path / f"b{ending}") == {key: (True, False)}
    for name in ("a.csv", "b.csv"):
        cells = [
            cell for row in csv.reader((tmp_path / name).read_text("utf-8").splitlines()) for cell in row
        ]
        assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for cell in cells)


def test_someone_else_s_csv_keeps_an_apostrophe_that_its_offsets_count(tmp_path):
    (tmp_path / "a.csv").write_text(",".join(COLUMNS) + "\n1,'-Al Bo he,he,8,Al,2,TRUE,Bo,5,FALSE,")
    assert read_gap(tmp_path / "a.csv")[0].text == "'-Al Bo he"


def test_only_its_own_output_is_replaced_unasked(cli, converted, tmp_path):
    out = converted([RECORD], "a.jsonl", "b.brat")
    command = ("data", "convert", tmp_path / "a.jsonl", out, "--language", "en")
    assert cli(*command).status == 0
    (out / "m.ann").write_text("")
    assert cli(*command).status == 2
    assert not (out / "m.ann").read_text()
    assert cli(*command, "--overwrite").status == 0
    assert (out / "m.ann").read_text()
