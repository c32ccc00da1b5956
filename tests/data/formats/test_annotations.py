"""Character offsets: JSON Lines of raw text, brat, WebAnno TSV and Label Studio."""

import json
import random

import pytest

from advcoref.core.errors import DataError
from advcoref.data import limits
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.data.offsets import character_chains

TEXT = "😊 Ann's ex-wife left.\r\nShe took the\r\ndog. It bit her."
CHAINS = [["Ann's ex-wife", "She", "her"], ["the\r\ndog", "It"]]
TOOLS = ["a.brat", "a.webanno", "a.ls.json"]
PIECES = ["Ann", "n't", "😊", "Zoë", "e\u0301", "漢", ".", ",", " ", " ", " ", "\n", "\r\n", "\n\n", "\t"]
PIECES += ["_", "*", "|", "[1]", "->", "\\", "\\n", ";", "#Text=", "<b>", '"']
CHAIN_LAYER = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Other|value
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType


#Sentence.id=s1
#Text=😊 Her dog
#Text=loves\\_it herself
1-1\t0-2\t😊\t*\t_\t_\t
1-2\t3-6\tHer\t_\tcoref->1-1|*->2-1\tpr[1]|*[2]\t
1-3\t7-10\tdog\t_\t*->2-1\t*[2]\t
1-4\t11-19\tloves\\_it\t_\t_\t_\t
1-4.1\t17-19\tit\t_\t*->2-2\t*[2]\t
1-5\t20-27\therself\t_\t*->1-2\tpr[1]\t
"""
RELATION_LAYER = """#FORMAT=WebAnno TSV 3.2
#T_SP=webanno.custom.Referent|entity|infstat
#T_RL=webanno.custom.Coref|type|BT_webanno.custom.Referent

#Text=The car lost its wheel
1-1\t0-3\tThe\tobject[1]\tnew[1]\tana|bridge\t1-4[2_1]|1-4[3_1]\t
1-2\t4-7\tcar\tobject[1]\tnew[1]\t_\t_\t
1-3\t8-12\tlost\t_\t_\t_\t_\t
1-4\t13-16\tits\tobject[2]|object[3]\tgiv[2]|new[3]\tana\t2-1[0_2]\t
1-5\t17-22\twheel\tobject[3]\tnew[3]\t_\t_\t

