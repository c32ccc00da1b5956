from dataclasses import replace

import pytest
import tiny
import torch

from advcoref.core.document import Markable
from advcoref.data.corpus import open_corpus
from advcoref.model.creation import create_model
from advcoref.network.architecture import Architecture
from advcoref.training.objective import Objective


def with_markables(document, kind="person"):
    return replace(document, markables=tuple(Markable(*span, 0, kind, "given") for span in document.mentions))


@pytest.fixture
def model():
    torch.manual_seed(0)
    train = [
        with_markables(document, kind)
        for document, kind in zip(tiny.documents(), ("person", "place"), strict=True)
    ]
    return create_model(Architecture(**tiny.SIZES, **tiny.NO_DROPOUT, markables=True), train).double()


def losses(model, document):
    return Objective(model, [], 1.0, 1.0)(tiny.whole(model, [document]))


def test_markables_add_to_the_mention_loss_alone(model):
    document = tiny.documents(1)[0]
    bare, person, place = (
        losses(model, labelled)
        for labelled in (document, with_markables(document), with_markables(document, "place"))
    )
    assert bare.clean == person.clean == place.clean
    assert bare.mention < person.mention != place.mention


def test_a_document_without_them_teaches_their_layers_nothing(model):
    document = tiny.documents(1)[0]
    for labelled, learns in ((document, False), (with_markables(document), True)):
        gradients = tiny.gradients(model, losses(model, labelled).total)
        theirs = [gradient for name, gradient in gradients.items() if "markable" in name.split(".")[1]]
        assert any(gradient.any() for gradient in theirs) == learns


def test_ontogum_s_include_singletons_and_most_of_its_mentions(corpora):
    documents = open_corpus("ontogum").documents("dev")
    markables = {
        (document.doc_key, start, end) for document in documents for start, end, *_ in document.markables
    }
    mentions = {(document.doc_key, *span) for document in documents for span in document.mentions}
    assert len(markables) > 1.8 * len(mentions)
    assert len(markables & mentions) > 0.9 * len(mentions)
