import gzip
import io
import json
from functools import partial
from pathlib import Path

import pytest
import tiny

from advcoref import CorefModel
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
    records = lines(predict("a.jsonl", "-", "--json", stdin=b'{"sentences": [["He", "left"]], "text": "x"}'))
    assert [(row["doc_key"], row["text"]) for row in records] == [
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
        (["missing.txt"], b"", "missing.txt"),
        ([], b"%PDF-1.7", "PDF"),
        ([], b"#begin document (a); part 000", ".conll"),
        ([], b'{"text": "a"}\n{"text": 3}', "stdin:2:"),
        ([], b'{"text": "a"}\n{"text": ', "stdin:2:"),
        (["--min-probability=95"], b"", "95"),
        (["--out", "a.txt"], b"", "a.txt"),
        (["a.jsonl", "--out", "a.jsonl"], b"", "a.jsonl"),
        (["a.jsonl", "a.jsonl", "--out", "b.jsonl"], b"", "'a'"),
        (["a.jsonl", "é story.txt"], b"", "é story.txt"),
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
    text, details = (
        "He left. He stayed.",
        {"speakers": [[0, 8, "A"], [9, 19, "B"]], "mentions": [[0, 2], [9, 11]]},
    )
    outcome = predict(
        "--json", "--threshold=-99", stdin=json.dumps({"text": text, "genre": "news", **details}).encode()
    )
    assert outcome.json["clusters"] == model.predict(text, threshold=-99, **details).to_json()["clusters"]
    assert (
        outcome.json["clusters"]
        != model.predict(text, mentions=details["mentions"], threshold=-99).to_json()["clusters"]
    )
    assert "`genre`" in outcome.stderr
    split = predict("--json", stdin=b'{"sentences": [["The", "end"]], "mentions": [[1, 1]]}').json
    assert [[mention["text"] for mention in cluster] for cluster in split["clusters"]] == [["end"]]
    assert "(start, end, name)" in predict(stdin=b'{"text": "Hi", "speakers": "Ann"}').stderr


def test_a_file_of_records_holds_all_that_json_prints_and_can_be_scored(predict, cli):
    record = {"id": "r1", "text": f"<p>{TEXT} ﬁne</p>", "entities": {"urls": []}, "tokens": 9}
    Path("a.jsonl").write_text(json.dumps(record), "utf-8")
    flags = ["--min-probability=0", "--threshold=-99", "--entities", "--ignore-field=tokens"]
    printed = predict("a.jsonl", *flags, "--json", "--out", "out.jsonl").json
    written = json.loads(Path("out.jsonl").read_bytes())
    names = {"clusters": "chains", "entities": "entity_summaries", "tokens": "original_tokens"}
    assert {name: written[names.get(name, name)] for name in printed} == printed
    assert printed["edits"] and printed["original_entities"] == record["entities"]
    assert written["clusters"] == [[mention["words"] for mention in chain] for chain in printed["clusters"]]
    assert predict("a.jsonl", *flags, "--out", "out.json").status == 0
    assert json.loads(Path("out.json").read_bytes()) == [written]
    assert "100.0" in cli("score", "out.jsonl", "out.jsonl").stdout


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz"])
def test_ctrl_c_keeps_the_records_that_were_done(predict, monkeypatch, name):
    link, sizes = CorefModel.link, []

    def interrupted(self, documents, mentions):
        sizes.append(Path(name).stat().st_size if Path(name).exists() else 0)
        if len(sizes) == stop:
            raise KeyboardInterrupt
        return link(self, documents, mentions)

    monkeypatch.setattr(CorefModel, "link", interrupted)
    Path("a.jsonl").write_text(f"{json.dumps({'text': TEXT})}\n" * 5, "utf-8")
    for stop, status, documents in [(3, 130, 4), (4, 130, 4), (0, 0, 5)]:  # noqa: B007
        assert predict("a.jsonl", "--batch-size=2", "--out", name).status == status
        assert len(read_documents(name)) == documents  # the second run stops before its first record
    assert 0 == sizes[0] < sizes[1] < sizes[2]


def test_records_on_stdin_outlast_a_damaged_first_line(predict):
    outcome = predict("--json", "--skip-errors", stdin=b'": "Ann left."}\n{"text": "A"}\n{"text": "B"}\n')
    assert [record["text"] for record in lines(outcome)] == ["A", "B"]
    assert outcome.stderr.count("stdin:1:") == 1
    prose = 'It sent this:\n{"text": "A"}\nThen it stopped.\nWe left.\n'
    assert predict("--json", stdin=prose.encode()).json["text"] == prose


@pytest.mark.parametrize("mentions", [[], ["@bob"]])
def test_a_user_s_own_field_is_named_and_can_be_ignored(predict, mentions):
    record = json.dumps({"text": TEXT, "mentions": mentions}).encode()
    assert "--ignore-field mentions" in predict(stdin=record).stderr
    answer = predict("--json", "--ignore-field=mentions", stdin=record).json
    assert answer["clusters"] and answer["mentions"] == mentions


def test_tables_chats_contexts_and_names_reach_the_model(predict, model):
    Path("names.json").write_text('{"Al Lee": ["Al"]}', "utf-8")
    flags = ["--json", "--min-probability=0", "--threshold=-9", "--names=names.json"]
    options = {"names": {"Al Lee": ["Al"]}, "threshold": -9}
    row = predict(*flags, "--text-column=b", "--context-column=a", stdin=b"id,a,b\n7,Al sat.,He left.\n").json
    assert (row["doc_key"], row["a"]) == ("7", "Al sat.")
    assert row["clusters"] == model.predict("He left.", context="Al sat.", **options).to_json()["clusters"]
    messages = [{"role": "user", "content": "Al sat."}, {"role": "assistant", "content": "He left."}]
    for name, argument, value in [
        ("messages", "turns", messages),
        ("chunks", "chunks", ["Al sat.", "He left."]),
    ]:
        answer = predict(*flags, stdin=json.dumps({name: value}).encode()).json
        expected = model.predict(**{argument: value}, **options).resolved(min_probability=0)
        assert (answer[name], answer["resolved_parts"]) == (value, list(expected.parts))
    assert predict("--json", "--text-column=b", stdin=b'{"b": "Hi", "text": 1}').json["original_text"] == 1


def test_a_file_s_name_or_a_flag_tells_its_markup(predict):
    Path("a.md").write_text("Hi\n\n    code", "utf-8")
    for flags, words in [([], ("Hi",)), (["--markup=none"], ("Hi", "code"))]:
        assert predict("a.md", *flags, "--out", "a.jsonl").status == 0
        assert read_documents("a.jsonl")[0].words == words


def test_the_model_is_never_overwritten(predict, run):
    assert predict("é story.txt", "--out", run / "config.json", "--overwrite").status == 2
    assert predict("é story.txt").status == 0
