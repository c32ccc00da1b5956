import re
from dataclasses import replace

import pytest

from advcoref import Document, Span
from advcoref.core.document import Entity, Markable, Syntax, sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.leakage.pools import part_of
from advcoref.perturbations.sets import PerturbationSet, map_back
from advcoref.text.languages import english
from advcoref_adversaries.relatives import Relatives

RELATIVES = PerturbationSet((("relatives", Relatives()),))
# Each word with its head, counted within the sentence from 1, and its relation.
PARSED = """Dr./2/nmod:desc Ann/4/nsubj Lee/2/flat met/0/root Robert/4/obj ./4/punct
She/2/nsubj liked/0/root him/2/obj ./2/punct
Robert/3/nmod:poss 's/1/case dog/4/nsubj barked/0/root ./4/punct
It/2/nsubj slept/0/root ./2/punct"""
FILLER = "Rain/2/nsubj fell/0/root ./2/punct"


def story():
    sentences, syntax = [], []
    for line in [*PARSED.splitlines(), *[FILLER] * 2, " ".join([FILLER, *["so/2/advmod"] * 1200])]:
        rows, start = [word.split("/") for word in line.split()], len(syntax)
        sentences.append(tuple(word for word, _, _ in rows))
        syntax += [
            Syntax(upos="X", head=start + int(n) - 1 if int(n) else -1, relation=r) for _, n, r in rows
        ]
    chains = sort_clusters([[(0, 2), (6, 6)], [(4, 4), (8, 8), (10, 11)], [(10, 12), (15, 15)]])
    names = tuple(Entity(start, end, "PERSON") for start, end in [(1, 2), (4, 4), (10, 10)])
    markables = (Markable(0, 2, 1, "person", "new"), Markable(10, 12, 2, "animal", "new"))
    return Document(
        "story", tuple(sentences), chains, entities=names, syntax=tuple(syntax), markables=markables
    )


@pytest.fixture(scope="module")
def copies():
    return [RELATIVES.apply([story()], seed)[0] for seed in range(40)]


def test_a_man_and_a_woman_come_to_share_a_surname_and_keep_their_chains(copies):
    shared = 0
    for changed in copies:
        text = changed.document.text
        her, him, his = (text(changed.move(0, Span(*span))) for span in [(0, 2), (4, 4), (10, 11)])
        shared += bool(re.fullmatch(r"(Mrs\.|Ms\.|Miss) (\w+)\|Mr\. \2\|Mr\. \2 's", f"{her}|{him}|{his}"))
        assert ("Lee" in her) == ("Robert" in him) == ("Robert" in his)
        (restored,) = map_back([story()], [changed], [changed.document.clusters])
        assert restored == story().clusters
    assert shared >= 5


def test_trees_and_markables_follow_the_new_words(copies):
    for changed in copies:
        document, her = changed.document, changed.move(0, Span(0, 2))
        syntax, words = document.syntax, document.words
        for start, end in document.sentence_spans:
            heads = [word.head for word in syntax[start : end + 1]]
            assert heads.count(-1) == 1 and all(start <= head <= end for head in heads if head != -1)
        assert all(word.relation != "dep" for word in syntax)
        for markable in document.markables:
            inside = range(markable.start, markable.end + 1)
            assert [at for at in inside if syntax[at].head not in inside] == [markable.start + markable.head]
        (head,) = (m.start + m.head for m in document.markables if m[:2] == her)
        assert (syntax[head].relation, words[syntax[head].head]) == ("nsubj", "met")
        assert words[head].lower().rstrip(".") not in english.TITLES
        inserted = [mention for mention in document.mentions if mention.start not in changed.sources()]
        assert inserted and set(inserted) <= {markable[:2] for markable in document.markables}


def test_no_scene_parts_a_pronoun_from_what_it_could_then_be_taken_for(copies):
    for changed in copies:
        scenes = {edit.start for edit in changed.edits if edit.is_sentence}
        assert 15 not in scenes  # before "It slept"
        if "Lee" in changed.document.words:  # so the scenes are about strangers
            assert 6 not in scenes  # before "She liked him"


def test_every_chain_agrees_in_gender_and_number_and_couples_are_they():
    train, couples = open_corpus("starter").documents("train"), 0
    kinds = {word: gender for gender, words in english.GENDERED_PRONOUNS.items() for word in words}
    kinds |= {"mr.": "male", "mrs.": "female", "ms.": "female", "miss": "female"}
    kinds |= dict.fromkeys(english.PLURAL_PRONOUNS, "plural")
    for changed in RELATIVES.apply(train, 0):
        document, sources = changed.document, changed.sources()
        assert all(len(chain) > 1 for chain in document.clusters)  # as in that corpus
        for chain in (chain for chain in document.clusters if any(m.start not in sources for m in chain)):
            texts = [document.text(m).lower().split() for m in chain if m.start not in sources]
            signs = {"plural" if "and" in words else kinds.get(words[0]) for words in texts} - {None}
            assert len(signs) <= 1, texts
            couples += signs == {"plural"}
        new_names = (e for e in document.entities if e.start not in sources)
        assert {part_of(document.words[name.end].lower()) for name in new_names} <= {"training"}
    assert couples >= 5


def test_a_corpus_with_singletons_gets_them_too():
    document = replace(story(), clusters=tuple((mention,) for mention in story().mentions))
    copies = [RELATIVES.apply([document], seed)[0] for seed in range(20)]
    for changed in copies:
        people = {markable[:2] for markable in changed.document.markables if markable.type == "person"}
        assert people <= set(changed.document.mentions)
