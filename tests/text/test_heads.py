import pytest

from advcoref.core.document import Document, Span, Syntax
from advcoref.text import heads
from advcoref.text.heads import Tree, find_heads
from advcoref.text.pipelines import load_pipeline
from advcoref.text.spans import sentences_holding

SENTENCES = (("It", "rained", "."), (), ("The", "old", "friend", "of", "Ann", "Lee", "left", "."))


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the old friend of Ann", "friend"),
        ("Ann Lee , who left ,", "Lee"),
        ("Ann Lee 's", "Lee"),
        ("Ann 's dog", "dog"),
        ("Ann and Tom", "Ann"),
        ("that man", "man"),
        ("“ Ann ”", "Ann"),
        ("...", "..."),
    ],
)
def test_the_head_rule(phrase, head):
    words = phrase.split()
    assert words[Tree(words).root((0, len(words) - 1))] == head


def test_a_span_that_is_no_phrase_takes_its_highest_word():
    tree = Tree([",", "very", "old", "man", "ran"], {0: 4, 1: 2, 2: 3, 3: 4, 4: None})
    assert [tree.root(span) for span in ((0, 1), (0, 3), (1, 4))] == [1, 3, 4]
    assert (tree.parent(2), tree.parent(4)) == (3, None)


def test_a_cycle_in_a_files_tree_does_no_harm():
    assert Tree(["a", "b", "c"], {0: 1, 1: 0, 2: 0}).root((1, 2)) == 1


def test_without_a_parser_the_source_is_named_and_announced(monkeypatch, caplog):
    monkeypatch.setattr(heads, "load_pipeline", lambda language: None)
    heads._announce.cache_clear()
    plain = Document("plain", (("Senator", "Lee"),))
    parsed = Document("parsed", plain.sentences, syntax=(Syntax(head=-1), Syntax(head=0)))
    for document, root, source in ((plain, 1, "a head rule"), (parsed, 0, "the file's own trees")):
        trees, found = find_heads([document])
        assert (trees[0].root((0, 1)), found) == (root, source)
    assert "spacy download en_core_web_sm" in caplog.text


def test_spacy_parses_only_the_sentences_asked_for():
    if load_pipeline("en") is None:
        pytest.skip("needs en_core_web_sm")
    (tree,), source = find_heads([Document("a", SENTENCES)], spans=[[Span(3, 8)]])
    assert source.startswith("spaCy en_core_web_sm")
    assert (tree.root((3, 8)), tree.root((7, 8)), tree.parent(5)) == (5, 8, 9)
    assert sorted(tree.parents) == list(range(3, 11))


def test_a_span_across_sentences_needs_both():
    assert sentences_holding(Document("a", SENTENCES), [Span(2, 3)]) == [(0, 2), (3, 10)]


def test_an_unknown_language_has_no_pipeline():
    assert load_pipeline("tlh") is None
