import json
import platform
import re
import shlex
import sys
import time
from functools import partial

import pytest
import spacy

from advcoref import AdvcorefError, Document, Span
from advcoref.data.corpus import open_corpus
from advcoref.resolvers import open_resolver
from advcoref.resolvers.command import Command
from advcoref.resolvers.exchange import export_test
from advcoref.resolvers.rules import Rules

DOCUMENTS = [Document(key, (("Ann", "left", "."), ("She", key, "."))) for key in ("ran", "sat", "hid", "ate")]
LINK = ((Span(0, 0), Span(3, 3)),)
PEER = """
import json, subprocess, sys, time
records = [json.loads(line) for line in sys.stdin]
assert not any("clusters" in record for record in records)
for record in records:
    record["clusters"] = [[[0, 0], [3, 3]]]
    if record["doc_key"] == "hid":
        {}
print("\\n".join(map(json.dumps, reversed(records))))
"""


@pytest.fixture
def command(tmp_path):
    def name(fault="pass"):
        (script := tmp_path / "a peer.py").write_text(PEER.format(fault), "utf-8")
        return f"cmd:{shlex.join([sys.executable, str(script)])}"

    return name


@pytest.fixture
def function(tmp_path):
    def name(body):
        (file := tmp_path / "mine.py").write_text(
            f"import time\ndef resolve(documents):\n    {body}\n", "utf-8"
        )
        return f"{file}:resolve"

    return name


def test_a_command_s_answers_are_found_by_key(command):
    assert open_resolver(command("record['clusters'] = []"))(DOCUMENTS) == [LINK, LINK, (), LINK]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit('no memory')", "status 1.*no memory"),
        ("record['clusters'] = [[[0, 9]]]", r"\[0, 9\]"),
        ("record['clusters'] = None", "`clusters`"),
        ("record['doc_key'] = 'other'", "no answer"),
        ("record['sentences'][0][0] = 'Bob'", "words"),
        ("print('Loading the model')", "output:1.*JSON"),
    ],
)
def test_a_command_s_faults_name_the_document(command, fault, message):
    resolver = open_resolver(command(fault))
    assert resolver(DOCUMENTS) == [LINK, LINK, (), LINK]
    (failure,) = resolver.failures
    assert failure.doc_key == "hid" and re.search(message, str(failure))


def test_a_timeout_stops_the_command_and_its_children(command):
    started = time.monotonic()
    with pytest.raises(AdvcorefError, match=r"'hid'.* 1 s"):
        open_resolver(command("subprocess.run(['sleep', '600'])"), timeout=1)(DOCUMENTS[2:3])
    assert time.monotonic() - started < 60


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "return [[][: 1 // (d.doc_key != 'hid')] for d in documents]",
            "'hid'.*ZeroDivisionError",
        ),
        (
            "return [time.sleep(99) if d.doc_key == 'sat' else [] for d in documents]",
            "'sat'.*0.3 s",
        ),
        (
            "return [exit(3) if d.doc_key == 'ran' else [] for d in documents]",
            "'ran'.*SystemExit",
        ),
        ("return [[] for d in documents if d.doc_key != 'ate']", "'ate'.*0 answers"),
    ],
)
def test_a_function_s_faults_name_the_document(function, body, message):
    resolver = open_resolver(function(body), timeout=0.3)
    assert resolver(DOCUMENTS) == [()] * 4
    with pytest.raises(AdvcorefError, match=f"1 document.*{message}"):
        resolver.raise_failures()


def test_a_resolver_that_cannot_take_many_is_given_fewer(function, caplog):
    body = "assert len(documents) < 3; return [[[(0, 0), (3, 3)]]] * len(documents)"
    assert open_resolver(function(body))(DOCUMENTS) == [LINK] * 4
    assert "on 4 documents together" in caplog.text


