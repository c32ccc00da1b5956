"""The head-first network against its literal equations, in float64 with dropout off."""

import math
from dataclasses import replace

import literal
import pytest
import tiny
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from advcoref import CorefConfig, CorefModel
from advcoref.adversarial.sets import parse_adversary
from advcoref.core.document import Document, Markable, Span, Syntax, sort_clusters
from advcoref.network.batching import BATCHINGS, VARIABLE
from advcoref.network.ensemble import MEMBER_FIELDS
from advcoref.network.head_first.heads import find_heads
from advcoref.training.config import Schedule
from advcoref.training.objective import Objective
from advcoref.training.windows import plan_epoch, window_batch

EXACT = {"rtol": 1e-8, "atol": 1e-9}


def with_markables(document):
    spans = [*document.mentions[::2], Span(0, 0)]
    kinds = ["person", "place"] * len(spans)
    return replace(
        document, markables=tuple(Markable(*s, 0, k, "new") for s, k in zip(spans, kinds, strict=False))
    )


@pytest.fixture
def network_model(tiny_encoder):
    return tiny.head_first(tiny_encoder, markables=True, train=list(map(with_markables, tiny.documents(4))))


def bound_scores(network, document, states, head):
    """{word: (its score as the mention's first, and as its last)}."""
    first, last = next(span for span in document.sentence_spans if span.start <= head <= span.end)
    scorer, scores = network.bounds_scorer, {}
    for word in range(max(first, head - 12), min(last, head + 30) + 1):
        context = [states[n] if first <= n <= last else 0 * states[0] for n in (word - 1, word, word + 1)]
        hidden = scorer.from_head(states[head]) + scorer.from_bound(torch.cat(context))
        scores[word] = scorer.output((hidden + scorer.offsets[word - head + 12]).relu())
    return {w: s[0] for w, s in scores.items() if w <= head}, {
        w: s[1] for w, s in scores.items() if w >= head
    }


def link_loss(model, document, spans, g, chain_of):
    network, words = model.network, [word.casefold() for word in document.words]
    tables = network.antecedent_scorer.features.tables
    sentence_of = [n for n, sentence in enumerate(document.sentences) for _ in sentence]
    genre = model.config.genres.index(document.genre) + 1
    mention = literal.ffnn(model, network.mention_scorer, g)
    antecedents, coarse = literal.coarse_scores(model, g, mention)

    def features(i, j):
        (start, end, head), (other_start, other_end, other_head) = spans[i], spans[j]
        phrase, other = words[start : end + 1], words[other_start : other_end + 1]
        shared = (words[head] in other) + 2 * (words[other_head] in phrase)
        speakers = [document.speakers and document.speakers[n] for n in (start, other_start)]
        rows = {
            "speaker": 0 if None in speakers else 1 + (speakers[0] == speakers[1]),
            "genre": genre,
            "distance": literal.bucket(torch.tensor(i - j)),
            "match": 4 if phrase == other else 5 if words[head] == words[other_head] else shared,
            "sentences": literal.bucket(torch.tensor(sentence_of[start] - sentence_of[other_start])),
        }
        return [tables[name].weight[row] for name, row in rows.items()]

    loss = 0
    for i, (_, _, head) in enumerate(spans):
        scores, correct = [g.new_zeros(())], []
        for slot, j in enumerate(antecedents[i].tolist()):
            if j < i:
                pair = torch.cat([g[i], g[j], g[i] * g[j], *features(i, j)])
                scores.append(coarse[i, slot] + literal.ffnn(model, network.antecedent_scorer.scorer, pair))
                correct.append(head in chain_of and chain_of[head] == chain_of.get(spans[j][2]))
        loss = loss - torch.stack(scores).softmax(0)[torch.tensor([not any(correct), *correct])].sum().log()
    return loss


def total_loss(model, document, eps, alpha):
    network = model.network
    states, _ = literal.word_states(model, document, literal.word_inputs(model, document))
    logits = network.word_scorer(states)
    spans = []
    for head in logits[:, 0].topk(math.floor(0.3 * len(states))).indices.tolist():
        firsts, lasts = bound_scores(network, document, states, head)
        spans.append((max(firsts, key=firsts.get), max(lasts, key=lasts.get), head))
    spans.sort()
    vectors = []
    for start, end, head in spans:
        width = network.widths[literal.bucket(torch.tensor(end - start))]
        vectors.append(
            torch.cat([states[head], network.from_bounds(torch.cat([states[start], states[end]])) + width])
        )
    g = torch.stack(vectors)

    def by_width(phrases):
        return sorted(phrases, key=lambda phrase: phrase[1] - phrase[0])

    head_of = find_heads(document, [*document.mentions, *(Span(*m[:2]) for m in document.markables)], "en")
    markable_at = {head_of[marked[:2]]: marked for marked in by_width(document.markables)}
    mention_at = {head_of[span]: span for span in by_width(document.mentions)}
    chain_of = {
        head: n for n, chain in enumerate(document.clusters) for head, s in mention_at.items() if s in chain
    }

    loss = link_loss(model, document, spans, g, chain_of)
    if eps:
        (gradient,) = torch.autograd.grad(loss, g, retain_graph=True)
        delta = (eps * gradient / gradient.norm(dim=1, keepdim=True)).nan_to_num(0)
        loss = alpha * loss + (1 - alpha) * link_loss(model, document, spans, g + delta, chain_of)
    for word, scores in enumerate(logits):
        loss = loss - 0.5 * F.logsigmoid(scores[0] if word in mention_at else -scores[0])
        loss = loss - F.logsigmoid(scores[1] if word in markable_at else -scores[1])
        if word in markable_at:
            loss = loss - 0.3 * scores[2:].log_softmax(0)[["person", "place"].index(markable_at[word].type)]
        if phrase := mention_at.get(word) or markable_at.get(word):
            for side, bound in zip(bound_scores(network, document, states, word), phrase[:2], strict=True):
                miss = torch.stack(list(side.values())).logsumexp(0) - side[bound]
                loss = loss + (0.5 if word in mention_at else 0.25) * miss
    return loss


