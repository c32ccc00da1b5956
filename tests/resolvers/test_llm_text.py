"""What a language model is shown, and how its reply is read."""

from itertools import pairwise
from random import Random

import pytest

from advcoref import Document, Span
from advcoref.core.document import sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.perturbations.sets import parse_perturbation
from advcoref.resolvers.isolation import Crash
from advcoref.resolvers.llm.chunks import cut_chunks, join_chains
from advcoref.resolvers.llm.marks import read_reply, write_passage

LINES = ("Ann 's techer lost her dog [ 1 ] .", "She did n't find it .")
TEXT = Document("d", tuple(tuple(line.split()) for line in LINES))
WHOLE = range(len(TEXT.words))


def chains(reply, mentions=None):
    return [list(map(TEXT.text, chain)) for chain in read_reply(reply, write_passage(TEXT, WHOLE, mentions))]


@pytest.mark.parametrize(
    "reply",
    [
        "[Ann 's techer](#1) lost [[her](#1) dog](#2) ( 1 ) .\n[She](#1) did n't find [it](#2) .",
        "Sure! Here it is:\n```\n[Ann's teacher](#a) lost [[her](#a) dog](#b) [1]. "
        "[she](#a) didn't find [it](#b).\n```",
        "<think>[Ann](#1) 's techer lost her dog ( 1 ) . She did n't find it .</think>"
        "[Ann 's techer](1) lost [[her](1) dog](2) .\n[She](1) did never find [it](2)] [[",
    ],
    ids=["exact", "tidied", "reasoned"],
)
def test_a_reply_is_aligned_to_the_words(reply):
    assert chains(reply) == [["Ann 's techer", "her", "She"], ["her dog", "it"]]


def test_a_rewritten_or_invented_mention_is_the_only_one_lost():
    reply = (
        "[Ann 's techer](#1) lost [[her](#1) puppy](#2) ( 1 ) . [She](#1) did n't see [it](#2) , [Bob](#1)"
    )
    assert chains(reply) == [["Ann 's techer", "her", "She"], ["it"]]


def test_only_given_mentions_count_and_crossing_ones_are_not_shown():
    given = [Span(0, 2), Span(2, 3), Span(4, 4), Span(4, 5), Span(10, 10)]
    shown = write_passage(TEXT, WHOLE, given).text
    assert shown == "[Ann 's techer](#) lost [[her](#) dog](#) ( 1 ) .\n[She](#) did n't find it ."
    reply = "[Ann 's techer](#1) lost [[her](#1) dog](#) ( 1 ) .\n[She](#1) did n't find [it](#1) ."
    assert chains(reply, given) == [["Ann 's techer", "her", "She"]]


def test_a_speaker_s_name_is_shown_but_is_no_mention():
    document = Document("d", (("I", "left"), ("You", "did")), speakers=("Al", "Al", "Bo", "Bo"))
    passage = write_passage(document, range(4), None)
    assert passage.text == "Al: I left\nBo: You did"
    assert read_reply("[Al](#1): [I](#1) left\nBo: [You](#1) did", passage) == [[(0, 0), (2, 2)]]


@pytest.mark.parametrize(
    "reply", ["", "I cannot help with that.", "She " * 100_000], ids=["empty", "refusal", "loop"]
)
def test_a_reply_without_the_text_is_a_failure_and_not_an_empty_answer(reply):
    assert chains(" ".join(TEXT.words)) == []
    with pytest.raises(Crash, match="did not repeat"):
        chains(reply)


@pytest.mark.parametrize("ending", ["", "... (and so on for the rest of the text)", "filler " * 200], ids=len)
@pytest.mark.parametrize(("start", "stop"), [(0, 0.5), (0, 0.85), (0.15, 1)])
def test_a_reply_that_covers_a_part_of_the_text_is_a_failure(start, stop, ending):
    document = open_corpus("starter").documents("dev")[0]
    words = marked_reply(document).split()
    reply = words[int(start * len(words)) : int(stop * len(words))]
    with pytest.raises(Crash, match="did not repeat"):
        read_reply(" ".join([*reply, ending]), write_passage(document, range(len(document.words)), None))


def test_a_copy_that_numbers_no_given_mention_is_a_failure():
    with pytest.raises(Crash, match="numbered none"):
        chains(write_passage(TEXT, WHOLE, [Span(0, 2)]).text, [Span(0, 2)])


def marked_reply(document):
    reply = write_passage(document, range(len(document.words)), document.mentions).text
    number = {span: n for n, cluster in enumerate(document.clusters) for span in cluster}
    for span in sorted(number, key=lambda span: (span.end, -span.start)):
        reply = reply.replace("(#)", f"(#{number[span]})", 1)
    return reply


@pytest.mark.parametrize(
    "spec", ["split-words:rate=1", "joined-words:rate=1", "split-words+joined-words", "typos"]
)
def test_a_model_that_mends_the_text_loses_no_mention(spec):
    documents = open_corpus("starter").documents("dev")
    for original, changed in zip(documents, parse_perturbation(spec).apply(documents, 0, "en"), strict=True):
        damaged = changed.document
        passage = write_passage(damaged, range(len(damaged.words)), None)
        assert sort_clusters(read_reply(marked_reply(original), passage)) == sort_clusters(damaged.clusters)


def test_text_without_spaces_is_aligned():
    document = Document("d", (("小明", "丢", "了", "他", "的", "小", "狗", "。"),))
    reply = "[小明](#1)丢了[[他](#1)的小狗](#2)。"
    assert read_reply(reply, write_passage(document, range(8), None)) == [[(0, 0), (3, 3)], [(3, 6)]]


def test_gold_marks_give_the_gold_chains_back():
    for document in open_corpus("starter").documents("dev"):
        passage = write_passage(document, range(len(document.words)), document.mentions)
        assert sort_clusters(read_reply(marked_reply(document), passage)) == sort_clusters(document.clusters)


@pytest.mark.parametrize("seed", range(20))
def test_chunks_cover_the_text_and_overlap(seed):
    random = Random(seed)
    sentences = tuple(("w",) * random.choice([0, 1, 5, 20, 300]) for _ in range(30))
    document, size = Document("d", sentences), random.choice([10, 11, 50, 200])
    chunks = list(cut_chunks(document, size))
    assert (chunks[0].start, chunks[-1].stop) == (0, len(document.words))
    assert max(map(len, chunks)) <= size and sum(map(len, chunks)) < 2.2 * len(document.words)
    assert all(a.start < b.start <= a.stop - len(a) // 3 and a.stop < b.stop for a, b in pairwise(chunks))


def test_one_wrong_link_in_an_overlap_does_not_merge_two_chains():
    a, b, c, d, e, f = (Span(at, at) for at in range(6))
    assert join_chains([[[a, b], [c]], [[a, b, c, d], [e]], [[e, f]]]) == ((a, b, d), (c,), (e, f))
