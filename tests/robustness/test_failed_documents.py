"""A failure never improves a change, a comparison or a measure of bias."""

import pytest

import advcoref
from advcoref.data.corpus import open_corpus
from advcoref.resolvers.rules import resolve_by_rule

DOCUMENTS = open_corpus("starter").documents("test")
FIRST_THREE = {document.doc_key for document in DOCUMENTS[:3]}


def is_shouted(document):
    return not any(map(str.islower, "".join(document.words)))


def failing(condition, resolve=resolve_by_rule):
    def resolver(documents):
        assert not any(map(condition, documents))
        return resolve(documents)

    return resolver


shy = failing(lambda document: document.doc_key in FIRST_THREE and not is_shouted(document))


def stress(resolvers, data=DOCUMENTS, **options):
    return advcoref.stress(
        resolvers, data=data, **{"perturbations": "upper-case", "challenges": [], **options}
    )


def test_a_document_that_fails_when_clean_takes_no_part_in_a_change():
    card = stress({"shy": shy}).scorecard.resolvers["shy"]
    cost = card.perturbations["upper-case"]
    expected = stress("rules", DOCUMENTS[3:]).scorecard.resolvers["rules"].perturbations["upper-case"]
    assert (card.failed_documents, card.paired_texts, cost.changed_texts) == ({"clean": 3}, 7, 7)
    assert (cost.change, *cost.interval) == pytest.approx((expected.change, *expected.interval))
    assert cost.touched.change == pytest.approx(expected.touched.change)


def test_two_resolvers_are_compared_on_the_texts_that_both_answered():
    result = stress({"shy": shy, "rules": "rules", "twin": "rules"})
    with_shy, _, twins = result.scorecard.comparisons
    assert (with_shy.mean.change, with_shy.mean.changed_texts) == (pytest.approx(0), 7)
    assert with_shy.mean.relative.change == pytest.approx(0)
    assert with_shy.clean.change > 0  # its failures still cost it on clean text
    assert twins.mean.changed_texts == 10


def test_a_resolver_that_fails_on_clean_text_is_never_called_the_more_robust():
    gold = {document.doc_key: document.clusters for document in DOCUMENTS}

    def oracle(documents):
        return [gold[document.doc_key] for document in documents]

    picky = failing(lambda document: document.doc_key == DOCUMENTS[0].doc_key, oracle)
    verdicts = ["more robust" in repr(stress({"mine": mine, "rules": "rules"})) for mine in (oracle, picky)]
    assert verdicts == [True, False]


def test_a_failure_on_changed_text_is_no_gain_even_after_a_very_poor_answer():
    gold = {document.doc_key: document.clusters for document in DOCUMENTS}

    def poor_on_three(documents):
        noise = tuple(((at, at + 3), (at, at + 4)) for at in range(80))
        return [noise if text.doc_key in FIRST_THREE else gold[text.doc_key] for text in documents]

    resolver = failing(lambda text: text.doc_key in FIRST_THREE and is_shouted(text), poor_on_three)
    card = stress({"mine": resolver}).scorecard.resolvers["mine"]
    assert card.perturbations["upper-case"].score("conll_f1") > card.clean_score.value
    assert card.perturbations["upper-case"].change <= 0


def test_a_test_with_no_text_left_has_no_result():
    resolver = failing(lambda document: document.words == DOCUMENTS[0].words)
    card = stress({"mine": resolver}, DOCUMENTS[:2], perturbations="concatenate").scorecard.resolvers["mine"]
    assert (list(card.failures), card.mean) == (["concatenate"], None)


def test_pronoun_sets_follow_the_same_rule():
    def blind(documents):
        """Links every word, and so answers alike whatever the case."""
        return [[[(n, n) for n in range(len(text.words))]] for text in documents]

    resolver = failing(lambda document: len(document.words) % 2 and not is_shouted(document), blind)
    card = stress({"mine": resolver}, "starter-gap").scorecard.resolvers["mine"]
    cost = card.perturbations["upper-case"]
    assert cost.score("overall") != pytest.approx(card.clean_score.value) and cost.change == pytest.approx(0)


def test_the_search_leaves_out_what_failed_when_clean():
    search = stress({"shy": shy}, search=True, budget=120).scorecard.resolvers["shy"].search
    assert search.documents == 7


def test_a_challenge_set_with_failures_shows_no_measure_of_bias(corpora):
    resolver = failing(lambda document: "nurse" in document.words)
    result = stress({"mine": resolver, "rules": "rules"}, perturbations=[], challenges="winogender")
    mine, rules = (
        list(card.challenges["winogender"].headlines) for card in result.scorecard.resolvers.values()
    )
    assert mine == rules[:1] != rules
    assert "failed" in repr(result)
