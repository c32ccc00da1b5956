"""Write, then read: seeded random documents come back the same."""

import random
from dataclasses import replace

import pytest

from advcoref.core.document import Document, Entity, MentionLabel, Span, Syntax, TypedLink, sort_clusters
from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents, write_documents
from advcoref.data.formats.brackets import crossing
from advcoref.data.formats.gap import GapExample, read_gap, write_gap, write_gap_answers
from advcoref.data.formats.gap_answers import read_gap_answers
from advcoref.loader import load_corpus, to_documents

WORDS = [
    *("the", "Zoë", "#", "|", "-", "_", "*", "(", "1)", "(2)", "7", "New York", "#end document", '"', "\\"),
    *("\u200b", "\u00a0", "a\u2028b", "\x0c", "漢", "🙂", "Entity=(1)", "{", "=", "a b c d e"),
]
KEYS = ["plain{}", "nw/wsj/{}_0", "bc/x_{}", "doc {} (é); part", "#{}", "x{}_007", "GUM_bio_n{}"]


def random_document(rng, number):
    sentences = tuple(tuple(rng.choices(WORDS, k=rng.randint(1, 7))) for _ in range(rng.randint(0, 4)))
    plain = Document(rng.choice(KEYS).format(number), sentences)
    size = len(plain.words)
    if not size:
        return plain
    spans = sorted({Span(*sorted(rng.choices(range(size), k=2))) for _ in range(rng.randint(0, 12))})
    chains = [[], [], []]
    for span in spans:
        rng.choice(chains).append(span)
    voices = [rng.choice(["Ann", "Dr Bo", None]) for _ in sentences]
    return replace(
        plain,
        clusters=sort_clusters(chains),
        genre=rng.choice([None, "nw", "short story"]),
        speakers=tuple(voice for voice, words in zip(voices, sentences, strict=True) for _ in words)
        if any(voices)
        else None,
        entities=rng.choice([None, (), (Entity(0, rng.randrange(size), "PERSON"),)]),
        syntax=tuple(
            Syntax("be", "AUX", "VB", "A=B", rng.choice([-1, start, end]), "dep")
            for start, end in plain.sentence_spans
            for _ in range(start, end + 1)
        ),
        turns=rng.choice([None, (0,)]),
        mention_labels=tuple(MentionLabel(*span, "GENRE", "F") for span in spans[:2]),
        links=tuple(TypedLink(span, spans[0], "DIRECTE") for span in spans[1:3]),
    )


def random_documents(seed):
    rng = random.Random(seed)
    return [random_document(rng, number) for number in range(40)]


def nested(document):
    return sort_clusters(set(chain) - set(crossing(chain)) for chain in document.clusters)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "à b.jsonl.gz"])
def test_json_keeps_every_field(tmp_path, seed, name):
    write_documents(random_documents(seed), tmp_path / name)
    assert read_documents(tmp_path / name) == random_documents(seed)


@pytest.mark.parametrize("seed", range(3))
def test_datasets_keep_every_field(tmp_path, seed):
    write_documents(random_documents(seed), tmp_path / "a.jsonl")
    assert to_documents(load_corpus(tmp_path / "a.jsonl")["train"]) == random_documents(seed)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("name", "field"), [("a.conll", "entities"), ("a.conllu", "syntax")])
def test_columns_keep_words_chains_and_speakers(tmp_path, seed, name, field):
    documents = random_documents(seed)
    write_documents(documents, tmp_path / name)
    for before, after in zip(documents, read_documents(tmp_path / name), strict=True):
        assert (after.doc_key, after.sentences, after.speakers) == (
            before.doc_key,
            before.sentences,
            before.speakers,
        )
        assert after.clusters == nested(before)
        assert getattr(after, field) == getattr(before, field)


def test_what_columns_cannot_hold_is_shown(tmp_path, caplog):
    document = Document("d", (tuple("abcd"),), sort_clusters([[(0, 2), (1, 3)]]), turns=(0,))
    write_documents([document], tmp_path / "a.conll")
    assert "crosses" in caplog.text
    assert "no place for turns" in caplog.text
    assert read_documents(tmp_path / "a.conll")[0].clusters == (((0, 2),),)


@pytest.mark.parametrize("word", ["", "a\tb", "a\nb", " a"])
def test_a_word_that_would_break_the_columns_is_refused(tmp_path, word):
    with pytest.raises(DataError, match="columns cannot hold"):
        write_documents([Document("d", ((word,),))], tmp_path / "a.conll")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_gap(tmp_path, seed, name):
    rng, examples = random.Random(seed), []
    for number in range(30):
        lead = "".join(rng.choices([*WORDS, "\t", "\n", ",", ";", " "], k=rng.randint(0, 6)))
        at, labels = len(lead), rng.choices([True, False, None], k=2)
        text = f"{lead}Ann met Zoë. She"
        examples.append(
            GapExample(f"t-{number}", text, "She", at + 13, "Ann", at, labels[0], "Zoë", at + 8, labels[1])
        )
    write_gap(examples, tmp_path / name)
    assert read_gap(tmp_path / name) == examples
    answers = {"first": (True, False)} | {
        example.id: (example.a_coref, example.b_coref) for example in examples
    }
    write_gap_answers(answers, tmp_path / name)
    assert read_gap_answers(tmp_path / name) == answers
