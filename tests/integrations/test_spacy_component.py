import os
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from advcoref.integrations.spacy_component import CONFIDENCE, resolved, separate_chains

TEXT = "The old man said that he was late. He told her that he knew, and she thanked him."
FORKING = """
import sys, spacy, torch
nlp = spacy.blank("en")
nlp.add_pipe("advcoref", config={"model": sys.argv[1]})
texts = [sys.argv[2] * 60] * 2
expected = len(nlp(texts[0]).spans)
assert torch.get_num_threads() == 2
assert [len(doc.spans) for doc in nlp.pipe(texts, n_process=2, batch_size=1)] == [expected] * 2
"""


@pytest.fixture(scope="module")
def nlp(trained_run):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("advcoref", config={"model": str(trained_run)})
    return pipeline


def texts(doc):
    return [[span.text for span in group] for group in doc.spans.values()]


def forget_probabilities(doc):
    """As in a Doc that an earlier release stored, whose mentions then count as sure."""
    doc.user_data = {key: value for key, value in doc.user_data.items() if key[:2] != CONFIDENCE}


def test_several_processes_work_after_the_parent_has_run_the_model(trained_run):
    command = [sys.executable, "-c", FORKING, trained_run, TEXT]
    subprocess.run(
        command,
        env={**os.environ, "OMP_NUM_THREADS": "2", "MKL_NUM_THREADS": "2", "MKL_DYNAMIC": "false"},
        check=True,
        timeout=240,
    )


def test_a_pipeline_that_has_run_can_be_pickled(nlp):
    expected = texts(nlp(TEXT))
    assert texts(pickle.loads(pickle.dumps(nlp))(TEXT)) == texts(nlp(TEXT)) == expected != []


@pytest.mark.parametrize("stored", [False, True])
def test_spans_keep_their_text_when_tokens_are_merged(nlp, stored):
    expected, doc = texts(nlp(TEXT)), nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert doc[3].text == "said that"
    assert texts(Doc(nlp.vocab).from_bytes(doc.to_bytes()) if stored else doc) == expected != []


@pytest.mark.parametrize("stored", [False, True])
def test_joined_documents_keep_their_chains_apart(nlp, stored):
    docs = list(nlp.pipe([TEXT, "", TEXT.replace("old man", "boy"), TEXT]))
    expected = [chain for doc in docs for chain in texts(doc)]
    text = " ".join(doc._.resolved_text for doc in docs if doc)
    edits = [(edit.new, edit.probability) for doc in docs for edit in resolved(doc, min_probability=0).edits]
    if stored:
        docs = list(DocBin(docs=docs, store_user_data=True).get_docs(nlp.vocab))
    joined = Doc.from_docs([Doc.from_docs(docs[:3]), docs[3]])
    assert joined._.resolved_text == text
    assert texts(separate_chains(joined)) == expected != []
    assert joined._.resolved_text == text
    assert [(edit.new, edit.probability) for edit in resolved(joined, min_probability=0).edits] == edits


def test_a_pronoun_is_not_resolved_to_a_name_in_another_document(nlp):
    docs = list(nlp.pipe(["Ann lost her keys.", "Bob sold his car."]))
    for doc in docs:
        doc.spans.clear()
        forget_probabilities(doc)
        doc.spans["coref_clusters_1"] = [doc[0:1], doc[2:3]]
    joined = Doc.from_docs(docs)
    assert joined._.resolved_text == "Ann lost Ann's keys. Bob sold Bob's car."

    nlp(joined).spans.clear()  # read again as one text, it may have chains that cross
    forget_probabilities(joined)
    joined.spans["coref_clusters_1"] = [joined[0:1], joined[7:8]]
    assert joined._.resolved_text == "Ann lost her keys. Bob sold Ann's car."


def test_markup_is_read_through_whatever_the_pipeline_s_tokens(model, trained_run):
    (pipeline := spacy.blank("en")).add_pipe("advcoref", config={"model": str(trained_run), "threshold": -3})
    text = "<p>We met <b>the old man</b> today. He said that he was late, and he left.</p>"
    expected = model.predict(text, threshold=-3).resolved_text(min_probability=0)
    assert resolved(pipeline(text), min_probability=0).text == expected != text
