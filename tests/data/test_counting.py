"""Offsets that were counted in another way than Python's."""

import json

import pytest

from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents

TEXTS = {
    "😀 Ann met Zoë.\r\nShe bowed, and I saw her.": ["Ann", "She", "I", "her"],
    "😀😀 Анна пела.\r\nОна ушла. Её ждали.": ["Анна", "Она", "Её"],
}
UNITS = {
    "UTF-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "UTF-8 bytes": lambda text: len(text.encode()),
    "CRLF": lambda text: len(text.replace("\r\n", "\n")),
}
WAYS = {
    **{name: (count, 0, 0) for name, count in UNITS.items()},
    "include their ends": (len, 0, -1),
    "count from 1 and include": (len, 1, 0),
    "UTF-16 units and include their ends": (UNITS["UTF-16"], 0, -1),
}


@pytest.fixture
def read(tmp_path):
    def read(text, chain, **more):
        (tmp_path / "a.jsonl").write_text(json.dumps({"text": text, "clusters": [chain], **more}))
        return read_documents(tmp_path / "a.jsonl")[0]

    return read


def counted(text, mention, count=len, start_shift=0, end_shift=0):
    before = text[: text.index(mention)]
    return [count(before) + start_shift, count(before + mention) + end_shift]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("text", TEXTS, ids=["en", "ru"])
def test_bare_offsets_are_refused_by_their_count_and_quoted_ones_converted(read, text, way):
    chain = [counted(text, mention, *WAYS[way]) for mention in TEXTS[text]]
    with pytest.raises(DataError, match=rf"a\.jsonl:1: the offsets probably [^:]*{way}"):
        read(text, chain)
    quoted = [{"start": a, "end": b, "text": words} for (a, b), words in zip(chain, TEXTS[text], strict=True)]
    document = read(text, quoted, speakers=[[*chain[1], "Bo"]])
    assert list(map(document.text, document.clusters[0])) == TEXTS[text]
    assert [word for word, name in zip(document.words, document.speakers, strict=True) if name] == [
        TEXTS[text][1]
    ]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        *TEXTS.items(),
        ("Annas Hund mag sie.", ["Anna", "sie"]),
        ("철수는 왔다. 그는 웃었다.", ["철수", "그"]),
        ("😀 Dámelo, Ana, el libro.", ["lo", "el libro"]),
        ("Ann sang and she left", ["Ann ", "she "]),
    ],
    ids=range(6),
)
def test_mentions_may_rightly_end_inside_a_word_or_in_a_space(read, text, mentions):
    document = read(text, [counted(text, mention) for mention in mentions])
    assert list(map(document.text, document.clusters[0])) == [mention.strip() for mention in mentions]
