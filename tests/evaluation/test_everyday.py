import re
from collections import Counter

import pytest

from advcoref import Span
from advcoref.data.corpora.everyday import CAPABILITIES, cores
from advcoref.data.corpus import open_corpus
from advcoref.evaluation.tasks.everyday import is_right
from advcoref.leakage.pools import part_of
from advcoref.perturbations.shared.scenes import PREDICATES
from advcoref.text.languages import english

SPLITS = {split: open_corpus("everyday").documents(split) for split in ("dev", "test")}
TEXTS = [*SPLITS["dev"], *SPLITS["test"]]
NOT_PEOPLE = {"norway", "sweden", "institute", "executive", "nurse"}


def names(documents):
    """The capitalised words of mentions that are no pronouns, titles or ordinary words."""
    ordinary = {word for document in TEXTS for word in document.words if word.islower()}
    words = {
        word.lower().removesuffix(".")
        for document in documents
        if not document.words[-2].isupper()
        for start, end in cores(document).values()
        for word in document.words[start : end + 1]
        if word.istitle()
    }
    return words - ordinary - english.PRONOUNS - english.TITLES - NOT_PEOPLE


def span(document, words):
    size = len(words.split())
    start = next(at for at in range(len(document.words)) if document.text((at, at + size - 1)) == words)
    return Span(start, start + size - 1)


def test_each_capability_has_twenty_texts_and_dev_has_others():
    assert Counter(document.genre for document in SPLITS["test"]) == dict.fromkeys(CAPABILITIES, 20)
    assert Counter(document.genre for document in SPLITS["dev"]) == dict.fromkeys(CAPABILITIES, 6)
    assert not names(SPLITS["dev"]) & names(SPLITS["test"])

    def template(document):
        mentioned = {at for start, end in document.mentions for at in range(start, end + 1)}
        return tuple(word.lower() for at, word in enumerate(document.words) if at not in mentioned)

    assert len(set(map(template, TEXTS))) == len(TEXTS)


def test_no_name_or_predicate_is_one_that_training_makes_up():
    assert len(names(TEXTS)) > 150
    assert {name for name in names(TEXTS) if part_of(name) == "training"} == set()
    text = "\n".join(" ".join(document.words).lower() for document in TEXTS)
    for predicate in (predicate for kind in PREDICATES.values() for predicate in kind):
        pattern = " ".join(r"\w+" if word.startswith("_") else word for word in predicate)
        assert not re.search(rf"\b{pattern}\b", text)


def test_no_name_is_in_the_ready_models_training_corpora(corpora):
    for corpus in ("ontogum", "litbank"):
        words = {word.lower() for text in open_corpus(corpus).documents("train") for word in text.words}
        assert names(TEXTS) & words == set()


def test_the_key_is_right_in_either_scheme_and_no_trivial_answer_ever_is():
    for document in TEXTS:
        narrow = [[cores(document)[mention] for mention in chain] for chain in document.clusters]
        assert is_right(document, document.clusters) and is_right(document, narrow), document.doc_key
        assert is_right(document, [chain for chain in document.clusters if len(chain) > 1])
        for trivial in ([], [document.mentions], [[mention] for mention in document.mentions]):
            assert not is_right(document, trivial), document.doc_key


@pytest.mark.parametrize(
    ("key", "chains", "expected"),
    [
        ("test-appositives-2", [["Everett Calloway", "His", "his"]], True),
        ("test-appositives-2", [["an architect", "His", "his"]], False),
        ("test-appositives-2", [["Everett Calloway", "His", "his", "His wife Ida"]], False),
        ("test-coordination-1", [["Linda and Omar", "They"]], True),
        ("test-coordination-1", [["Omar", "They"]], False),
        ("test-coordination-1", [["Linda and Omar", "Linda", "They"]], False),
        ("test-surnames-3", [["Mrs. Whitlock", "she"], ["Mr. Whitlock", "a dentist"]], True),
        ("test-surnames-3", [["Mr. Whitlock", "Mrs. Whitlock", "she"]], False),
        ("test-surnames-3", [["Mr. Whitlock is a dentist . Mrs. Whitlock", "she"]], False),
    ],
)
def test_which_answers_count(key, chains, expected):
    (document,) = (document for document in TEXTS if document.doc_key == key)
    assert is_right(document, [[span(document, words) for words in chain] for chain in chains]) == expected


def test_evaluate_and_stress_give_each_capability_a_score(cli):
    scores = cli("evaluate", "rules", "--data=everyday", "--json").json
    scores = scores.get("scores", scores)
    assert scores["texts"] == 160 and 0 < scores["accuracy"] < 100
    assert scores["accuracy"] == pytest.approx(sum(scores[name] for name in CAPABILITIES) / len(CAPABILITIES))
    card = cli("stress", "rules", "--data=starter", "--perturbation=upper-case", "--challenge=everyday")
    assert card.status == 0 and all(label in card.stdout for label in CAPABILITIES.values())