def test_a_changed_script_is_another_resolver(command, function):
    for name in (command, function):
        first, same, other = (open_resolver(name(body)).identity for body in ("pass", "pass", "pass  # new"))
        assert first == same != other


def test_objects_are_resolvers_too(model, trained_run):
    def linker(documents):
        return [LINK] * len(documents)

    linker.close = pytest.fail  # it is the caller's
    with open_resolver(linker) as resolver:
        assert (resolver.name, resolver(DOCUMENTS)) == ("linker", [LINK] * 4)
    documents = open_corpus("starter").documents("dev")[:2]
    loaded, named = open_resolver(model, name="mine"), open_resolver(trained_run)
    assert loaded(documents) == named(documents) != [(), ()]
    assert (loaded.name, loaded.run) == ("mine", named.run)
    for method in (model.resolve, partial(model.resolve, threshold=1e9)):
        assert (open_resolver(method).run, open_resolver(method)(documents)) == (named.run, method(documents))
    assert named.is_fully_identified and not loaded.is_fully_identified
    assert open_resolver(Rules()).identity == open_resolver("rules").identity
    for wrong in (Rules, 3, None):
        with pytest.raises(AdvcorefError, match="no resolver"):
            open_resolver(wrong)


def test_a_spacy_pipeline_answers_as_its_model_does(trained_run, tmp_path):
    pipeline = spacy.blank("en")
    pipeline.to_disk(tmp_path / "blank")
    pipeline.add_pipe("advcoref", config={"model": str(trained_run)})
    pipeline.to_disk(tmp_path / "coref")
    documents = [
        Document(text.doc_key, text.sentences) for text in open_corpus("starter").documents("dev")[:3]
    ]
    expected = open_resolver(str(trained_run))(documents)
    assert any(expected)
    assert open_resolver(f"spacy:{tmp_path / 'coref'}")(documents) == expected
    with pytest.raises(AdvcorefError, match="finds no chains"):
        open_resolver(f"spacy:{tmp_path / 'blank'}")


def test_predictions_are_never_scored_unanswered_or_against_other_text(tmp_path):
    path, resolver = export_test(tmp_path, "clean", DOCUMENTS), open_resolver(f"predictions:{tmp_path}")
    with pytest.raises(AdvcorefError, match="has no `clusters`"):
        resolver(DOCUMENTS)
    answers = [{"predicted_clusters": LINK} for _ in DOCUMENTS]
    path.with_suffix(".answers.json").write_text(json.dumps(answers, indent=1), "utf-16")
    assert resolver(DOCUMENTS) == [LINK] * 4
    with pytest.raises(AdvcorefError, match="--export"):
        resolver(DOCUMENTS[::-1])


def write_records(path, records):
    path.write_text("\n".join(map(json.dumps, records)), "utf-8")


@pytest.mark.parametrize("name", ["{}-old.jsonl", "{}_new.jsonl", "a/{}.jsonl", "{}.jsonl.bak"])
def test_two_files_that_answer_one_test_must_agree(tmp_path, name):
    path, resolver = export_test(tmp_path, "clean", DOCUMENTS), open_resolver(f"predictions:{tmp_path}")
    (other := tmp_path / name.format(path.stem)).parent.mkdir(exist_ok=True)
    path.with_suffix(".log").write_text("Loading the model", "utf-8")
    for file in (path, other):
        write_records(file, [{"clusters": LINK}] * 4)
    assert resolver(DOCUMENTS) == [LINK] * 4
    write_records(other, [{"clusters": []}] * 4)
    with pytest.raises(AdvcorefError, match="different answers") as refused:
        resolver(DOCUMENTS)
    assert str(path) in str(refused.value) and str(other) in str(refused.value)


