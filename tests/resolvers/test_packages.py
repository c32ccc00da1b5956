"""The real packages. Each test needs a variable such as ADVCOREF_STANZA_PYTHON to name that one's Python."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from advcoref import Document
from advcoref.data.corpus import open_corpus
from advcoref.evaluation import prepare_corpus
from advcoref.resolvers import NamedResolver, open_resolver
from advcoref.resolvers.packages import Worker, plain_record
from advcoref.resolvers.trees import to_conllu

SENTENCES = ("Ann Lee lost her old dog .", "She found it in the park .", "I know that park , and I like it .")
TEXT = Document("d", tuple(tuple(line.split()) for line in SENTENCES), speakers=("Bo",) * 24)
AWKWARD = Document("awkward", (("#", "", "a\tb", "New York", "\u200b", "|"), (), ("它", "x=y", "😀", ".")))


def python_of(package):
    variable = f"ADVCOREF_{package.upper()}_PYTHON"
    return os.environ.get(variable) or pytest.skip(f"set {variable} to test {package} itself")


def mention_texts(clusters):
    return [list(map(TEXT.text, cluster)) for cluster in clusters]


@pytest.mark.parametrize(
    ("model", "spec"),
    [
        ("fastcoref", "fastcoref:{}"),
        ("lingmess", "fastcoref:{}"),
        ("maverick", "maverick:{}"),
        ("stanza", "stanza:en,folder={}"),
    ],
)
def test_our_spans_are_the_mentions_that_the_package_finds(model, spec, tmp_path):
    python = python_of(spec.partition(":")[0])
    (tmp_path / "text.json").write_text(json.dumps(plain_record(TEXT)), "utf-8")
    subprocess.run([python, Path(__file__).with_name("tiny_packages.py"), model, tmp_path], check=True)
    expected = [list(filter(None, chain)) for chain in json.loads((tmp_path / "expected.json").read_bytes())]
    assert any(len(chain) > 1 for chain in expected)
    with open_resolver(f"{spec.format(tmp_path / 'model')},python={python},device=cpu") as resolver:
        (alone,) = resolver([TEXT])
        *_, in_company = resolver([AWKWARD, Document("short", (("Hm",),)), Document("empty", ()), TEXT])
    assert mention_texts(alone) == list(filter(None, expected))
    assert (in_company, resolver.failures) == (alone, [])


def test_xrenner_links_parsed_text():
    from advcoref.testing import check_resolver  # it loads torch

    spec = f"xrenner:python={python_of('xrenner')}"
    with open_resolver(spec) as resolver:
        chains = mention_texts(resolver([AWKWARD, TEXT])[1])
    assert ["Ann Lee", "her", "She"] in chains and ["I", "I"] in chains
    assert not resolver.failures
    check_resolver(spec)


def test_xrenner_s_score_on_gold_trees(corpora):
    python, corpus = python_of("xrenner"), open_corpus("ontogum")
    trees = {document.doc_key: {"conllu": to_conllu(document)} for document in corpus.documents("test")}
    worker = Worker("xrenner", python, {"scheme": "OntoNotes"}, lambda text: trees[text.doc_key])
    with NamedResolver("xrenner", worker, "gold trees") as resolver:
        assert prepare_corpus(corpus)(resolver).scores["conll_f1"] == pytest.approx(53.8, abs=0.05)
