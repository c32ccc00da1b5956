import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advcoref import AdvcorefError, Span
from advcoref.text.tokens import tokenize


def sentences(text, **options):
    return [" ".join(sentence) for sentence in tokenize(text, **options).document.sentences]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.text() | st.text("ab.!'\"( \n\r\t\xa0\u200b\x00\x1c😀"))
def test_offsets_lead_back_to_every_visible_character(text):
    tokenized = tokenize(text)
    words = tokenized.document.words
    assert tuple(text[start:end] for start, end in tokenized.offsets) == words
    assert "".join(words) == "".join(text.replace("\u200b", "").replace("\ufeff", "").split())
    assert all(tokenized.document.sentences)


def test_sentences_end_at_punctuation_and_blank_lines_but_not_at_a_wrapped_line():
    text = 'A title\r\n\r\nDr. Okafor didn\'t\r\nstay.  "Why?" (Nobody knew.)'
    assert sentences(text) == ["A title", "Dr. Okafor did n't stay .", '" Why ? "', "( Nobody knew . )"]


@pytest.mark.parametrize("text", ["", " \n\t", "\ufeff"])
def test_blank_text_has_no_sentences(text):
    assert sentences(text) == []


def test_span_at_takes_every_word_that_the_characters_touch():
    tokenized = tokenize("Ann  Lee-Ortiz's dog")
    assert tokenized.document.words == ("Ann", "Lee", "-", "Ortiz", "'s", "dog")
    assert tokenized.span_at(0, 14) == Span(0, 3)
    assert tokenized.span_at(3, 7) == Span(1, 1)
    for start, end in [(3, 5), (20, 25), (1, 1)]:
        with pytest.raises(AdvcorefError, match="no word at"):
            tokenized.span_at(start, end)


def test_text_longer_than_spacy_allows_by_default():
    assert len(tokenize(("a" * 99 + " ") * 10_001).offsets) == 10_001


def test_an_unbroken_run_is_cut_rather_than_taking_quadratic_time():
    assert "".join(tokenize("!?" * 10_000).document.words) == "!?" * 10_000


def test_other_languages():
    assert sentences("L'homme dort.", language="fr") == ["L' homme dort ."]
    with pytest.raises(AdvcorefError, match="'zz'"):
        tokenize("Hello", language="zz")


@pytest.mark.parametrize("mark", ["[2]", "[2][13]", "[a]", "[citation needed]", "²"])
@pytest.mark.parametrize(
    "shape", ["Mira Kovac.{} She left.", "Mira Kovac{}. She left.", "Mira Kovac.{}She left."]
)
def test_a_footnote_mark_joins_neither_the_name_nor_the_next_sentence(mark, shape):
    if shape.format(mark).startswith("Mira Kovac²"):
        shape = shape.replace("Kovac", "Kovac,")  # straight after a letter it may be a power, as in m²
    first, second = tokenize(shape.format(mark)).document.sentences
    assert (first[:2], second) == (("Mira", "Kovac"), ("She", "left", "."))