@pytest.mark.parametrize("damaged", [[{"clusters": []}] * 3, [{"clusters": []}, {}, {}, {}]])
def test_an_old_file_never_stands_in_for_a_damaged_one(tmp_path, damaged):
    path = export_test(tmp_path, "clean", DOCUMENTS)
    write_records(path.with_stem(f"{path.stem}-old"), [{"clusters": LINK}] * 4)
    write_records(path, damaged)
    with pytest.raises(AdvcorefError, match=path.name):
        open_resolver(f"predictions:{tmp_path}")(DOCUMENTS)


def test_tests_of_the_same_text_share_a_file(tmp_path):
    assert export_test(tmp_path, "clean", DOCUMENTS) == export_test(tmp_path, "no-speakers", DOCUMENTS)


@pytest.mark.parametrize("field", ["doc_key", "doc_id", "document_id", "id"])
def test_answers_are_found_by_any_name_for_the_key(tmp_path, field):
    path, resolver = export_test(tmp_path, "clean", DOCUMENTS), open_resolver(f"predictions:{tmp_path}")
    answers = [{field: key, "clusters": LINK * (key == "ran")} for key in ("ate", "hid", "sat", "ran")]
    write_records(path, answers)
    assert resolver(DOCUMENTS) == [LINK, (), (), ()]
    write_records(path, [{"clusters": []}, *answers[1:]])
    with pytest.raises(AdvcorefError, match="no answer for document 'ate'"):
        resolver(DOCUMENTS)


def test_a_system_s_own_numbers_serve_only_in_their_order(tmp_path):
    path, resolver = export_test(tmp_path, "clean", DOCUMENTS), open_resolver(f"predictions:{tmp_path}")
    answers = [{"id": number, "clusters": LINK * (number == 0)} for number in range(4)]
    write_records(path, answers)
    assert resolver(DOCUMENTS) == [LINK, (), (), ()]
    write_records(path, answers[::-1])
    with pytest.raises(AdvcorefError, match="no answer for document 'ran'"):
        resolver(DOCUMENTS)


@pytest.mark.parametrize(
    ("system", "arguments", "expected"),
    [
        ("Windows", r"C:\new\peer.py \\server\models", [r"C:\new\peer.py", r"\\server\models"]),
        ("Windows", r"""C:\O'Brien\a.py "C:\R&D files\m" """, [r"C:\O'Brien\a.py", r"C:\R&D files\m"]),
        ("Linux", r"a\ peer.py 'my model'", ["a peer.py", "my model"]),
    ],
)
def test_a_command_is_split_by_its_system_s_rules(monkeypatch, system, arguments, expected):
    monkeypatch.setattr(platform, "system", lambda: system)
    assert Command(f'"{sys.executable}" {arguments}').words == [sys.executable, *expected]


def test_the_rules_link_equal_names_pronouns_and_speakers():
    sentences = ("Ann Lee has a dog .", "She likes it , and I like Lee 's hat .", "I know my mind .")
    speakers = ("a",) * 17 + ("b",) * 5
    document = Document("d", tuple(tuple(sentence.split()) for sentence in sentences), speakers=speakers)
    (clusters,) = open_resolver("rules")([document])
    texts = [list(map(document.text, cluster)) for cluster in clusters]
    assert texts == [["Ann Lee", "She", "Lee 's"], ["a dog", "it"], ["I", "my"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py", "mine.py:resolve"),
        ("absent.py:resolve", "absent.py"),
        ("cmd:", "program"),
        ("cmd:no-such-program --flag", "no-such-program"),
        ("cmd:echo 'open", "echo 'open"),
        ("predictions:absent", "absent"),
        ("fastcoreff:model", "'fastcoref'"),
        ("fastcoref:model,pyhton=env/bin/python", "'python'"),
        ("maverick:model,python=absent/bin/python", "absent/bin/python"),
        ("xrenner:Other", "'OntoNotes' or 'GUM'"),
        ("rules:fast", "rules"),
        ("spacy:absent", "absent"),
    ],
)
def test_a_wrong_name_is_refused_at_once(name, message):
    with pytest.raises(AdvcorefError, match=message):
        open_resolver(name)
