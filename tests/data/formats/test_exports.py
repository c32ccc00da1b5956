"""What the tools and other corpora really export, and what the tools can open."""

import json
import re

import pytest

from advcoref.core.document import Document
from advcoref.core.errors import DataError
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents

PLAIN = "#FORMAT=WebAnno TSV 3.3\n\n\n#Text=Ann she\n1-1\t0-3\tAnn\t\n1-2\t4-7\tshe\t\n"
LAYER = (
    "3.3\n#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType"
)
LINKED = (
    PLAIN.replace("3.3", LAYER)
    .replace("Ann\t", "Ann\t*->1-1\t*[1]\t")
    .replace("she\t", "she\t*->1-2\t*[1]\t")
)
APART = LINKED.replace("*->1-2\t*[1]", "*->2-1\t*[2]")
TAGGED = PLAIN.replace("3.3", "3.3\n#T_SP=x.POS|value").replace("\t\n", "\tN\t\n")
ONE_CHAIN, TWO_CHAINS = (((0, 0), (1, 1)),), (((0, 0),), ((1, 1),))
SPANS = [{"id": "a", "value": {"start": 0, "end": 3}}]


@pytest.fixture
def saved(tmp_path):
    def saved(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(
                content if isinstance(content, str) else json.dumps(content), "utf-8"
            )
        return tmp_path

    return saved


def clusters(path):
    return [(document.doc_key, document.clusters) for document in open_corpus(f"{path}:en").documents("test")]


def test_an_inception_project_gives_each_document_once(saved, caplog):
    project = {
        "exportedproject.json": {"name": "mine"},
        "source/a.tsv": PLAIN,
        "source/e.conll": "Ann\t(1)",
        **{f"annotation/{name}/INITIAL_CAS.tsv": PLAIN for name in ("a.tsv", "b.txt", "e.conll")},
        "annotation/a.tsv/alice.tsv": LINKED,
        "curation/a.tsv/CURATION_USER.tsv": APART,
        "annotation/b.txt/admin.tsv": PLAIN,
        "annotation/b.txt/alice.tsv": LINKED,
        "annotation/c.txt/alice.tsv": PLAIN,
        "annotation/d.txt/alice.tsv": TAGGED,
    }
    assert clusters(saved(project)) == [("a", TWO_CHAINS), ("b", ONE_CHAIN), ("c", ()), ("d", ())]
    assert "e.conll" in caplog.text and "b.txt/alice.tsv" in caplog.text


def test_a_folder_that_is_merely_called_annotation_loses_no_file(saved):
    folder = saved({"annotation/mine/a.tsv": LINKED, "annotation/mine/b.tsv": APART})
    assert clusters(folder) == [("a", ONE_CHAIN), ("b", TWO_CHAINS)]


def test_a_project_that_was_exported_without_tsv(saved):
    with pytest.raises(DataError, match="secondary format"):
        clusters(saved({"exportedproject12.json": {}, "annotation_ser/a.txt/alice.ser": ""}))


def test_inception_rebuilds_our_text_at_our_offsets(saved, tmp_path):
    text = "😊 a; b_c [1] * | -> d\\;e\\n\tf\fg\nh. Next; one."
    write_documents(read_documents(saved({"a.jsonl": {"text": text}})), tmp_path / "a.tsv")
    controls = {"\\": "\\", "t": "\t", "n": "\n", "f": "\f", "r": "\r", "b": "\b"}  # all that it undoes there
    words = []
    for block in (tmp_path / "a.tsv").read_text("utf-8").split("\n\n")[1:]:
        lines = "\n".join(re.findall("^#Text=(.*)", block, re.MULTILINE))
        units = re.sub(r"\\([\\tnfrb])", lambda found: controls[found[1]], lines).encode("utf-16-le")
        bounds = [tuple(map(int, pair)) for pair in re.findall(r"^\S+\t(\d+)-(\d+)", block, re.MULTILINE)]
        words += [
            units[2 * (a - bounds[0][0]) : 2 * (b - bounds[0][0])].decode("utf-16-le") for a, b in bounds
        ]
    assert tuple(words) == read_documents(tmp_path / "a.jsonl")[0].words
    assert "\t\\;\t" in (tmp_path / "a.tsv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cell", "word"),
    [("a\\\\_ x", "a\\_", "a\\_"), ("a\\;b x", "a\\;b", "a;b")],
    ids=["inception", "0.1"],
)
def test_words_are_read_whether_or_not_they_were_escaped(saved, text, cell, word):
    folder = saved({"a.tsv": f"#FORMAT=WebAnno TSV 3.3\n\n#Text={text}\n1-1\t0-3\t{cell}\n1-2\t4-5\tx"})
    assert read_documents(folder)[0].raw_text.text == f"{word} x"


