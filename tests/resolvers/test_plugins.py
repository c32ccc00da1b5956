"""Specs, labels and the contract of a kind of resolver."""

import shlex
import sys
from pathlib import Path

import pytest

from advcoref import AdvcorefError, Document, Span
from advcoref.resolvers import open_resolver
from advcoref.resolvers.naming import RESOLVERS, installed_plugin, split_label
from advcoref.testing import check_resolver

PLUGIN = '''
from dataclasses import dataclass
from pathlib import Path
from advcoref import ResolverPlugin

@dataclass(frozen=True)
class Repeats(ResolverPlugin):
    """Links the repeats of one word."""

    word: str
    limit: int = 99

    def load(self):
        calls = []

        def answer(document):
            calls.append(document)
            spans = [(at, at) for at, word in enumerate(document.words) if word == self.word][: self.limit]
            return {}

        def resolve(documents):
            return map(answer, documents)

        resolve.close = Path("closed").touch
        return resolve
'''


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(answer="[spans] if spans else []"):
        Path("my.py").write_text(PLUGIN.format(answer), "utf-8")
        return "my.py:Repeats"

    return write


def test_a_plugin_in_a_file_takes_typed_settings_and_a_label_and_is_closed(plugin):
    with open_resolver(f"my system={plugin()}:a,limit=2") as resolver:
        assert resolver([Document("d", (("a", "b", "a", "a"),))]) == [((Span(0, 0), Span(2, 2)),)]
        assert (resolver.name, Path("closed").exists()) == ("my system", False)
    assert Path("closed").exists()
    assert resolver.identity == open_resolver("my.py:Repeats:a,limit=2").identity
    assert resolver.identity != open_resolver("my.py:Repeats:a,limit=3").identity
    with pytest.raises(AdvcorefError, match="limit = 'many'"):
        open_resolver("my.py:Repeats:a,limit=many")


def test_a_retrained_model_is_another_resolver(plugin):
    spec = f"{plugin()}:model"
    Path("model").mkdir()
    before = open_resolver(spec).identity
    Path("model/weights").touch()
    assert open_resolver(spec).identity != before


@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("fastcoref:a/b,python=env/bin/python", {"model": "a/b", "python": "env/bin/python"}),
        ("fastcoref:runs/lr=0.1", {"model": "runs/lr=0.1"}),
        (r"maverick:C:\models\a,b, device=cpu", {"model": r"C:\models\a,b", "device": "cpu"}),
        ("xrenner:python=p", {"scheme": "OntoNotes", "python": "p"}),
        ("stanza", {"language": "en"}),
        ("cmd:run --set a=1,b=2", {"command": "run --set a=1,b=2", "alive": False}),
        ("cmd:run a=1,b=2,alive=true", {"command": "run a=1,b=2", "alive": True}),
        ("predictions:lr=1,seed=2", {"folder": Path("lr=1,seed=2")}),
        (
            "llm:qwen3:8b,mentions=fastcoref:m,python=p,url=http://127.0.0.1:1/v1",
            {"model": "qwen3:8b", "mentions": "fastcoref:m,python=p", "url": "http://127.0.0.1:1/v1"},
        ),
    ],
)
def test_settings(spec, settings):
    assert split_label(spec) == (spec, spec)
    assert {name: getattr(installed_plugin(spec), name) for name in settings} == settings


def test_a_path_is_never_taken_for_a_label_or_a_kind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert split_label("eps=rules") == ("eps", "rules")
    for folder in ("eps=rules", "rules", "run:1"):
        Path(folder).mkdir()
        Path(folder, "config.json").touch()
    for spec in ("eps=rules", "rules", "run:1", "runs/eps=0.1", r"C:\runs\a", "lab/model"):
        assert (split_label(spec), installed_plugin(spec)) == ((spec, spec), None)


def test_every_installed_kind_is_listed(cli):
    listed = {entry["name"]: entry for entry in cli("resolvers", "--json").json}
    assert list(listed) == RESOLVERS.names()
    assert {"fastcoref", "maverick", "stanza", "xrenner", "llm"} < set(listed)
    assert all(entry["summary"] for entry in listed.values())


def test_sound_resolvers_keep_the_contract(plugin):
    check_resolver("rules")
    check_resolver(f"{plugin()}:the")
    answer = "json.dumps({'clusters': [[[0, 0], [1, 1]]] * (len(line) > 200)})"
    Path("peer.py").write_text(
        f"import json, sys\nfor line in sys.stdin: print({answer}, flush=True)", "utf-8"
    )
    check_resolver(f"cmd:{shlex.quote(sys.executable)} peer.py,alive=true")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("[]", "linked nothing"),
        ("[[(0, 0), (2, 2)]]", "must answer every document"),
        ("[[(0, len(document.words))]]", "include the end"),
        ("[spans[: len(calls)]] if spans else []", "its document alone"),
    ],
)
def test_the_contract_test_finds_faults(plugin, answer, message):
    with pytest.raises(AssertionError, match=message):
        check_resolver(f"{plugin(answer)}:the")
