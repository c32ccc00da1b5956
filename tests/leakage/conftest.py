import pytest
from renaming import rename_documents

from advcoref.core.document import Document, Entity, sort_clusters

TYPES = {"P": "PERSON", "G": "GPE", "O": "ORG", "D": "DATE"}


def parse(markup, key="text", **fields):
    """`[1 P:Ann_Lee ] said [1 she ] left .` has one chain, and a PERSON name of two words."""
    words, entities, chains, opened = [], [], {}, []
    for token in markup.split():
        if token[0] == "[":
            opened.append((token, len(words)))
        elif token == "]":
            chain, start = opened.pop()
            chains.setdefault(chain, []).append((start, len(words) - 1))
        elif token[1:2] == ":":
            name = token[2:].split("_")
            entities.append(Entity(len(words), len(words) + len(name) - 1, TYPES[token[0]]))
            words += name
        else:
            words.append(token)
    fields = {"entities": tuple(entities)} | fields
    return Document(key, (tuple(words),), sort_clusters(chains.values()), **fields)


@pytest.fixture
def document():
    return parse


@pytest.fixture
def train():
    return [
        parse(
            "[1 P:Mary_Baker ] met [2 P:Peter_Hall ] in [3 G:Boston ] , and [1 she ] will tell the student "
            "of the state that [2 he ] left [4 G:Ohio ] with a high bill .",
            "train",
        )
    ]


@pytest.fixture(autouse=True)
def packaged_lists(request, monkeypatch):
    """Unless a test asks for the real corpora, it has the packaged name lists and the head rule."""
    if "corpora" not in request.fixturenames:
        monkeypatch.delenv("ADVCOREF_DATA", raising=False)
        monkeypatch.delenv("ADVCOREF_MIRROR", raising=False)
        monkeypatch.setattr("advcoref.text.heads.load_pipeline", lambda language: None)


@pytest.fixture
def rename(train):
    """The words of one marked-up text after renaming."""
    return lambda markup, **options: rename_documents([parse(markup)], train, **options).documents[0].words


@pytest.fixture
def shape(rename):
    """The renamed text with its new words numbered, so that `#1 #2 said #2` shows which are alike."""

    def numbered(markup, **options):
        numbers = {}
        return " ".join(
            old if old == new else f"#{numbers.setdefault(new.lower(), len(numbers) + 1)}"
            for old, new in zip(parse(markup).words, rename(markup, **options), strict=True)
        )

    return numbered


@pytest.fixture
def lists():
    from advcoref.leakage.name_lists import load_name_lists

    return load_name_lists()
