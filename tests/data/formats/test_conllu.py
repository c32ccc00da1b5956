import pytest

from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents


def row(number, word, misc="_", upos="X", head=0, relation="dep", features="_"):
    return f"{number}\t{word}\t{word}\t{upos}\t_\t{features}\t{head}\t{relation}\t_\t{misc}\n"


CLEAN = (
    "# newdoc id = GUM_news_x\n# speaker = Ann\n"
    + row("1-2", "Bo's")
    + row(1, "Bo", "Entity=(1(2)|SpaceAfter=No", head=3)
    + row(2, "'s", head=1)
    + row(3, "#", "Entity=1)")
    + "\n# sent_id = 2\n"
    + row(1, "He", "Entity=(2)", head=2)
    + row("1.1", "is")
    + row(2, "|")
    + "\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.conllu"):
        (tmp_path / name).write_text(text, "utf-8")
        return read_documents(tmp_path / name)

    return read


def test_words_chains_speakers_and_trees(read):
    (document,) = read(CLEAN)
    assert (document.doc_key, document.genre) == ("GUM_news_x", "news")
    assert document.sentences == (("Bo", "'s", "#"), ("He", "|"))
    assert document.clusters == (((0, 0), (3, 3)), ((0, 2),))
    assert document.speakers == ("Ann", "Ann", "Ann", None, None)
    assert [word.head for word in document.syntax] == [2, 0, -1, 4, -1]
    assert document.entities is None


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("\n\n", "\n \n\n"),
        CLEAN.replace("\t_\n", "\t\n"),
    ],
    ids=["spaces", "trailing tabs", "blank lines", "empty cells"],
)
def test_ordinary_variants(read, text):
    assert read(text) == read(CLEAN)


def test_the_content_outranks_the_extension(read):
    assert read(CLEAN, "a.conll") == read(CLEAN, "a.txt") == read(CLEAN)


def test_discontinuous_and_zero_mentions_are_repaired_and_shown(read, caplog):
    text = (
        row(1, "a", "Entity=(e1[1/2]--1)")
        + row(2, "b")
        + row(3, "c", "Entity=(e1[2/2]--1)")
        + row("3.1", "_", "Entity=(e1--1)")
        + row("3.2", "_", "Entity=(e2--1")
        + row(4, "d", "Entity=e2)")
    )
    assert read(text)[0].clusters == (((0, 2),), ((3, 3),))
    assert "a.conllu:3: a discontinuous mention" in caplog.text
    assert "a.conllu:4: dropped a zero mention" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Entity=1)", "_"), r":4: .*'\(1\(2\)'"),
        (CLEAN.replace("Entity=(2)\n", "Entity=2\n"), ":9: .*'2'"),
        (CLEAN.replace(row(2, "'s", head=1), ""), ":5: word 3 follows word 1"),
        (CLEAN.replace(row(2, "|"), row(2, "|", head=9)), ":11: HEAD is 9"),
        (CLEAN.replace(row(2, "|"), "2\t|\n"), ":11: .*columns"),
        (CLEAN.replace("Entity=1)", "Entity=1)2)"), ":6: .*closes"),
        (CLEAN.replace("Entity=(2)\n", "Entity=(2[2/2])\n"), ":9: .*piece 1"),
        (CLEAN.replace("Entity=(2)\n", "Entity=(2[1/2])\n"), ":9: .*discontinuous"),
        ("# global.Entity = eid-head\n" + CLEAN.replace("(1(", "(1-4("), ":5: .* 3 word.* head is '4'"),
        ("# global.Entity = eid-head\n" + CLEAN.replace("(1(", "(1-x("), ":5: .* head is 'x'"),
        ("# global.Entity = etype-eid\n" + row(1, "a", "Entity=(person)"), ":2: .*chain"),
    ],
    ids=range(11),
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("kind", "tagged", "name"),
    [
        ("person", "Dr./PROPN Ada/PROPN Byrd/PROPN", ("Ada Byrd", "PERSON")),
        ("person", "biologist/NOUN Jan/PROPN van/X Dam/PROPN", ("Jan van Dam", "PERSON")),
        ("person", "Ada/PROPN King/PROPN Jr./PROPN", ("Ada King", "PERSON")),
        ("person", "Prime/PROPN Minister/PROPN", None),
        ("person", "Americans/PROPN", None),
        ("person", "she/PRON", None),
        ("place", "New/ADJ Haven/PROPN", ("New Haven", "GPE")),
        ("place", "Elm/PROPN Street/PROPN", ("Elm Street", "FAC")),
        ("place", "USA/PROPN", None),
        ("organization", "NASA/PROPN", ("NASA", "ORG")),
    ],
)
def test_names_are_derived_from_typed_mentions(read, kind, tagged, name):
    words = [word.split("/") for word in tagged.split()]
    text = "# global.Entity = GRP-etype\n"
    for number, (word, upos) in enumerate(words, 1):
        brackets = f"(1-{kind}" * (number == 1) + ("1" * (number > 1) + ")") * (number == len(words))
        features = "Number=Plur" if word.endswith("ns") else "_"
        text += row(number, word, f"Entity={brackets}", upos, int(number > 1), "flat", features)
    (document,) = read(text)
    assert [(document.text(entity[:2]), entity.type) for entity in document.entities] == [name] * bool(name)
    assert document.mention_labels == ((0, len(words) - 1, "entity_type", kind),)
