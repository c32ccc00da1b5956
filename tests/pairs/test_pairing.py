import numpy as np
import pytest
from pairs_corpus import toy_document

from advcoref.core.document import Document, Span, TypedLink, sort_clusters
from advcoref.pairs.link_types import score_link_types
from advcoref.pairs.linking import Linker, close, tune
from advcoref.pairs.mentions import Pairs, tabulate
from advcoref.pairs.sampling import between_links, candidates, from_window, previous_links


def table(*texts):
    """A document for each text, whose letters are one-word mentions and name their chains."""
    documents = []
    for text in texts:
        chains = [[(at, at) for at, found in enumerate(text) if found == letter] for letter in set(text)]
        documents.append(Document(text, (tuple(text),), sort_clusters(chains)))
    return tabulate(documents, [document.mentions for document in documents], "en")


def listed(pairs):
    return list(zip(pairs.antecedents.tolist(), pairs.anaphors.tolist(), strict=True))


def test_the_slides_example_of_training_pairs():
    pairs = listed(between_links(table("abbbacca"), 99, 99, np.random.default_rng(0)))
    assert sorted(pairs[:5]) == [(0, 4), (1, 2), (2, 3), (4, 7), (5, 6)]
    assert sorted(pairs[5:]) == [(1, 4), (2, 4), (3, 4), (5, 7), (6, 7)]


def test_negatives_are_taken_nearest_first():
    pairs = listed(between_links(table("abbbacca"), 99, 4, np.random.default_rng(0)))
    assert sorted(pairs[5:]) == [(2, 4), (3, 4), (5, 7), (6, 7)]


def test_sets_have_the_counts_asked_for_and_smaller_ones_nest():
    documents = list(map(toy_document, range(10)))
    mentions = tabulate(documents, [document.mentions for document in documents], "fr")
    small, big = (between_links(mentions, n, 2 * n, np.random.default_rng(1)) for n in (20, 40))
    coreferent = mentions["chain"][big.antecedents] == mentions["chain"][big.anaphors]
    assert coreferent.tolist() == [True] * 40 + [False] * 80
    assert listed(small)[:20] == listed(big)[:20]
    sample = listed(from_window(mentions, 5, 100, np.random.default_rng(1)))
    assert len(set(sample)) == 100
    assert set(sample) < set(listed(candidates(mentions, 5)))


def test_no_pair_joins_two_documents():
    mentions = table("aba", "", "ab")
    assert listed(candidates(mentions, 5)) == [(0, 1), (1, 2), (3, 4), (0, 2)]
    assert listed(previous_links(mentions)) == [(0, 2)]


@pytest.mark.parametrize(
    ("linker", "antecedent"),
    [
        (Linker("best", 4, 0.5), [0]),
        (Linker("best", 3, 0.5), [2]),  # the nearer of two equals
        (Linker("closest", 4, 0.5), [3]),
        (Linker("closest", 4, 0.7), [2]),
        (Linker("best", 4, 1.0), []),
    ],
)
def test_linking(linker, antecedent):
    pairs = Pairs(np.array([3, 2, 1, 0]), np.full(4, 4))
    assert pairs[linker.choose(pairs, np.array([0.6, 0.8, 0.8, 0.9]))].antecedents.tolist() == antecedent


def test_closure_is_transitive_and_keeps_singletons():
    chains = close(table("abcd", "e"), Pairs(np.array([0, 2]), np.array([2, 3])))
    assert chains == [(((0, 0), (2, 2), (3, 3)), ((1, 1),)), (((0, 0),),)]


def test_tuning_reaches_a_peak_far_from_its_start():
    pairs, scores = Pairs(np.arange(400), np.arange(1, 401)), np.linspace(0, 1, 400)

    def quality(linker):
        return (linker.strategy == "closest") - abs(linker.window - 50) - abs(linker.threshold - 0.1)

    linker, _ = tune(lambda window: (pairs, scores), quality, ("best", "closest"), (3, 5, 10, 20, 50, 100))
    assert linker == Linker("closest", 50, pytest.approx(0.1, abs=0.01))


def test_tuning_finds_the_higher_of_two_peaks():
    pairs, scores = Pairs(np.arange(400), np.arange(1, 401)), np.linspace(0, 1, 400)

    def quality(linker):
        return max(1 - abs(linker.threshold - 0.65), 2 - 10 * abs(linker.threshold - 0.9))

    linker, _ = tune(lambda window: (pairs, scores), quality, ("best",), (10,))
    assert linker.threshold == pytest.approx(0.9, abs=0.01)


def test_a_typed_link_needs_the_right_chain_and_the_right_type():
    a, b, c, d, e = (Span(at, at) for at in range(5))

    def document(*links):
        return Document(
            "d", (tuple("abcde"),), ((a, c, d, e), (b,)), links=tuple(TypedLink(*x) for x in links)
        )

    key = document((c, a, "X"), (d, a, "X"), (e, a, "X"))
    scores = score_link_types([key], [document((c, b, "X"), (d, c, "X"), (e, a, "Y"))])
    assert scores["X"] == pytest.approx({"precision": 50, "recall": 100 / 3, "f1": 40, "links": 3})
    assert scores["Y"] == {"precision": 0, "recall": 0, "f1": 0, "links": 0}
