import gzip
import io
import json
from functools import partial
from pathlib import Path

import pytest
import tiny

from advcoref.data import limits
from advcoref.data.formats import read_documents

TEXT = "Zoë said that she was late.\r\nHe told her that he knew, and she thanked him.\r\n"


@pytest.fixture
def predict(cli, run, monkeypatch):
    def call(*arguments, stdin=b"", model=run):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return cli("predict", model, *arguments)

    Path("é story.txt").write_bytes(TEXT.encode())
    return call


def lines(outcome):
    assert outcome.status == 0, outcome.stderr
    return [json.loads(line) for line in outcome.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gzip"])
def test_every_encoding_gives_the_same_offsets(predict, model, encoding):
    Path("a.txt").write_bytes(gzip.compress(TEXT.encode()) if encoding == "gzip" else TEXT.encode(encoding))
    outcome, expected = predict("a.txt", "--json"), model.predict(TEXT).to_json()
    assert expected["clusters"]
    assert outcome.json == {"file": "a.txt", "doc_key": "a", **expected}
    assert ("Windows-1252" in outcome.stderr) == (encoding == "cp1252")


def test_stdin_keeps_its_line_ends(predict, model):
    assert (
        predict("--json", stdin=TEXT.encode()).json["clusters"] == model.predict(TEXT).to_json()["clusters"]
    )
    assert predict("-", "--json").json["clusters"] == []


def test_json_lines_hold_texts_or_words(predict):
    Path("a.jsonl").write_text(
        f'{json.dumps({"id": 7, "text": TEXT})}\r\n\r\n{{"text": ""}}', encoding="utf-8"
    )
    found = lines(predict("a.jsonl", "-", "--json", stdin=b'{"sentences": [["He", "left"]], "text": "x"}'))
    assert [(row["doc_key"], row["text"]) for row in found] == [
        ("7", TEXT),
        ("a-2", ""),
        ("stdin", "He left"),
    ]


@pytest.mark.parametrize("name", ["out.jsonl", "out.conll", "out.conllu"])
def test_written_files_read_back_and_predict_alike(predict, model, name):
    Path("empty.txt").touch()
    assert predict("é story.txt", "empty.txt", "--out", name).stdout == ""
    (story, empty), expected = read_documents(name), model.predict(TEXT).document
    assert (story.doc_key, story.sentences, story.clusters) == (
        "é story",
        expected.sentences,
        expected.clusters,
    )
    assert empty.words == ()
    clusters = lines(predict(name, "--json"))[0]["clusters"]
    assert tuple(tuple(tuple(m["words"]) for m in cluster) for cluster in clusters) == expected.clusters


def test_the_options_reach_the_model(predict, model):
    prediction, flags = model.predict(TEXT, threshold=-99), ["--min-probability=0", "--threshold=-99"]
    resolved = prediction.resolved(min_probability=0)
    assert resolved.text != TEXT
    assert predict("é story.txt", "--resolved", *flags).stdout == resolved.text
    record = predict("é story.txt", *flags, "--json").json
    assert (record["resolved_text"], record["edits"]) == (
        resolved.text,
        [e._asdict() for e in resolved.edits],
    )
    bracketed = prediction.resolved_text(min_probability=0, brackets=True)
    assert predict("é story.txt", *flags, "--brackets").stdout == bracketed != resolved.text
    rough, exact = (predict("é story.txt", "--json", *flag).json["clusters"] for flag in (["--int8"], []))
    assert rough and rough != exact


def test_text_is_shown_as_text(predict):
    shown = predict("--threshold=99", stdin=b"[bold]Hi[/bold] :smile: \x1b[2J" + b" far" * 99).stdout
    assert shown == "[bold]Hi[/bold] :smile: \ufffd[2J" + " far" * 99 + "\n\nNo clusters.\n"


def test_nested_mentions_are_bracketed(cli, model, capsys):
    from advcoref.reports.terminal import draw_prediction
    from advcoref_cli.output import console

    prediction = model.predict("her son ran", mentions=[(0, 3), (0, 7), (4, 7)], threshold=99)
    console().print(draw_prediction(prediction), end="")
    assert capsys.readouterr().out == "[[her]1 [son]3]2 ran\n\n  1  her\n  2  her son\n  3  son\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["missing.txt"], b"", "missing.txt: cannot be read"),
        ([], b"%PDF-1.7", "stdin: is a PDF"),
        ([], b"#begin document (a); part 000", "stdin: holds CoNLL columns"),
        ([], b'{"text": "a"}\n{"text": 3}', "stdin:2: expected an object whose `text`"),
        ([], b'{"text": "a"}\n{"text": ', "stdin:2: this JSON object is never closed"),
        (["--min-probability=95"], b"", "between 0 and 1"),
        (["--out", "a.txt"], b"", "names no format"),
        (["a.jsonl", "--out", "a.jsonl"], b"", "would change the input"),
        (["a.jsonl", "a.jsonl", "--out", "b.jsonl"], b"", "2 inputs are named 'a'"),
        (["a.jsonl", "é story.txt"], b"", "é story.txt: in 'é story': The text has over 5 words"),
    ],
)
def test_a_mistake_is_named(predict, monkeypatch, arguments, stdin, message):
    monkeypatch.setattr(limits, "DOCUMENT_WORDS", 5)
    Path("a.jsonl").write_bytes(b'{"text": "a"}')
    outcome = predict(*arguments, stdin=stdin)
    assert outcome.status == 2 and message in outcome.stderr
    assert Path("a.jsonl").read_bytes() == b'{"text": "a"}'


def test_speakers_and_mentions_in_a_record_are_used(predict, tmp_path):
    (model := tiny.model().float()).save_pretrained(tmp_path / "random")  # every unit of it is alive
    predict = partial(predict, model=tmp_path / "random")
    text, given = (
        "He left. He stayed.",
        {"speakers": [[0, 8, "A"], [9, 19, "B"]], "mentions": [[0, 2], [9, 11]]},
    )
    outcome = predict(
        "--json", "--threshold=-99", stdin=json.dumps({"text": text, "genre": "news", **given}).encode()
    )
    assert outcome.json["clusters"] == model.predict(text, threshold=-99, **given).to_json()["clusters"]
    assert (
        outcome.json["clusters"]
        != model.predict(text, mentions=given["mentions"], threshold=-99).to_json()["clusters"]
    )
    assert "ignored `genre` beside `text`" in outcome.stderr
    split = predict("--json", stdin=b'{"sentences": [["The", "end"]], "mentions": [[1, 1]]}').json
    assert [[mention["text"] for mention in cluster] for cluster in split["clusters"]] == [["end"]]
    assert "(start, end, name)" in predict(stdin=b'{"text": "Hi", "speakers": "Ann"}').stderr
