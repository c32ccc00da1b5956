import re

import pytest
from renaming import rename_gap

from advcoref.data.corpus import open_corpus
from advcoref.data.formats.gap import GapExample


def example(text, pronoun, a, b, answer="a"):
    at = re.search(rf"\b{pronoun}\b", text).start()
    return GapExample(
        "1", text, pronoun, at, a, text.rindex(a), answer == "a", b, text.rindex(b), answer == "b"
    )


def check_offsets(old, new):
    for text, offset in ((new.a, new.a_offset), (new.b, new.b_offset), (old.pronoun, new.pronoun_offset)):
        assert new.text[offset : offset + len(text)] == text
    assert (new.id, new.a_coref, new.b_coref) == (old.id, old.a_coref, old.b_coref)
    assert len(new.text.split()) == len(old.text.split())


@pytest.mark.parametrize(
    ("text", "a", "b", "expected"),
    [
        (
            "Rudd's aide told Eve Cole that Ann Rudd lost her hat",
            "Ann Rudd",
            "Eve Cole",
            "1's aide told 2 3 that 4 1 lost her hat",
        ),
        (
            "Ann Rudd met Eve Rudd. Later Ann gave Eve her hat",
            "Ann",
            "Eve",
            "1 2 met 3 2. Later 1 gave 3 her hat",
        ),
        (
            "In May 1990 Dr. Cole told May Rudd of her plan",
            "Cole",
            "May Rudd",
            "In May 1990 Dr. 1 told 2 3 of her plan",
        ),
        (
            "Ann King met King Olaf. Then King gave Eve her hat",
            "King",
            "Eve",
            "1 2 met King Olaf. Then 2 gave 3 her hat",
        ),
        (
            "Ren*e O'Dowd told *lodie J. Cole of her plan",
            "Ren*e O'Dowd",
            "*lodie J. Cole",
            "1 2 told 3 J. 4 of her plan",
        ),
        (
            "The Queen gave Ann her hat in the Ann-era style",
            "Queen",
            "Ann",
            "The Queen gave 1 her hat in the 1-era style",
        ),
    ],
)
def test_both_candidates_change_throughout(train, text, a, b, expected):
    old = example(text, "her", a, b)
    renamed = rename_gap([old], train)
    check_offsets(old, renamed.examples[0])
    numbered = renamed.examples[0].text
    for number, name in enumerate(dict.fromkeys(entry.replacement for entry in renamed.replacements), 1):
        assert name[0].isupper()
        numbered = re.sub(rf"\b{name}\b", str(number), numbered)
    assert numbered == expected


def test_a_candidate_that_is_part_of_a_word_becomes_the_whole_new_word(train):
    old = example("Annabel told Eve of her plan", "her", "Anna", "Eve")
    new = rename_gap([old], train).examples[0]
    check_offsets(old, new)
    assert new.a == new.text.split()[0] != "Annabel"


@pytest.mark.parametrize(("answer", "male"), [("a", (True, False)), ("b", (True, True))])
def test_the_answer_has_the_pronouns_gender_and_a_plain_mismatch_stays(train, lists, answer, male):
    old = example("Zxqa Rudd told Susan Cole of his plan", "his", "Zxqa Rudd", "Susan Cole", answer)
    for seed in range(5):
        new = rename_gap([old], train, seed=seed, gender_margin=0.1).examples[0]
        assert tuple(lists.male_share[name.split()[0].lower()] > 0.5 for name in (new.a, new.b)) == male


def test_all_of_gaps_test_set(corpora):
    examples, train = open_corpus("gap").gap_examples("test"), open_corpus("starter").documents("train")
    renamed = rename_gap(examples, train)
    for old, new in zip(examples, renamed.examples, strict=True):
        check_offsets(old, new)
    assert renamed.report["leakage"]["renamed"]["names"] > 0.98 * 4000
    seen = {word.lower() for text in train for word in text.words}
    assert seen.isdisjoint(entry.replacement.lower() for entry in renamed.replacements)
