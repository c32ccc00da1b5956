"""The metrics against the reference scorer's figures, and against their definitions spelt out slowly."""

import csv
import random
import time
from itertools import combinations, permutations, product

import pytest
from pytest import approx
from scoring_cases import clusters, document, random_clusters

from advcoref import Document, Span
from advcoref.scoring.clusters import METRICS, score_documents
from advcoref.scoring.overlap import count

# Key, response; then MUC, B3 and CEAF-e as recall and precision fractions; then BLANC F, truncated.
PROBES = [
    ("abc defg", "ab cd fghi", (2, 5, 2, 5), (35 / 12, 7, 4, 8), (1.3, 2, 1.3, 3), 36.76),
    ("ab cd", "ab bcd", (2, 2, 2, 2), (4, 4, 4, 4), (2, 2, 2, 2), 100),
    ("ab cd", "abx cdx", (2, 2, 2, 4), (4, 4, 8 / 3, 6), (1.6, 2, 1.6, 2), 55.76),
    ("ab bcd", "ab cd", (1, 3, 1, 2), (8 / 3, 5, 3.5, 4), (1.8, 2, 1.8, 2), 73.33),
    ("ab", "ab x", (1, 1, 1, 1), (2, 2, 2, 3), (1, 1, 1, 2), 100),
    ("ab x", "ab", (1, 1, 1, 1), (2, 3, 2, 2), (1, 2, 1, 1), 50),
    ("abc", "ab c", (1, 2, 1, 1), (5 / 3, 3, 3, 3), (0.8, 1, 0.8, 2), 50),
    ("a b c", "a b c", (0, 0, 0, 0), (3, 3, 3, 3), (3, 3, 3, 3), 100),
    ("a", "a", (0, 0, 0, 0), (1, 1, 1, 1), (1, 1, 1, 1), 0),
]


def scores(key, response, **options):
    return score_documents([document(key)], [document(response)], **options).scores()


@pytest.mark.parametrize(("key", "response", "muc", "bcubed", "ceafe", "blanc"), PROBES)
def test_probes_of_the_reference_scorer(key, response, muc, bcubed, ceafe, blanc):
    counts = count(clusters(key), clusters(response))
    assert (*counts.muc, *counts.bcubed, *counts.ceafe) == approx((*muc, *bcubed, *ceafe))
    assert 0 <= scores(key, response)["blanc"]["f1"] - blanc < 0.01


