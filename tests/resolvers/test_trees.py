import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from advcoref import Document
from advcoref.core.document import Syntax
from advcoref.resolvers.trees import to_conllu, to_ud


@pytest.mark.parametrize(
    ("clearnlp", "ud"),
    [
        (  # word/lemma or part of speech/head/label
            "Ann/PROPN/1/nsubj is/be/1/ROOT queen/NOUN/1/attr of/ADP/2/prep Mars/PROPN/3/pobj",
            "2/nsubj 2/cop -1/root 4/case 2/nmod",
        ),
        (
            "ran/VERB/0/ROOT out/ADP/0/prep of/ADP/1/prep town/NOUN/2/pobj",
            "-1/root 3/case 3/case 0/obl",
        ),
        (
            "tea/NOUN/0/ROOT milk/NOUN/0/conj and/CCONJ/1/cc jam/NOUN/1/conj",
            "-1/root 0/conj 3/cc 0/conj",
        ),
        ("there/PRON/1/expl is/be/1/ROOT tea/NOUN/1/attr", "1/expl -1/root 1/nsubj"),
    ],
)
def test_spacy_s_english_trees_become_ud(clearnlp, ud):
    words, tags, heads, labels = map(list, zip(*(word.split("/") for word in clearnlp.split()), strict=True))
    upos = ["AUX" if tag == "be" else tag for tag in tags]
    doc = Doc(Vocab(), words, lemmas=tags, pos=upos, heads=list(map(int, heads)), deps=labels)
    assert " ".join(f"{head}/{label}" for head, label in zip(*to_ud(doc), strict=True)) == ud


def test_no_word_or_speaker_can_break_a_row():
    syntax = (Syntax(head=-1), Syntax(head=2), Syntax(head=-1))
    document = Document("d", (("a\tb",), (), ("", "c\nd")), speakers=("x=\ny", None, None), syntax=syntax)
    comment, *rows = filter(None, to_conllu(document).splitlines())
    assert comment == "# speaker = x__y"
    cells = [row.split("\t") for row in rows]
    assert [(row[1], row[6], len(row)) for row in cells] == [
        ("a_b", "0", 10),
        ("_", "2", 10),
        ("c_d", "0", 10),
    ]
