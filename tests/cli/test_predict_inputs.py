import json
import pickle
import re
from html.parser import HTMLParser

import pytest
import spacy
import tiny

from advcoref import AdvcorefError, CorefModel
from advcoref.data.formats import read_documents
from advcoref.integrations.spacy_component import resolved

STORY = "Dr Lee met Ann Lee's dog. <script> She </script> fed it, and Ann & the dog ran."


def lines(outcome):
    assert outcome.status == 0, outcome.stderr
    return list(map(json.loads, outcome.stdout.splitlines()))


def linked(model, *mentions):
    """A prediction for STORY whose mentions are all one chain."""
    spans = [(at := STORY.rindex(mention), at + len(mention)) for mention in mentions]
    return model.predict(STORY, mentions=spans, threshold=-1e6)


def test_turns_are_sentences_with_speakers(model):
    prediction = model.predict(turns=[{"speaker": "Ann", "text": "I left"}, ("Bo", " "), ("Bo", "I stayed")])
    assert prediction.text == "I left\n\n \n\nI stayed"
    assert prediction.document.sentences == (("I", "left"), ("I", "stayed"))
    assert prediction.document.speakers == ("Ann", "Ann", "Bo", "Bo")
    for turns in (["I left"], [{"role": "user", "text": "Hi"}], "I left"):
        with pytest.raises(AdvcorefError, match="turn"):
            model.predict(turns=turns)


def test_a_record_s_other_fields_come_back(cli, trained_run, tmp_path):
    turns = [{"speaker": "Ann", "text": "I left."}]
    records = [
        {"id": 4, "turns": turns, "tags": ["a"], "score": float("nan")},
        {"text": "Hi.", "predicted_clusters": 1, "file": "mine.pdf"},
    ]
    (path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    first, second = lines(cli("predict", trained_run, path, "--json", "--out", tmp_path / "out.jsonl"))
    assert [first[name] for name in ("id", "turns", "tags", "score", "text")] == [
        4,
        turns,
        ["a"],
        None,
        "I left.",
    ]
    assert "predicted_clusters" not in second and second["file"] == "mine.pdf"
    assert json.loads((tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0])["tags"] == ["a"]
    assert read_documents(tmp_path / "out.jsonl")[0].speakers == ("Ann",) * 3


def test_skip_errors_names_each_bad_record_and_carries_on(cli, trained_run, tmp_path):
    bad = ['{"text": ', '{"text": 3}', '{"text": "Hi", "mentions": [[0, 9]]}', *["7"] * 300]
    (path := tmp_path / "in.jsonl").write_text("\n".join(['{"text": "A."}', *bad, '{"text": "B."}']), "utf-8")
    strict = cli("predict", trained_run, path, "--out", tmp_path / "out.jsonl.gz")
    assert strict.status == 2
    assert [document.words[0] for document in read_documents(tmp_path / "out.jsonl.gz")] == ["A.", "B."]
    outcome = cli("predict", trained_run, path, "--skip-errors", "--json")
    assert [record["text"] for record in lines(outcome)] == ["A.", "B."]
    assert sorted(map(int, re.findall(r"skipped \S+in.jsonl:(\d+):", outcome.stderr))) == list(range(2, 305))


def test_a_folder_of_texts(cli, trained_run, tmp_path):
    for name, content in {
        "a.txt": b"One.",
        "old/a.txt": b"Two.",
        "b.txt": b"\0\1\2" * 9,
        "a.md": b"*Three.*",
        "notes.py": b"No.",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    records = lines(cli("predict", trained_run, tmp_path, "--json", "--skip-errors"))
    assert [(record["doc_key"], record["text"]) for record in records] == [
        ("a.md", "*Three.*"),
        ("a", "One."),
        ("old/a", "Two."),
    ]


def test_a_model_remembers_its_language_and_predict_can_choose_another(cli, tiny_encoder, tmp_path):
    record = {"text": "L'amie dit qu'elle dort.", "clusters": [[[0, 6], [14, 18]]]}
    (path := tmp_path / "fr.jsonl").write_text(
        "\n".join(json.dumps({**record, "id": n}) for n in range(3)), "utf-8"
    )
    arguments = [
        *tiny.flags(tiny_encoder),
        "--data",
        path,
        "--language=fr",
        "--max-steps=1",
        "--out",
        tmp_path / "run",
    ]
    assert "split a word" not in (outcome := cli("train", *arguments)).stderr
    assert outcome.status == 0
    assert CorefModel.from_pretrained(tmp_path / "run").predict("L'amie").document.words == ("L'", "amie")
    assert "split a word" not in cli("evaluate", tmp_path / "run", "--data", path).stderr
    assert cli("predict", tmp_path / "run", path, "--language=en", "--out", tmp_path / "en.jsonl").status == 0
    assert read_documents(tmp_path / "en.jsonl")[0].words[0] == "L'amie"
    assert "ISO code" in cli("predict", tmp_path / "run", path, "--language=French").stderr


def test_an_entity_is_named_by_its_fullest_name(model, cli, trained_run, tmp_path):
    assert linked(model, "Ann Lee's", "She", "Ann", "the dog").entities() == [("Ann Lee", 4, 2, 1, 1)]
    assert linked(model, "She", "the dog").entities()[0].name == "the dog"
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"text": STORY, "mentions": [[0, 6]]}), "utf-8")
    assert re.search(r"Dr Lee +1 +1 +0 +0", cli("predict", trained_run, path, "--entities").stdout)


class Page(HTMLParser):
    """The article's text without its numbers, and the tags that are open at its end."""

    def __init__(self, html):
        super().__init__()
        self.open, self.text = [], ""
        self.feed(html[html.index("<article") : html.index("</article>")])

    def handle_starttag(self, tag, _):
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data * (self.open[-1] != "sub")


def test_html_holds_the_very_text_however_its_mentions_nest_or_cross(model):
    mentions = [(0, 6), (11, 24), (11, 20), (15, 25), (26, 48)]
    page = Page(html := model.predict(STORY, mentions=mentions, threshold=1e6)._repr_html_())
    assert (page.text, page.open) == (STORY, ["article"])
    assert html.count("<sub>") == 5
    assert "<script" not in html


def test_a_long_text_s_page_is_self_contained_and_in_blocks(cli, trained_run, tmp_path):
    text = "\n".join(" ".join(document.words) for document in tiny.documents(12, words=150))
    (path := tmp_path / "<i>.txt").write_text(text, "utf-8")
    assert cli("predict", trained_run, path, "--out", tmp_path / "story.html").status == 0
    html = (tmp_path / "story.html").read_text("utf-8")
    assert Page(html).text == text
    assert html.count("<p>") > 2
    assert not any(part in html for part in ("<i>", "//", "<script"))


def test_spacy_s_resolved_text_is_the_prediction_s(model, trained_run):
    (pipeline := spacy.blank("en")).add_pipe("advcoref", config={"model": str(trained_run), "threshold": -3})
    text = "  " + " ".join(tiny.documents(1, words=150)[0].words)
    prediction = model.predict(text, threshold=-3)
    doc = pipeline(text)
    assert resolved(doc, min_probability=0) == prediction.resolved(min_probability=0)
    assert resolved(doc, min_probability=0).text != text
    assert [span._.entity_probability for group in doc.spans.values() for span in group] == [
        mention.entity_probability for cluster in prediction.clusters for mention in cluster
    ]
    expected = prediction.resolved_text()
    assert doc._.resolved_text == expected
    spacy.tokens.Doc.remove_extension("resolved_text")
    assert pickle.loads(pickle.dumps(pipeline))(text)._.resolved_text == expected
