import random

import pytest

from advcoref.core.document import Document, Entity, MentionLabel, Span, Syntax, TypedLink, sort_clusters
from advcoref.core.edits import Edit, EditMap, apply_edits, excerpt

DOCUMENT = Document(
    "d",
    (("Ann", "Lee", "sang", "."), ("She", "bowed", ".")),
    sort_clusters([[(0, 1), (4, 4)]]),
    speakers=("A",) * 4 + ("B",) * 3,
    entities=(Entity(0, 1, "PERSON"),),
    syntax=(Syntax(upos="X"),) * 7,
    turns=(0, 4),
    mention_labels=(MentionLabel(4, 4, "type", "PR"),),
    links=(TypedLink(Span(4, 4), Span(0, 1), "anaphor"),),
)


def test_no_edit_changes_nothing():
    assert apply_edits(DOCUMENT, []) == DOCUMENT


def test_every_label_follows_its_words():
    edited = apply_edits(
        DOCUMENT, [Edit(4, 4, ["Um"]), Edit.replace(1, "de", "Vries"), Edit.replace(6)], {"B": "C"}
    )
    assert edited == Document(
        "d",
        (("Ann", "de", "Vries", "sang", ".", "Um"), ("She", "bowed")),
        sort_clusters([[(0, 2), (6, 6)]]),
        speakers=("A",) * 6 + ("C",) * 2,
        entities=(Entity(0, 2, "PERSON"),),
        syntax=(Syntax(upos="X"),) * 8,
        turns=(0, 6),
        mention_labels=(MentionLabel(6, 6, "type", "PR"),),
        links=(TypedLink(Span(6, 6), Span(0, 2), "anaphor"),),
    )


def test_what_loses_all_its_words_goes():
    edited = apply_edits(DOCUMENT, [Edit(4, 7, ())])
    assert (edited.sentences, edited.clusters) == (DOCUMENT.sentences[:1], (((0, 1),),))
    assert (edited.turns, edited.links, edited.mention_labels) == ((0,), (), ())


def test_untouched_words_keep_their_text_and_speaker_under_any_edits():
    rng = random.Random(0)
    for _ in range(300):
        cuts = sorted(rng.choices(range(8), k=4))
        edits = [Edit(*cuts[n : n + 2], ["x"] * rng.randrange(3)) for n in (0, 2)]
        edited, where = apply_edits(DOCUMENT, edits), EditMap(edits)
        assert len(edited.speakers) == len(edited.words) and all(edited.sentences)
        for old in set(range(7)) - {*range(*cuts[:2]), *range(*cuts[2:])}:
            (new,) = where.image(old)
            assert (edited.words[new], edited.speakers[new]) == (DOCUMENT.words[old], DOCUMENT.speakers[old])


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        apply_edits(DOCUMENT, [Edit(0, 2, ()), Edit.replace(1, "x")])


def test_an_excerpt_keeps_only_what_lies_wholly_inside():
    chains = sort_clusters([[(0, 1), (2, 2), (3, 4)]])
    document = Document("d", (("a", "b"), ("c", "d", "e")), chains, speakers=tuple("vwxyz"))
    cut = excerpt(document, 1, 4)
    assert (cut.sentences, cut.clusters, cut.speakers) == ((("b",), ("c", "d")), (((1, 1),),), tuple("wxy"))
