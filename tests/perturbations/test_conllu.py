import pickle
import re
from collections import Counter

import pytest
import spanish
from udapi.core.document import Document as UdapiDocument

from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.perturbations.sets import parse_perturbation, perturbation_names
from advcoref.scoring.clusters import score_documents

SUITED = [name for name in perturbation_names() if not parse_perturbation(name).unsuited("es")]
MIXED = "transcript+disfluencies:rate=1+split-words:rate=1+distractor:rate=1+no-sentences+concatenate"


def written(documents, spec, path, language="es"):
    changed = parse_perturbation(spec, rate=1).apply(documents, 0, language)
    edited = [change.whole(documents) for change in changed]
    write_documents(edited, path)
    return edited


def as_udapi_reads(path):
    """All that must survive."""
    document = UdapiDocument(str(path))
    assert all(tree.text == tree.compute_text() and len(tree.children) == 1 for tree in document.trees)
    assert len({tree.sent_id for tree in document.trees}) == len(document.bundles)
    mentions = document.coref_mentions
    return {
        "zeros": Counter(
            edge["deprel"] for tree in document.trees for node in tree.empty_nodes for edge in node.deps
        ),
        "tokens": sum(len(tree.multiword_tokens) for tree in document.trees),
        "mentions": Counter((m.entity.etype, str(m.other), m.head.is_empty()) for m in mentions),
        "bridges": sum(len(mention.bridging) for mention in mentions),
    }


@pytest.fixture
def source(tmp_path):
    return spanish.save(tmp_path / "gold.conllu")


@pytest.mark.parametrize("spec", [*SUITED, MIXED])
def test_all_that_the_file_held_survives(source, spec, tmp_path):
    edited = written(read_documents(source), spec, out := tmp_path / "out.conllu")
    assert as_udapi_reads(out) == as_udapi_reads(source)
    text, again = out.read_text("utf-8"), read_documents(out)
    assert text.count("Own=kept") == text.count("[1/2]-object") == 2
    assert "# note = first" in text
    assert [(document.words, document.mentions) for document in again] == [
        (document.words, document.mentions) for document in edited
    ]
    assert sorted(len(chain) for document in again for chain in document.conllu.chains) == [
        1,
        1,
        2,
        2,
        2,
        2,
        4,
        4,
    ]
    assert score_documents(edited, again, match="head").scores()["conll_f1"] == 100


@pytest.mark.parametrize("spec", ["transcript", "disfluencies", "no-sentences+concatenate", "distractor"])
def test_heads_and_parents_stay_the_same_words(source, spec, tmp_path):
    def heads(path):
        document = UdapiDocument(str(path))
        inner = (node for node in document.nodes if node.upos not in ("X", "PUNCT", "VERB"))
        edges = [(node.lemma, node.parent.lemma, node.deps[0]["parent"].lemma) for node in inner]
        return edges, [mention.head.lemma for mention in document.coref_mentions]

    written(read_documents(source), spec, tmp_path / "out.conllu")
    assert heads(tmp_path / "out.conllu") == heads(source)


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("upper-case", "MARÍA GARCÍA SALIÓ DEL PUERTO, DÁNDOLE UN REGALO AL CAPITÁN."),
        ("no-diacritics", "Maria Garcia salio del puerto, dandole un regalo al capitan."),
        ("no-diacritics+transcript", "maria garcia salio del puerto dandole un regalo al capitan"),
        ("quotation-marks", "«Volverá un barco mañana con velas rojas», dijo García."),
    ],
)
def test_the_text_follows_the_words(cli, source, spec, text, tmp_path):
    arguments = [
        "--data",
        source,
        "--language",
        "es",
        "--perturbation",
        spec,
        "--out",
        tmp_path / "out.conllu",
    ]
    assert cli("perturb", *arguments).status == 0
    assert f"# text = {text}\n" in (tmp_path / "out.conllu").read_text("utf-8")


def test_an_edited_document_can_go_to_another_process(source):
    documents = read_documents(source)
    edited = parse_perturbation("no-diacritics").apply(documents, 0, "es")[0].whole(documents)
    assert "dandole" in pickle.loads(pickle.dumps(edited)).conllu.text


def test_no_column_gives_an_old_name_away(source, tmp_path):
    written(read_documents(source), "rename", tmp_path / "out.conllu")
    assert not re.search("María|García", (tmp_path / "out.conllu").read_text("utf-8"))


@pytest.mark.parametrize("language", ["es", "nb"])
def test_real_files_survive(corpora, language, tmp_path):
    data = "narc" if language == "nb" else next((corpora / "corefud" / "data" / "es").glob("*/*.conllu"))
    documents = open_corpus(data).documents("dev")[:8]
    write_documents(documents, tmp_path / "gold.conllu")
    spec = "rename+transcript+typos+joined-words+disfluencies+distractor+concatenate"
    edited = written(documents, spec, out := tmp_path / "out.conllu", language)
    assert as_udapi_reads(out) == as_udapi_reads(tmp_path / "gold.conllu")
    assert score_documents(edited, read_documents(out), match="head").scores()["conll_f1"] == 100