def with_links(model, document):
    """Gold chains among the heads that the model keeps, and its own mentions elsewhere."""
    heads = model(tiny.whole(model, [document])).links.spans.heads.tolist()
    chains = [[(head, head) for head in heads[first::4]] for first in (0, 1)]
    wider = [span for span in document.mentions if span.start < span.end]
    return with_markables(replace(document, clusters=sort_clusters([*chains, wider])))


@pytest.mark.parametrize("eps", [0, 0.3])
@pytest.mark.parametrize("batching", BATCHINGS)
def test_a_batch_s_loss_and_gradients_are_the_sum_of_the_equations(network_model, eps, batching, monkeypatch):
    monkeypatch.setenv(VARIABLE, batching)
    tiny.shrink_blocks(monkeypatch, anaphors=5, pairs=17, products=24)
    model, adversaries = network_model, parse_adversary(f"fgsm-span:eps={eps}" if eps else "none").perturbers
    documents = [with_links(model, document) for document in tiny.documents(2)]
    found = Objective(model, adversaries, 0.6, 1.0)(tiny.whole(model, documents)).total
    expected = sum(total_loss(model, document, eps, 0.6) for document in documents)
    assert_close(found, expected, **EXACT)
    assert_close(tiny.gradients(model, found), tiny.gradients(model, expected), **EXACT)


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the old mill", "mill"),
        ("the mayor of a small town", "mayor"),
        ("Ann 's", "Ann"),
        ("Ann and Bob", "and"),
        ("Ann , Bob , or the twins", "or"),
        ("a chemist , who sang and danced", "chemist"),
    ],
)
def test_without_trees_a_rule_gives_the_head(phrase, head):
    words = tuple(phrase.split())
    (found,) = find_heads(Document("d", (words,)), [Span(0, len(words) - 1)], "en").values()
    assert words[found] == head


def test_a_window_keeps_its_trees_and_unpredictable_mentions_are_counted(tiny_encoder):
    words, parents = ("See", "tea", "leaves", "plus", "cups"), (-1, 2, 0, 4, 2)
    relations = ("root", "compound", "obj", "cc", "conj")
    syntax = tuple(
        Syntax(head=parent if parent < 0 else first + parent, relation=relation)
        for first in (0, 5)
        for parent, relation in zip(parents, relations, strict=True)
    )
    clusters = sort_clusters([[(1, 4), (6, 9)], [(1, 2), (2, 2)], [(4, 5), (9, 9)]])
    document, model = Document("d", (words, words), clusters, syntax=syntax), tiny.head_first(tiny_encoder)
    ((window,),) = plan_epoch([document], Schedule(), seed=0, epoch=0, per_step=1)
    (second,) = window_batch(model, [window._replace(start=5)]).documents
    assert find_heads(second, [Span(1, 4), Span(1, 2)], "en") == {(1, 4): 3, (1, 2): 2}
    (caveat,) = model.network.caveats([document])
    assert [int(word) for word in caveat.split() if word.isdigit()] == [6, 1, 1]


def test_a_book_s_pieces_and_given_mentions_are_linked_as_a_whole(tiny_encoder, monkeypatch):
    model, (document,) = tiny.head_first(tiny_encoder, encoder="none"), tiny.documents(1, words=150)
    whole = [model.link([document], mentions)[0] for mentions in (None, [document.mentions])]
    monkeypatch.setattr("advcoref.network.packing.PIECE_WORDS", 50)
    tiny.shrink_blocks(monkeypatch, words=50)
    for links, mentions in zip(whole, (None, [document.mentions]), strict=True):
        (pieces,) = model.link([document], mentions)
        assert [link[::2][:2] for link in pieces] == [link[::2][:2] for link in links]
    assert [link.mention for link in whole[1]] == document.mentions


@pytest.mark.parametrize("spec", ["fgsm-span", "fgsm-char", "fgsm-input", "pgd:site=layer1", "vat", "awp"])
def test_an_ensemble_of_twins_is_one_of_them_and_takes_every_adversary(network_model, spec):
    one, documents = network_model, tiny.documents(2)
    member = {name: getattr(one.config, name) for name in MEMBER_FIELDS}
    twins = CorefModel(CorefConfig(**one.config.to_dict() | {"members": [member] * 2})).double()
    twins.encoder = one.encoder
    for network in twins.network.members:
        network.load_state_dict(one.network.state_dict())
    assert twins.link(documents) == one.link(documents)
    objective = Objective(twins.train(), parse_adversary(spec, eps=0.01).perturbers, 0.5, 1)
    losses = objective(tiny.whole(twins, documents))
    assert losses.adversarial != losses.clean
    assert all(gradient.isfinite().all() for gradient in tiny.gradients(twins, losses.total).values())