def test_the_reference_scorers_own_cases(cli, corpora):
    folder = corpora / "scorer-tests"
    rows = list(csv.DictReader((folder / "observed.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    cases = {(row["key_file"], row["response_file"]) for row in rows}
    found = {case: cli("score", *(folder / name for name in case), "--json").json for case in cases}
    assert (len(cases), len(rows)) == (36, 180)
    for row in rows:
        figures = found[row["key_file"], row["response_file"]][row["metric"].replace("bcub", "bcubed")]
        for name in ("precision", "recall", "f1"):
            assert figures[name] / 100 == approx(float(row[name]), abs=1e-6), row


def test_the_worked_example_of_telliers_slides():
    """{1,2,4,7} {3} {5,6} against {1,2,3,4,7} {5,6}. The slides give the formulas; the sums are done here."""
    expected = {
        "muc": (4 / 5, 1),
        "bcubed": ((4 * 4 / 5 + 1 / 5 + 2) / 7, 1),
        "ceafm": (6 / 7, 6 / 7),
        "ceafe": ((8 / 9 + 1) / 2, (8 / 9 + 1) / 3),
        "blanc": ((7 / 11 + 1) / 2, (1 + 10 / 14) / 2),
        "lea": ((5 * 6 / 10 + 2) / 7, 6 / 7),
    }
    found = scores("abdg c ef", "abcdg ef")
    for name, (precision, recall) in expected.items():
        assert (found[name]["precision"], found[name]["recall"]) == approx((100 * precision, 100 * recall))
    assert found["conll_f1"] == approx(sum(found[name]["f1"] for name in ("muc", "bcubed", "ceafe")) / 3)


def test_lea_on_the_example_of_moosavi_and_strube():
    assert count(clusters("abc defg"), clusters("ab cd fghi")).lea == approx((3 / 3 + 4 / 6, 7, 2 + 4 / 6, 8))


def links(side):
    together = {frozenset(pair) for cluster in side for pair in combinations(cluster, 2)}
    apart = {frozenset(pair) for clusters in combinations(side, 2) for pair in product(*clusters)}
    return together, apart


def best_alignment(key, response, similarity):
    padded = [*response, *[set()] * (len(key) - len(response))]
    return max(sum(map(similarity, key, order)) for order in permutations(padded, len(key)))


def literal_recall(key, response):
    """The numerators of MUC, B3, CEAF-e, CEAF-m and LEA."""
    key, response = [set(cluster) for cluster in key], [set(cluster) for cluster in response]

    def parts(k):
        return [k & r for r in response if k & r] + [{m} for m in k - set().union(*response)]

    def resolved(k):
        return k in response if len(k) == 1 else len(links([k])[0] & links(response)[0]) / len(links([k])[0])

    return (
        sum(len(k) - len(parts(k)) for k in key),
        sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r),
        best_alignment(key, response, lambda k, r: 2 * len(k & r) / (len(k) + len(r))),
        best_alignment(key, response, lambda k, r: len(k & r)),
        sum(len(k) * resolved(k) for k in key),
    )


def random_pairs(number):
    generator = random.Random(0)
    sizes = [(generator.randrange(15), generator.randint(1, 5)) for _ in range(number)]
    return [(random_clusters(generator, *size), random_clusters(generator, *size)) for size in sizes]


def test_counts_equal_the_literal_definitions():
    for key, response in (map(clusters, pair) for pair in random_pairs(400)):
        counts = count(key, response)[:5]
        assert [ratios.recalled for ratios in counts] == approx(literal_recall(key, response))
        assert [ratios.correct for ratios in counts] == approx(literal_recall(response, key))


def test_blanc_counts_sets_of_links_even_when_mentions_repeat():
    generator = random.Random(1)
    for key, response in random_pairs(400):
        key = clusters(" ".join(w + "".join(generator.choices("abcd", k=len(w) % 3)) for w in key.split()))
        response = clusters(
            " ".join(w + "".join(generator.choices("xy", k=len(w) % 3)) for w in response.split())
        )
        counts = count(key, response)
        for ratios, gold, found in zip(counts[-2:], links(key), links(response), strict=True):
            assert ratios == (len(gold & found), len(gold), len(gold & found), len(found))


def test_order_does_not_matter_and_swapping_sides_swaps_precision_and_recall():
    for key, response in random_pairs(100):
        forward, backward = count(clusters(key), clusters(response)), count(clusters(response), clusters(key))
        assert sum(count(clusters(key[::-1]), clusters(response[::-1])), ()) == approx(sum(forward, ()))
        assert sum((ratios[2:] + ratios[:2] for ratios in backward), ()) == approx(sum(forward, ()))


def test_perfect_and_empty_responses():
    for name in METRICS:
        assert set(scores("abc de f", "abc de f")[name].values()) == {100}
        assert set(scores("abc de f", "")[name].values()) == set(scores("", "ab")[name].values()) == {0}


def test_singletons_are_dropped_from_both_sides():
    assert scores("ab c de", "abc x yy", singletons=False)["bcubed"] == scores("ab de", "abc")["bcubed"]


def test_a_book_scores_in_seconds():
    generator = random.Random(0)

    def book():
        chains = [[] for _ in range(3000)]
        for word in range(30_000):  # half of the mentions belong to ten protagonists
            chains[generator.randrange(10 if word % 2 else 3000)].append(Span(word, word))
        return [Document("book", (), tuple(map(tuple, chains)))]

    key, response, started = book(), book(), time.process_time()
    assert score_documents(key, response).scores()["mentions"]["f1"] == 100
    assert time.process_time() - started < 10
