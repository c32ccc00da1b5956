"""doccano's and Prodigy's exports, and spaCy's files. test_relations.py covers which of their links count."""

import json
import zlib

import pytest
import spacy
from spacy.tokens import DocBin, Span

from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents

TEXT, CHAIN = "Ann Lee lost her keys. She found them.", ["Ann Lee", "her", "She"]
BOUNDS = [(0, 7), (13, 16), (23, 26)]
DOCCANO = {
    "text": TEXT,
    "entities": [
        {"id": n, "start_offset": start, "end_offset": end} for n, (start, end) in enumerate(BOUNDS)
    ],
    "relations": [{"from_id": n, "to_id": 0, "type": "coreference"} for n in (1, 2)],
    "Comments": [],
}
SPANS = [{"start": start, "end": end, "label": None} for start, end in BOUNDS]
PRODIGY = {
    "text": TEXT,
    "tokens": [{"text": t.text, "start": t.idx, "end": t.idx + len(t)} for t in spacy.blank("en")(TEXT)],
    "spans": [],
    "relations": [{"head_span": SPANS[0], "child_span": span, "label": "COREF"} for span in SPANS[1:]],
    "answer": "accept",
}
BY_TOKEN = {
    **PRODIGY,
    "spans": SPANS[:1],
    "relations": [{"head": 1, "child": n, "label": "COREF"} for n in (3, 6)],
}


@pytest.fixture
def saved(tmp_path):
    def saved(*records, name="export.jsonl"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)), "utf-8")
        return tmp_path / name

    return saved


def chains(path):
    return [
        [list(map(document.text, chain)) for chain in document.clusters] for document in read_documents(path)
    ]


@pytest.mark.parametrize("record", [DOCCANO, PRODIGY, BY_TOKEN], ids=["doccano", "Prodigy", "by token"])
def test_an_export_is_data_and_a_response(cli, saved, tmp_path, record):
    path = saved({**record, "source": "diary", "id": 7.0})
    assert chains(path) == [[CHAIN]]
    assert cli("data", "convert", path, tmp_path / "out.jsonl").status == 0
    assert json.loads((tmp_path / "out.jsonl").read_bytes())["source"] == "diary"
    assert cli("score", tmp_path / "out.jsonl", path, "--json").json["conll_f1"] == 100


def test_a_system_s_field_beside_the_gold_relations_is_not_passed_over(cli, saved):
    key, response = saved({**DOCCANO, "id": 1}), saved({**DOCCANO, "id": 1, "prediction": []}, name="b.jsonl")
    assert cli("score", key, response).status == 2
    assert cli("score", key, response, "--response-field", "prediction", "--json").json["conll_f1"] == 0


@pytest.mark.parametrize(
    "unlabelled",
    [
        {**DOCCANO, "entities": [], "relations": []},
        {**PRODIGY, "relations": [], "answer": "reject"},
        {**PRODIGY, "relations": [], "answer": "ignore"},
        {**PRODIGY, "relations": [], "_input_hash": 5},
    ],
    ids=range(4),
)
def test_what_nobody_accepted_is_left_out_with_a_notice(saved, caplog, unlabelled):
    assert chains(saved(unlabelled, {**PRODIGY, "_input_hash": 5})) == [[CHAIN]]
    assert "export.jsonl:1" in caplog.text


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({**DOCCANO, "relations": [{"from_id": 99, "to_id": 0}]}, "99"),
        ({**PRODIGY, "text": None}, "`text`"),
        ({**DOCCANO, "text": "Ann"}, "no span"),
        ({"text": TEXT, "label": [[0, 7, "M"]], "Comments": []}, "doccano"),
        ({**PRODIGY, "relations": [{"head": 99, "child": 0}]}, "Prodigy"),
        ({**PRODIGY, "answer": "reject"}, "rejected"),
    ],
    ids=range(6),
)
def test_a_faulty_export_is_refused_with_its_cause(saved, record, cause):
    with pytest.raises(DataError, match=cause):
        read_documents(saved(record))


@pytest.mark.parametrize("has_sentences", [False, True])
def test_a_docbin_gives_its_words_names_and_chains(cli, tmp_path, has_sentences):
    doc = spacy.blank("en")("Ann Lee  lost her keys.\n\nShe found them.")
    for token in doc[1:] if has_sentences else ():
        token.is_sent_start = token.text == "found"
    doc.ents = [Span(doc, 0, 2, "PERSON")]
    doc.spans["coref_clusters_1"] = [doc[0:2], doc[4:5], doc[8:9]]
    doc.spans["coref_head_clusters_1"] = [doc[1:2], doc[4:5], doc[8:9]]
    DocBin(docs=[doc, spacy.blank("en")("It rained.")]).to_disk(path := tmp_path / "dev.spacy")
    first, second = read_documents(path)
    assert chains(path) == [[CHAIN], []]
    assert (first.doc_key, second.doc_key, first.entities) == ("dev", "dev-2", ((0, 1, "PERSON"),))
    assert first.sentences[1][0] == ("found" if has_sentences else "She") and first.raw_text.text == doc.text
    assert cli("data", "check", path).status == 0


def test_a_faulty_docbin_is_refused_with_its_cause(tmp_path):
    doc = spacy.blank("en")(TEXT)
    doc.spans["chain-a"] = [doc[0:2], doc[3:4]]
    whole = DocBin(docs=[doc]).to_bytes()
    faulty = {
        whole: "chain-a",
        whole[:-9]: "damaged",
        b"{}": "damaged",
        zlib.compress(bytes(2**24)): "expands",
    }
    for content, cause in faulty.items():
        (tmp_path / "a.spacy").write_bytes(content)
        with pytest.raises(DataError, match=cause):
            read_documents(tmp_path / "a.spacy")
