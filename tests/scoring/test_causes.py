from dataclasses import replace
from random import Random

import pytest

from advcoref import Document
from advcoref.core.document import sort_clusters
from advcoref.data.formats import write_documents
from advcoref.scoring.causes import CAUSES, count_errors, diagnose, mending_gains
from advcoref.scoring.clusters import conll_f1, count_clusters

TEXT = "Ann Lee fed her dog . She saw Bob . He liked the dog . It slept"
ANN, HER, DOG, SHE, BOB, HE, THE_DOG, IT = (
    (0, 1),
    (3, 3),
    (3, 4),
    (6, 6),
    (8, 8),
    (10, 10),
    (12, 13),
    (15, 15),
)
GOLD = [[ANN, HER, SHE], [DOG, THE_DOG, IT], [BOB, HE]]
KEY = Document("d", (tuple(TEXT.split()),), sort_clusters(GOLD))


def errors(response, key=KEY):
    found = count_errors([key], [sort_clusters(response)])
    return {
        cause: {name: n for name, n in counts.items() if n}
        for cause, counts in found.items()
        if counts["total"]
    }


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (GOLD, {}),
        ([[ANN, HER], *GOLD[1:]], {"missed": {"total": 1, "pronoun": 1, "1-10": 1}}),
        ([*GOLD[:2], [BOB, HE, (16, 16)]], {"extra": {"total": 1, "noun": 1, "1-10": 1}}),
        ([[(1, 1), HER, SHE], *GOLD[1:]], {"bounds": {"total": 1, "name": 1, "first": 1}}),
        ([GOLD[0], [DOG], [THE_DOG, IT], GOLD[2]], {"split": {"total": 1, "noun": 1, "1-10": 1}}),
        ([GOLD[0] + GOLD[2], GOLD[1]], {"merged": {"total": 1, "name": 1, "1-10": 1}}),
    ],
)
def test_one_slip_is_one_error(response, expected):
    assert errors(response) == expected


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ([[ANN, HER], *GOLD[1:]], "missed"),
        (GOLD[1:], "missed"),
        ([*GOLD[:2], [BOB, HE, (14, 14)]], "extra"),
        ([[(1, 1), HER, SHE], *GOLD[1:]], "bounds"),
        ([GOLD[0], [DOG], [THE_DOG, IT], GOLD[2]], "split"),
        ([GOLD[0] + GOLD[2], GOLD[1]], "merged"),
    ],
)
def test_mending_the_only_cause_gains_all_that_is_missing(response, cause):
    response = sort_clusters(response)
    missing = 100 - conll_f1(count_clusters([KEY.clusters], [response], singletons=True)[0])
    gains = mending_gains([diagnose(KEY, response)], marks_singletons=False)
    assert missing > 0 and gains == pytest.approx(dict.fromkeys(CAUSES, 0) | {cause: missing})


@pytest.mark.parametrize("seed", range(30))
def test_mending_removes_its_cause_and_mending_all_gives_the_gold(seed):
    random = Random(seed)
    spans = random.sample([(start, start + width) for start in range(15) for width in range(2)], 12)
    spans = sorted({*spans, *random.sample(KEY.mentions, 5)}, key=lambda _: random.random())
    answer = sort_clusters(spans[n::4] for n in range(4))
    for cause in CAUSES:
        assert not errors(diagnose(KEY, answer).mended(cause)).get(cause)
    for cause in ("bounds", "extra", "merged", "split", "missed"):
        answer = diagnose(KEY, answer).mended(cause)
    assert answer == KEY.clusters


def test_a_pronoun_is_no_wrong_bound_of_the_phrase_that_it_opens():
    key = replace(KEY, clusters=sort_clusters([GOLD[1]]))
    assert errors([[HER, THE_DOG, IT]], key).keys() == {"missed", "extra"}


def test_distance_is_in_words():
    key = Document("d", (("it",) * 400,), sort_clusters([[(n, n) for n in (0, 10, 21, 72, 273)]]))
    counts = {"first": 1, "1-10": 1, "11-50": 1, "51-200": 1, "201+": 1}
    assert errors([], key) == {"missed": {"total": 5, "pronoun": 5, **counts}}


def test_report_sorts_the_errors_of_any_pair_of_files(cli, tmp_path):
    key, response, page = (tmp_path / name for name in ("key.conll", "<b>.jsonl", "errors.html"))
    write_documents([KEY], key)
    write_documents([replace(KEY, clusters=sort_clusters([GOLD[0] + GOLD[2], GOLD[1]]))], response)
    found = cli("report", key, response, "--json").json
    assert found["scores"] == cli("score", key, response, "--json").json
    assert [counts["total"] for counts in found["errors"].values()] == [0, 0, 0, 0, 1]
    assert "Merged entities" in cli("report", key, response, "--out", page).stdout
    assert "&lt;b&gt;.jsonl" in page.read_text("utf-8") and "slept" in page.read_text("utf-8")
    assert cli("report", key, response, "--out", page, "--passages", "0").status == 0
    assert "slept" not in page.read_text("utf-8")
    assert cli("report", "starter-gap", response).status == 2