#Text=It stopped
2-1\t23-25\tIt\tobject\tgiv\t_\t_\t
2-2\t26-33\tstopped\t_\t_\t_\t_\t
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, text=None):
        if text is not None:
            (tmp_path / name).with_suffix(".txt").write_bytes(text.encode())
        (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return read_documents(tmp_path / name)

    return read


def strings(document):
    return [
        [document.raw_text.text[start:end] for start, end in chain] for chain in character_chains(document)
    ]


def offsets(mention, count=len):
    before = TEXT[: TEXT.index(mention)]
    return count(before), count(before + mention)


def brat_file(count=len):
    mentions = [mention for chain in CHAINS for mention in chain]
    lines = [
        f"T{n}\tPerson {' '.join(map(str, offsets(mention, count)))}\t{' '.join(mention.split())}"
        for n, mention in enumerate(mentions)
    ]
    return "\n".join(
        [
            *lines,
            "*\tAlias T0 T1",
            "R1\tCoreference Arg1:T2 Arg2:T1\t",
            "R2\tCoref Anaphor:T4 Ante:T3",
            "#1\tAnnotatorNotes T0\tsure?",
        ]
    )


def task(count=len, **more):
    spans = [
        dict(zip(("start", "end"), offsets(mention, count), strict=True), text=mention)
        for chain in CHAINS
        for mention in chain
    ]
    result = [
        {"id": f"m{n}", "to_name": "doc", "type": "labels", "value": span} for n, span in enumerate(spans)
    ]
    result += [
        {"type": "relation", "from_id": f"m{a}", "to_id": f"m{b}"} for a, b in ((1, 0), (1, 2), (4, 3))
    ]
    cancelled = {"result": [], "was_cancelled": True}
    return {
        "id": 7,
        "data": {"body": TEXT},
        "annotations": [{"result": result}, cancelled],
        "predictions": [3],
        **more,
    }


WAYS = {
    "code points": len,
    "UTF-16 units": lambda text: len(text.encode("utf-16-le")) // 2,
    "CRLF as one character": lambda text: len(text.replace("\r\n", "\n")),
}


@pytest.mark.parametrize("way", WAYS)
def test_however_a_tool_counted_the_mentions_are_the_same(read, way, caplog):
    (first,), (second,) = read("a.ann", brat_file(WAYS[way]), TEXT), read("b.json", [task(WAYS[way])])
    assert strings(first) == strings(second) == CHAINS
    assert (first.doc_key, second.doc_key) == ("a", "7")
    assert caplog.text.count(f"the offsets count {way}") == 2 * (way != "code points")


def test_webanno_s_chains_with_stacks_escapes_and_parts_of_words(read, caplog):
    (document,) = read("a.tsv", CHAIN_LAYER)
    assert strings(document) == [["Her", "herself"], ["Her dog", "it"]]
    assert document.raw_text.text == "😊 Her dog\nloves_it herself"
    assert "a.tsv:13: split a word" in caplog.text


def test_webanno_s_relations_less_bridging(read):
    assert strings(read("a.tsv", RELATION_LAYER)[0]) == [["The car", "its", "It"], ["its wheel"]]


def test_an_inception_project_is_named_by_its_documents(tmp_path):
    for name in ("one", "two"):
        (folder := tmp_path / "annotation" / f"{name}.txt").mkdir(parents=True)
        (folder / "ann.tsv").write_text(CHAIN_LAYER, "utf-8")
    assert [document.doc_key for document in open_corpus(tmp_path).documents("test")] == ["one", "two"]


def test_no_mention_moves_in_silence_and_no_sentence_ends_inside_one(read, caplog):
    text = "Wow! Corp. grew. Its unkindness hurt  it "
    (document,) = read(
        "a.jsonl", {"id": 3, "text": text, "clusters": [[[0, 10], [17, 20], [37, 41]], [[23, 31]]]}
    )
    assert strings(document) == [["Wow! Corp.", "Its", "it"], ["kindness"]]
    assert document.sentences[0][:3] == ("Wow", "!", "Corp.")
    assert all(part in caplog.text for part in ("' it '", "'kindness', in 'unkindness'"))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", TOOLS)
def test_random_texts_come_back_with_every_mention(tmp_path, read, seed, name):
    draw, records = random.Random(seed), []
    for number in range(20):
        text = "A " + "".join(draw.choices(PIECES, k=draw.randint(0, 30)))
        places = [at for at, character in enumerate(text) if not character.isspace()]
        spans = sorted({(min(pair), max(pair) + 1) for pair in (draw.choices(places, k=2) for _ in range(6))})
        # Mentions are objects here, so that those which end inside words are not taken for a miscount.
        chains = [[{"start": a, "end": b, "text": text[a:b]} for a, b in spans[n::3]] for n in range(3)]
        records.append(
            {"id": draw.choice(["nw/x{}", ".{}%41", "é {}"]).format(number), "text": text, "clusters": chains}
        )
    documents = read("a.json", records)
    write_documents(documents, tmp_path / name)
    again = {document.doc_key: document for document in read_documents(tmp_path / name)}
    for record, document in zip(records, documents, strict=True):
        expected = sorted(
            [(mention["start"], mention["end"]) for mention in chain] for chain in record["clusters"] if chain
        )
        assert list(character_chains(again[record["id"]])) == expected
        assert again[record["id"]].words == document.words


@pytest.mark.parametrize("name", TOOLS)
def test_predict_correct_and_train(cli, trained_run, tiny_encoder, tmp_path, name):
    for number, document in enumerate(open_corpus("starter").documents("dev")):
        (tmp_path / f"story {number}.txt").write_bytes(
            "\r\n".join(map(" ".join, document.sentences)).encode()
        )
    texts, out = sorted(tmp_path.glob("*.txt")), tmp_path / name
    printed = cli("predict", trained_run, *texts, "--out", out, "--json").stdout
    (tmp_path / "printed.jsonl").write_text(printed, "utf-8")
    assert cli("score", out, tmp_path / "printed.jsonl", "--json").json["conll_f1"] == pytest.approx(100)
    assert (
        cli(
            "train", "--init-from", trained_run, "--data", out, "--max-steps=1", "--out", tmp_path / "run"
        ).status
        == 0
    )
    corrected = next(out.glob("story*")) if out.is_dir() else out
    corrected.write_bytes(work := corrected.read_bytes() + b"\n")
    assert "--overwrite" in cli("predict", trained_run, *texts, "--out", out).stderr
    assert corrected.read_bytes() == work


def test_a_key_and_a_response_that_cut_words_differently_are_compared_by_character(cli, tmp_path):
    for name, first in (("key", [2, 6]), ("response", [0, 6])):
        (tmp_path / f"{name}.jsonl").write_text(
            json.dumps({"text": "unkind it is it", "clusters": [[first, [7, 9], [13, 15]]]})
        )
    scores = cli("score", tmp_path / "key.jsonl", tmp_path / "response.jsonl", "--json").json
    assert (scores["muc"]["f1"], scores["mentions"]["f1"]) == pytest.approx((50, 200 / 3))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ann", brat_file().replace("\tShe", "\tHe"), r"a.ann:2: .*'He'.*'She'"),
        ("a.ann", brat_file().replace("T0 T1", "T0 T9"), r"a.ann:6: .*T9"),
        ("a.ann", brat_file() + "\nT7 oops", r"a.ann:10: expected a line"),
        ("a.tsv", CHAIN_LAYER.replace("0-2\t", "0-1\t"), r"a.tsv:9: .*0-1"),
        ("a.tsv", CHAIN_LAYER.replace("*->2-2", "*"), r"a.tsv:13: expected a link"),
        ("a.tsv", CHAIN_LAYER.replace("dog\t_\t*->2-1\t*[2]\t", "dog"), r"a.tsv:11: expected 6 columns"),
        ("a.tsv", CHAIN_LAYER.replace("20-27", "900000000-900000007"), r"a.tsv:14: the offsets"),
        ("a.tsv", CHAIN_LAYER.replace("#T_CH", "#T_SP"), "has no chain layer"),
        (
            "a.tsv",
            RELATION_LAYER.replace("[2_1]", "[8_1]"),
            r"a.tsv:6: .*'1-4.8_1.'",
        ),
        ("a.json", [task(data={"a": "x", "b": "y"})], "which of .* is the text"),
        ("a.json", [{"text": "x", "label": [], "annotation_id": 1}], "JSON-MIN"),
        (
            "a.jsonl",
            {"text": "Anna said that she", "clusters": [[[0, 3], [15, 17]]]},
            "probably include their ends",
        ),
        (
            "a.jsonl",
            {"text": "Annabel said that she left", "clusters": [[[0, 1], [3, 4]]]},
            "2 of 2",
        ),
        ("a.jsonl", {"text": "Ann", "clusters": [[[0, 9]]]}, r"a.jsonl:1: \[0, 9\]"),
        ("a.jsonl", {"text": "a  b", "clusters": [[[1, 3]]]}, "holds no word"),
        ("a.jsonl", {"text": "Ann", "coref_chains": [[[0, 3]]]}, "has 'coref_chains' but no `clusters`"),
    ],
    ids=range(16),
)
def test_faults_name_their_line_and_cause(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content, TEXT)


def test_a_text_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_WORDS", 5)
    with pytest.raises(DataError, match=r"a\.ann: .*5 words"):
        read("a.ann", "", TEXT)


@pytest.mark.parametrize("written", [float, str])
def test_offsets_as_other_programs_write_numbers(read, written):
    chains = [[list(map(written, offsets(mention))) for mention in chain] for chain in CHAINS]
    (first,), (second,) = (
        read("a.jsonl", {"text": TEXT, "clusters": chains}),
        read("b.json", [task(lambda before: written(len(before)))]),
    )
    assert strings(first) == strings(second) == CHAINS
