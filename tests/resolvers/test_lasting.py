"""Resolvers in a lasting process: the packages' worker, with a stand-in for fastcoref, and a live command."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from advcoref import AdvcorefError, Document, Span
from advcoref.data.formats import write_documents
from advcoref.resolvers import open_resolver

LINK = ((Span(0, 0), Span(2, 2)),)
BEHAVIOUR = """
import os, sys, time
from pathlib import Path

with open("loads.txt", "a") as log:
    print(os.getpid(), file=log)
if Path("broken").exists():
    raise OSError("no weights")
time.sleep(0.6 * Path("slow").exists())

def act(words):
    print("chatter " * 20_000, file=sys.stderr)
    if "died" in words:
        print("Segmentation fault", file=sys.stderr, flush=True)
        os._exit(9)
    if "hung" in words:
        time.sleep(600)
    if "raised" in words:
        raise ValueError("bad word")
    if "spoke" in words:
        os.write(1, b"a stray line\\n")
"""
STAND_INS = {
    "fastcoref-9.dist-info/METADATA": "Name: fastcoref\nVersion: 9",
    "spacy.py": "blank = str",
    "transformers.py": "class AutoConfig:\n architectures = None\n from_pretrained = lambda _: AutoConfig",
    "fastcoref.py": BEHAVIOUR
    + """
class FCoref:
    max_doc_len = 20
    def tokenizer(self, texts, is_split_into_words): return {"input_ids": [[0, *words, 2] for words in texts]}
    def __init__(self, *_, **__): print("Loading")
    def predict(self, texts, **_): return [act(words) or self for words in texts]
    def get_clusters(self, as_strings): return [[(0, 1), None, (2, 3)], [None]]
LingMessCoref = None
""",
    "maverick_coref-9.dist-info/METADATA": "Name: maverick-coref\nVersion: 9",
    "torch.py": "from unittest.mock import Mock\nserialization = cuda = Mock()",
    "omegaconf.py": "from unittest.mock import Mock\nDictConfig = ListConfig = AnyNode = base = Mock()",
    "maverick.py": """
class Maverick:
    def __init__(self, *_, **__): pass
    def predict(self, sentences, speakers, singletons):
        return {"clusters_token_offsets": [[(0, 0), (2, 2)]] + [[(1, 1)]] * singletons}
""",
    "peer.py": BEHAVIOUR
    + """
import json
for line in sys.stdin:
    act(json.loads(line)["sentences"][0])
    print(json.dumps({"clusters": [[[0, 0], [2, 2]]]}), flush=True)
""",
}
WORKER, COMMAND = "fastcoref:model", f"cmd:{shlex.quote(sys.executable)} peer.py,alive=true"
either = pytest.mark.parametrize("spec", [WORKER, COMMAND], ids=["worker", "command"])


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for name, text in STAND_INS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")


def texts(*verbs):
    return [Document(verb, (("Zoë", verb, "herself"),)) for verb in verbs]


def loads():
    return list(map(int, Path("loads.txt").read_text("utf-8").split()))


@either
def test_one_process_serves_every_call_and_ends_with_the_resolver(spec, capfd):
    psutil = pytest.importorskip("psutil")
    with open_resolver(spec) as resolver:
        assert resolver(texts("saw", "hid")) == resolver(texts("met", "fed")) == [LINK, LINK]
        (process,) = loads()
        assert psutil.pid_exists(process)
    assert not psutil.pid_exists(process)
    assert capfd.readouterr().out == ""


@either
def test_a_crash_costs_one_document(spec):
    with open_resolver(spec) as resolver:
        assert resolver(texts("saw", "died", "raised", "hid")) == [LINK, (), (), LINK]
    died, raised = resolver.failures
    assert died == ("died", "exited with status 9: Segmentation fault")
    assert raised.cause.endswith("ValueError: bad word")


@either
def test_a_timeout_costs_one_document_and_does_not_count_the_loading(spec):
    Path("slow").touch()
    with open_resolver(spec, timeout=0.5) as resolver:
        assert resolver(texts("saw")) + resolver(texts("hung")) + resolver(texts("hid")) == [LINK, (), LINK]
    assert resolver.failures == [("hung", "timed out after 0.5 s.")]


@pytest.mark.parametrize(("spec", "answer"), [(WORKER, LINK), (COMMAND, ())], ids=["worker", "command"])
def test_a_stray_line_never_shifts_the_answers(spec, answer):
    with open_resolver(spec) as resolver:
        assert resolver(texts("spoke", "died", "saw")) == [answer, (), LINK]


@either
def test_a_model_that_cannot_load_is_tried_once(spec):
    with open_resolver(spec) as resolver:
        Path("broken").touch()
        with pytest.raises(AdvcorefError, match=r"could not be started.*no weights"):
            resolver(texts("died", *"abcdefgh"))
    assert len(loads()) == 2
    with pytest.raises(AdvcorefError, match=r"could not be started.*no weights"):
        open_resolver(spec)


def test_a_package_is_not_sent_an_empty_document():
    with open_resolver(WORKER) as resolver:
        assert resolver([*texts("saw"), Document("empty", ((),)), *texts("hid")]) == [LINK, (), LINK]
    assert not resolver.failures


def test_a_text_that_lingmess_would_skip_is_a_failed_document():
    with open_resolver(WORKER) as resolver:
        assert resolver([*texts("saw"), Document("long", (("word",) * 19,))]) == [LINK, ()]
    ((doc_key, cause),) = resolver.failures
    assert doc_key == "long" and "21" in cause and "20" in cause


@pytest.mark.parametrize("marks_singletons", [False, True])
def test_maverick_gives_singletons_where_the_corpus_marks_them(cli, marks_singletons):
    gold = LINK + ((Span(1, 1),),) * marks_singletons
    write_documents([replace(text, clusters=gold) for text in texts("saw", "hid")], "gold.jsonl")
    options = ("maverick:model", "--data=gold.jsonl:en", "--json")
    card = cli("stress", *options, "--no-challenges", "--no-perturbations").json["resolvers"][
        "maverick:model"
    ]
    assert card["clean"]["conll_f1"] == cli("evaluate", *options).json["conll_f1"] == pytest.approx(100)


def test_another_environment_does_not_get_our_python_path(tmp_path):
    import venv

    venv.create(tmp_path / "env", symlinks=sys.platform != "win32")
    python = Path("env", "Scripts" if sys.platform == "win32" else "bin", "python")
    with pytest.raises(AdvcorefError, match="not installed for"):
        open_resolver(f"{WORKER},python={python}")
