"""From a resolver's clusters to GAP's answers."""

import pytest
from scoring_cases import gap_example

from advcoref import AdvcorefError, Span
from advcoref.evaluation.benchmark import PreparedBenchmark
from advcoref.evaluation.catalogue import GAP
from advcoref.text import heads
from advcoref.text.pipelines import load_pipeline

# 0 The  1 painter  2 Ann  3 Lee  4 -  5 Ortiz  6 met  7 Eve  8 's  9 son  10 before  11 she  12 left  13 .
EXAMPLE = gap_example("The painter [Ann Lee-Ortiz] met [Eve]'s son before [she] left.")
TREE = {0: 1, 1: 6, 2: 5, 3: 5, 4: 5, 5: 1, 6: None, 7: 9, 8: 7, 9: 6, 10: 12, 11: 12, 12: 6, 13: 6}
SHE = (11, 11)


def benchmark(example, rule="head"):
    return PreparedBenchmark(GAP.test_set([example], rule))


def predicting(*clusters):
    return lambda documents: (
        [tuple(tuple(Span(*m) for m in cluster) for cluster in clusters)] * len(documents)
    )


@pytest.mark.parametrize(
    ("clusters", "by_head", "by_containment"),
    [
        ([[(2, 5), SHE]], (True, False), (True, False)),
        ([[(0, 5), SHE]], (True, False), (True, False)),
        ([[(0, 1), SHE]], (True, False), (False, False)),  # the root's parent, in apposition
        ([[(2, 2), SHE]], (False, False), (True, False)),  # inside the name, and not its root
        ([[(7, 8), SHE]], (False, True), (False, True)),
        ([[(2, 5), (7, 7), SHE]], (True, True), (True, True)),
        (
            [[(0, 5), SHE], [(2, 5), (9, 9)]],
            (False, False),
            (True, False),
        ),  # the last matching mention decides
        ([[(2, 5), (11, 12)]], (False, False), (False, False)),  # the pronoun must be a mention by itself
        ([], (False, False), (False, False)),
    ],
)
def test_both_rules(monkeypatch, clusters, by_head, by_containment):
    parse = "advcoref.evaluation.tasks.pronouns.find_heads"
    monkeypatch.setattr(parse, lambda documents, spans: ([heads.Tree(documents[0].words, TREE)], "given"))
    for rule, expected in (("head", by_head), ("containment", by_containment)):
        assert benchmark(EXAMPLE, rule=rule)(predicting(*clusters)).predictions == {"row": expected}


def test_the_parser_finds_the_name_under_a_longer_mention():
    if not load_pipeline("en"):
        pytest.skip("en_core_web_sm is not installed")
    example = gap_example("It rained. [Ann], a friend of the poet [Eve], said that [she] was cold.")
    result = benchmark(example)(predicting([(3, 10), (14, 14)]))
    assert result.predictions == {"row": (True, False)}
    assert result.to_json()["heads"].startswith("spaCy en_core_web_sm")


def test_without_the_parser_the_result_names_the_rule_that_stood_in(monkeypatch):
    monkeypatch.setattr(heads, "load_pipeline", lambda language: None)
    result = benchmark(EXAMPLE)(predicting([(0, 5), SHE]))
    assert (result.scores["overall"]["f1"], result.details["heads"]) == (100, heads.HEAD_RULE)


def test_an_unknown_rule():
    with pytest.raises(AdvcorefError, match="Did you mean 'head'"):
        benchmark(EXAMPLE, rule="heads")
