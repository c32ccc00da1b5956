import pytest

from advcoref import Document, Edit, Span
from advcoref.data.corpus import open_corpus
from advcoref.resolvers.rules import resolve_by_rule
from advcoref.robustness.battery import prepare_battery
from advcoref.robustness.links import find_breaks
from advcoref.robustness.moves import Move, fitting, make_moves
from advcoref.robustness.scorecard import make_scorecard
from advcoref.robustness.shrinking import Shrinker
from advcoref.robustness.worst_case import SearchSettings

SPECS = ["typos", "upper-case", "lower-case", "disfluencies", "transcript", "distractor"]


@pytest.fixture(scope="module")
def battery():
    return prepare_battery(open_corpus("starter"), perturbations=SPECS, challenges=[])


def search(battery, budget):
    asked = []

    def resolver(documents):
        asked.extend(documents)
        return resolve_by_rule(documents)

    card = make_scorecard(battery, {"r": resolver}, search=SearchSettings(budget)).resolvers["r"]
    return card.search.to_json(), len(asked) - sum(len(texts) for _, texts in battery.inputs())


def test_it_beats_random_edits_of_the_same_size_and_repeats(battery):
    found, _ = search(battery, 200)
    assert found["changed_words"] == found["random"]["changed_words"] < 2.5
    assert found["change"] < 4 * found["random"]["change"]
    assert found["against_random"]["interval"][1] < -3
    assert (
        sum(
            example["minimal"] and example["edits"] == 1 and example["sentences"] <= 2
            for example in found["examples"]
        )
        >= 5
    )
    assert search(battery, 200)[0] == found


@pytest.mark.parametrize("budget", [10, 11, 23, 57])
def test_it_keeps_within_its_budget(battery, budget):
    found, calls = search(battery, budget)
    assert budget // 2 < calls == found["calls"] <= budget


def test_shrinking_keeps_just_the_edits_and_sentences_that_it_takes():
    """This resolver needs a far sentence to be right at all, and fails only under two edits together."""

    def resolve(document):
        words = document.words
        works = "key" in words and not {"X1", "X17"} <= set(words)
        return (tuple(Span(n, n) for n, word in enumerate(words) if word == "it"),) if works else ()

    words = [f"w{n}" for n in range(60)]
    words[30], words[40], words[58] = "it", "it", "key"
    document = Document(
        "d", tuple(zip(words[::2], words[1::2], strict=True)), ((Span(30, 30), Span(40, 40)),)
    )
    moves = [Move("x", (Edit.replace(n, f"X{n}"),)) for n in range(1, 56, 2)]
    after = make_moves(0, document, moves)
    (found,) = find_breaks(0, document, resolve(document), after, resolve(after.document))
    asking, answer = (shrinker := Shrinker(document, moves, after, found)).run(), None
    with pytest.raises(StopIteration):
        while True:
            answer = resolve(asking.send(answer))
    assert shrinker.is_minimal
    assert " ".join(shrinker.example.after.document.words) == "w0 X1 w16 X17 it w31 it w41 key w59"


def test_moves_that_overlap_or_do_not_fit_are_passed_over():
    wide, inside, before, large = (
        Move("x", edits)
        for edits in ((Edit(1, 3, ["a"]),), (Edit.insert(2, "b"),), (Edit.insert(1, "c"),), (Edit(5, 9, []),))
    )
    assert fitting([wide, inside, large, before], 4) == [wide, before]


def test_it_runs_on_the_default_perturbations(cli):
    outcome = cli("stress", "rules", "--data=starter", "--no-challenges", "--search", "--budget=60", "--json")
    assert outcome.json["resolvers"]["rules"]["search"]
