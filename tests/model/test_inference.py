from dataclasses import replace

import pytest
import tiny
import torch
from torch.testing import assert_close

from advcoref import AdvcorefError, CorefModel, Document, Span
from advcoref.network import packing as excerpts
from advcoref.prediction.links import Link, chain_links
from advcoref.training.objective import Objective


def assert_same_links(found, expected):
    for links, other in zip(found, expected, strict=True):
        assert [(x.mention, x.antecedent) for x in links] == [(x.mention, x.antecedent) for x in other]
        assert [link.score for link in links] == pytest.approx([link.score for link in other], abs=1e-5)


def test_a_list_of_documents_equals_one_at_a_time(any_model):
    documents = [*tiny.documents(3)[::-1], Document("empty", ()), Document("one", (("Hi",), ()))]
    assert_same_links(any_model.link(documents), [any_model.link([document])[0] for document in documents])
    assert any_model.resolve(documents[3:]) == [(), ()]
    assert any_model.training


def test_save_and_load_give_equal_predictions(any_model, tmp_path):
    if any_model.encoder:
        any_model.encoder.merge_adapters()  # as a run does before it saves
    any_model.float().save_pretrained(tmp_path)
    loaded = CorefModel.from_pretrained(tmp_path)
    assert_same_links(loaded.link(tiny.documents()), any_model.link(tiny.documents()))
    assert_close(loaded.state_dict(), any_model.state_dict(), rtol=0, atol=0)
    frozen = [{name for name, p in m.named_parameters() if not p.requires_grad} for m in (loaded, any_model)]
    assert frozen[0] == frozen[1]


def test_encoding_in_pieces_still_links_the_whole_document(monkeypatch):
    model, documents = tiny.model(), tiny.documents(1, words=250)
    expected = model.link(documents)
    monkeypatch.setattr(excerpts, "PIECE_WORDS", 60)
    tiny.shrink_blocks(monkeypatch, words=60)
    assert_same_links(model.link(documents), expected)
    assert any(link.mention.start - link.antecedent.start > 60 for link in expected[0][1:])


@pytest.mark.parametrize("coarse_scorer", ["none", "bilinear"])
def test_reach_bounds_how_far_back_a_link_goes(coarse_scorer):
    model = tiny.model(coarse_scorer=coarse_scorer, antecedents=30)

    def furthest():
        links = model.link(tiny.documents(1, words=200))[0]
        return max(link.mention.start - link.antecedent.start for link in links if link.antecedent)

    assert furthest() > 10
    model.config.antecedent_reach = 10
    assert furthest() <= 10


def test_given_mentions_replace_pruning_and_may_be_wide():
    model, documents = tiny.model(), tiny.documents(2)
    links = model.link(documents, [[(20, 20), (0, 12), (20, 20)], []])
    assert [(link.mention, link.antecedent) for link in links[0]] == [((0, 12), None), ((20, 20), (0, 12))]
    assert links[1] == []
    with pytest.raises(AdvcorefError, match=r"Mention \[39, 40\] is outside"):
        model.link(documents[:1], [[(39, 40)]])


def test_odd_words_and_a_sentence_longer_than_the_encoder_reads(tiny_encoder):
    model = tiny.model(encoder=tiny_encoder, span_ratio=1.0, max_width=1)
    words = ("\u200b", "#", "|", "New York", "[SEP]", "x" * 90, "🙂", *["word"] * 300)
    links = model.link([Document("odd", (words,))])[0]
    assert [link.mention.start for link in links] == list(range(len(words)))
    assert all(torch.tensor([link.score for link in links[1:]]).isfinite())


def test_links_chain_above_the_threshold_and_singletons_need_a_positive_score():
    a, b, c, d, e = (Span(n, n) for n in range(5))
    links = [
        Link(a, -1.0, None, -torch.inf, 0.0),
        Link(b, 2.0, a, -0.5, 0.3),
        Link(c, -1.0, a, 3.0, 0.9),
        Link(d, -1.0, c, 0.5, 0.5),
        Link(e, -1.0, b, -4.0, 0.0),
    ]
    assert chain_links(links, 0, singletons=False) == ((a, c, d),)
    assert chain_links(links, 1, singletons=False) == ((a, c),)
    assert chain_links(links, -1, singletons=False) == ((a, b, c, d),)
    assert chain_links(links, 0, singletons=True) == ((a, c, d), (b,))


def test_the_model_can_overfit_one_document():
    model = tiny.model(lstm_layers=1, residual=True, ffnn_size=32, span_ratio=0.5, antecedents=30).float()
    document = tiny.documents(1, words=70)[0]
    chains = (tuple(span for span in chain if span.end - span.start < 4) for chain in document.clusters)
    document = replace(document, clusters=tuple(chain for chain in chains if len(chain) > 1))
    assert len(document.clusters) > 1
    objective, optimiser = Objective(model, [], 1, 1), torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimiser.zero_grad()
        objective(tiny.whole(model, [document])).total.backward()
        optimiser.step()
    assert model.resolve([document]) == [document.clusters]
