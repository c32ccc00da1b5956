from dataclasses import replace

import numpy as np
import pytest
from pairs_corpus import toy_document

from advcoref.core.document import Document, Entity, MentionLabel, Span, Syntax, sort_clusters
from advcoref.core.errors import AdvcorefError
from advcoref.pairs import features, tagging
from advcoref.pairs.features import FEATURE_SETS, FEATURES, NOMINAL, choose_features, extract
from advcoref.pairs.mentions import Pairs, tabulate
from advcoref.pairs.sampling import candidates


def described(document, antecedent, anaphor, language="en"):
    mentions = tabulate([document], [[Span(*antecedent), Span(*anaphor)]], language)
    [row] = extract(mentions, Pairs(np.array([0]), np.array([1])))
    found = zip(FEATURES, row.tolist(), strict=True)
    return {name: NOMINAL[name][int(value)] if name in NOMINAL else value for name, value in found}


def labels(span, **values):
    return tuple(MentionLabel(*span, name, value) for name, value in values.items())


def test_the_sets_have_the_slides_sizes():
    sizes = {name: len(set(names)) for name, names in FEATURE_SETS.items()}
    assert sizes == {"all": 30, "relational": 18, "not-oral": 28}
    assert set(FEATURES) - set(choose_features("all", new=False)) == {"antecedent_new", "anaphor_new"}
    assert choose_features("embedded, same_head,embedded") == ("embedded", "same_head")
    with pytest.raises(AdvcorefError, match="same_head"):
        choose_features("same_haed")


def test_every_feature_of_one_pair_with_gold_labels():
    document = Document(
        "d",
        (("voici", "la", "gare", "là"), ("voici", "cette", "gare")),
        speakers=("a",) * 4 + ("b",) * 3,
        turns=(0, 4),
        mention_labels=labels((1, 2), type="N", GENRE="F", NB="SG", EN="LOC", NEW="YES", DEF="DEF_SPLE")
        + labels((5, 6), type="N", GENRE="F", NB="UNK", EN="NO", NEW="NO", DEF="DEF_DEM"),
    )
    assert described(document, (1, 2), (5, 6), "fr") == {
        "antecedent_category": "noun",
        "antecedent_definiteness": "definite",
        "antecedent_gender": "feminine",
        "antecedent_number": "singular",
        "antecedent_class": "place",
        "antecedent_new": "yes",
        "anaphor_category": "noun",
        "anaphor_definiteness": "demonstrative",
        "anaphor_gender": "feminine",
        "anaphor_number": "unknown",
        "anaphor_class": "none",
        "anaphor_new": "no",
        "same_category": "yes",
        "same_definiteness": "no",
        "same_gender": "yes",
        "same_number": "unknown",
        "same_class": "no",
        "same_speaker": "no",
        "same_text": "no",
        "same_head": "yes",
        "same_left": "yes",
        "same_right": "no",
        "included": "no",
        "embedded": "no",
        "shared_words": pytest.approx(1 / 3),
        "shared_trigrams": pytest.approx(4 / 13),
        "mention_distance": 1,
        "word_distance": 3,
        "character_distance": len(" là voici c"),
        "turn_distance": 1,
    }


def test_morphology_and_names_stand_in_for_labels():
    syntax = (
        Syntax(upos="PROPN", morphology="Number=Sing", head=1),
        Syntax(upos="VERB", head=-1),
        Syntax(upos="PRON", morphology="Gender=Fem|Number=Sing", head=3),
        Syntax(upos="NOUN", morphology="Number=Plur", head=1),
    )
    document = Document(
        "d", (("Ada", "fed", "her", "cats"),), syntax=syntax, entities=(Entity(0, 0, "PERSON"),)
    )
    pair = described(document, (0, 0), (2, 2))
    assert (pair["antecedent_category"], pair["antecedent_class"]) == ("name", "person")
    assert (pair["anaphor_category"], pair["anaphor_gender"]) == ("personal", "feminine")
    assert (pair["same_number"], pair["same_speaker"], pair["anaphor_new"]) == ("yes", "unknown", "unknown")
    nested = described(document, (2, 2), (2, 3))
    assert (nested["embedded"], nested["included"], nested["same_number"]) == ("yes", "yes", "no")


def test_candidates_and_features_ignore_gold_chains_and_links(monkeypatch):
    gold = toy_document(0)
    blind = replace(gold, clusters=sort_clusters([gold.mentions]), links=())
    tables = [tabulate([document], [gold.mentions], "fr") for document in (gold, blind)]
    whole = extract(tables[0], candidates(tables[0], 7))
    monkeypatch.setattr(features, "_CHUNK", 10)
    assert np.array_equal(whole, extract(tables[1], candidates(tables[1], 7)))


def test_noun_phrases_are_subtrees_without_their_preposition():
    rows = [
        ("PRON", 1),
        ("VERB", -1),
        ("ADP", 4),
        ("DET", 4),
        ("NOUN", 1),
        ("ADP", 6),
        ("PROPN", 4),
        ("PUNCT", 1),
    ]
    syntax = tuple(Syntax(upos=upos, head=head) for upos, head in rows)
    document = Document("d", (("She", "sat", "on", "the", "wall", "of", "York", "."),), syntax=syntax)
    assert tagging.noun_phrases(document) == [(0, 0), (3, 6), (6, 6)]


def test_a_missing_tagger_is_announced(caplog):
    document = Document("d", (("hei",),))
    assert tagging.tag([document], "fi") == ([document], "word lists")
    assert "no tagger" in caplog.text