@pytest.mark.parametrize("name", ["a.brat", "a.webanno"])
def test_the_tools_can_open_our_file_names(tmp_path, name):
    keys = ["nw/wsj/a_0", "100%2F", "a~2F~b", "#1?", "-it's"]
    write_documents([Document(key, (("a",),)) for key in keys], tmp_path / name)
    assert all(re.fullmatch(r"[\w~][\w~.]*", file.name) for file in (tmp_path / name).iterdir())
    assert {document.doc_key for document in read_documents(tmp_path / name)} == set(keys)


def test_the_file_names_of_release_0_1_keep_their_keys(saved):
    assert clusters(saved({"nw%2Fa.tsv": LINKED})) == [("nw/a", ONE_CHAIN)]


def test_tasks_that_nobody_labelled_are_left_out(saved, caplog):
    states = {
        "done": {"annotations": [{"result": SPANS}]},
        "found-nothing": {"annotations": [{"result": []}]},
        "skipped": {
            "annotations": [{"result": [], "was_cancelled": True}],
            "predictions": [{"result": SPANS}],
        },
        "waiting": {"annotations": [], "predictions": [17]},
        "only-predicted": {"annotations": [], "predictions": [{"result": SPANS}]},
    }
    tasks = [{"id": key, "data": {"text": "Ann"}, **state} for key, state in states.items()]
    assert clusters(saved({"a.json": tasks})) == [("done", (((0, 0),),)), ("found-nothing", ())]
    assert "3 times" in caplog.text
    with pytest.raises(DataError, match="skipped"):
        clusters(saved({"a.json": tasks[2:3]}))


@pytest.mark.parametrize(
    "path",
    [
        "/data/upload/3/5be-a.txt",
        "/data/local-files/?d=my texts/a",
        "s3://b/a b.txt",
        "https://example.org/1",
    ],
)
def test_a_path_is_not_read_as_the_text(saved, path):
    with pytest.raises(DataError, match="holds the path"):
        clusters(saved({"a.json": [{"data": {"text": path}, "annotations": [{"result": SPANS}]}]}))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "Ann", "ner": [{"start": 0, "end": 3, "labels": ["M"]}]}, "JSON-MIN"),
        ({"body": "Ann", "annotator": 1, "annotation_id": 2}, "JSON-MIN"),
        ({"text": "Ann she", "relations": [{"from_id": 1, "to_id": 2}]}, "'relations' but no `clusters`"),
        ({"sentences": [["a"], ["b"]], "mention_clusters": [[[0, 0, 2]]]}, "0, 0, 2"),
        ({"sentences": [["a"]], "mention_clusters": [[[0, 0]]]}, "PreCo"),
        ({"tokens": [{"text": "Ann", "start": 0, "end": 3}], "spans": []}, "no `text`"),
    ],
    ids=range(6),
)
def test_labels_in_another_form_are_never_lost_in_silence(saved, record, message):
    with pytest.raises(DataError, match=message):
        clusters(saved({"a.json": [record]}))


def test_preco(saved, tmp_path, caplog):
    sentences = [["Old", "Ann", "sang"], [" "], ["Then", "she", "left"]]
    record = {"id": "dev_1", "sentences": sentences, "mention_clusters": [[[0, 0, 2], [2, 1, 2]]]}
    for predicted in (False, True):
        (document,) = read_documents(saved({"a.jsonl": record}), predicted=predicted)
        assert (document.clusters, caplog.text) == ((((0, 1), (5, 5)),), "")
    write_documents([document], tmp_path / "a.conll")
    (document,) = read_documents(tmp_path / "a.conll")
    assert list(map(document.text, document.clusters[0])) == ["Old Ann", "she"]


@pytest.mark.parametrize("name", ["a.CONLLUA", "a.conllu"])
@pytest.mark.parametrize("header", ["", "# global.columns = ID FORM MISC IDENTITY BRIDGING\n"])
def test_universal_anaphora_is_named(saved, name, header):
    folder = saved({name: f"{header}# newdoc id = a\n1  Ann  _  (EntityID=1|MarkableID=markable_1)  _\n"})
    for path in (folder, folder / name):
        with pytest.raises(DataError, match="Universal Anaphora"):
            read_documents(path)
