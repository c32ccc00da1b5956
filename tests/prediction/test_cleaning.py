import pytest

from advcoref import Document, Span
from advcoref.data.corpus import open_corpus
from advcoref.perturbations.builtin.line_breaks import LineBreaks
from advcoref.perturbations.builtin.markup import Markup
from advcoref.prediction.cleaning import clean_document, link_cleaned
from advcoref.prediction.links import chain_links
from advcoref.text.tokens import tokenize

DOCUMENTS = open_corpus("starter").documents("dev")


def clusters(model, documents, mentions=None):
    return [
        chain_links(links, -99, singletons=False) for links in link_cleaned(model.link, documents, mentions)
    ]


@pytest.mark.parametrize("perturbation", [Markup(rate=1), LineBreaks()], ids=["markup", "line-breaks"])
def test_a_damaged_document_gives_the_clean_one_s_chains_on_its_own_words(model, perturbation):
    compared = 0
    for number, changed in enumerate(perturbation.apply(DOCUMENTS, 0)):
        original = DOCUMENTS[number]
        assert changed.document.words != original.words
        if clean_document(changed.document).document.sentences == original.sentences and compared < 4:
            (expected,), compared = clusters(model, [original]), compared + 1
            moved = tuple(tuple(changed.move(number, span) for span in chain) for chain in expected)
            assert clusters(model, [changed.document]) == [moved]
        else:
            assert compared == 4 or isinstance(perturbation, LineBreaks)  # which a short text may not show
    assert compared == 4


@pytest.mark.parametrize(
    "text",
    [
        '<p><b>Lena Fischer</b> joined <a href="/labs">Norwood Labs</a>.</p>',
        "**Lena Fischer** joined [Norwood Labs](https://example.org/labs).",
    ],
)
def test_markup_is_found_however_a_tokeniser_cut_it(text):
    document = tokenize(text).document
    assert (
        " ".join(clean_document(document).document.words).rstrip(" .") == "Lena Fischer joined Norwood Labs"
    )


def test_every_given_mention_comes_back(model):
    document = Document("a", (("<b>", "Ann", "</b>", "said", "she", "left"),))
    for mentions in ([Span(0, 2), Span(4, 4)], [Span(0, 0), Span(4, 4)], [Span(0, 2), Span(1, 1)]):
        assert [link.mention for link in link_cleaned(model.link, [document], [mentions])[0]] == mentions


def test_speech_and_mathematics_are_left_alone():
    words = [
        "I",
        "sa-",
        "said",
        "th-",
        "at",
        "that",
        "p",
        "<",
        "0.05",
        "or",
        "a",
        "<",
        "b",
        "and",
        "c",
        ">",
        "d",
        ",",
        "pre-",
        "and",
        "post-",
        "war",
        "*",
        "*",
        "*",
        "[",
        "1",
        "]",
        "(",
        "b.",
        ")",
    ]
    assert all(clean_document(d).document is d for d in [Document("a", (tuple(words),)), *DOCUMENTS])


@pytest.mark.parametrize("name", ["ontogum", "litbank"])
def test_real_corpora_are_left_alone(corpora, name):
    assert all(clean_document(d).document is d for d in open_corpus(name).documents("dev"))
