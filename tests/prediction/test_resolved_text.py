import re
from dataclasses import replace

import pytest

from advcoref import AdvcorefError
from advcoref.core.document import Span, sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.prediction.resolved import replace_pronouns
from advcoref.text.pipelines import load_pipeline
from advcoref.text.tags import find_tags
from advcoref.text.tokens import tokenize


@pytest.fixture(autouse=True, params=["tagger", "rules"])
def tags_by(request, monkeypatch):
    if request.param == "rules":
        monkeypatch.setattr("advcoref.text.tags.load_pipeline", lambda language: None)
    elif not load_pipeline("en"):
        pytest.skip("en_core_web_sm is not installed")
    return request.param


def resolve(marked, language="en"):
    """Mentions are written `[words]chain`."""
    text, opened, chains = "", [], {}
    for piece in re.findall(r"\[|\]\d+|[^\[\]]+", marked):
        if piece == "[":
            opened.append(len(text))
        elif piece[0] == "]":
            chains.setdefault(piece, []).append((opened.pop(), len(text)))
        else:
            text += piece
    tokens = tokenize(text)
    clusters = sort_clusters([tokens.span_at(*mention) for mention in chain] for chain in chains.values())
    return replace_pronouns(text, replace(tokens.document, clusters=clusters), tokens.offsets, language)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ann]1  left.\r\n[She]1 ran.", "Ann  left.\r\nAnn ran."),
        ("[Bob]1 lost [his]1 keys.", "Bob lost Bob's keys."),
        ("[Ann]1 lost [her]1 keys. I saw [her]1.", "Ann lost Ann's keys. I saw Ann."),
        ("[Ann]1 sat. I gave [her]1 a pen. It is [hers]1.", "Ann sat. I gave Ann a pen. It is Ann's."),
        ("[Ann]1 took [[her]1 then boss]2 and [him]2.", "Ann took Ann's then boss and Ann's then boss."),
        ("[Ann's]1 dog bit [her]1.", "Ann's dog bit Ann."),
        ("[The dogs]1 ate [their]1 food.", "The dogs ate the dogs' food."),
        ("I saw [the dogs]1. [They]1’re big.", "I saw the dogs. The dogs are big."),
        ("[Ann]1 met [[her]1 son]2. [His]2 dog ran.", "Ann met Ann's son. Ann's son's dog ran."),
        ("[A man and [his]1 dog]1 left.", "A man and his dog left."),
        ("When [she]1 came, [the nurse]1, [Ann\nLee]1, sat.", "When Ann Lee came, the nurse, Ann\nLee, sat."),
        ("[Ann]1 said: [I]1 am [myself]1.", "Ann said: I am myself."),
        ("[Ann]1 hurt [herself]1.", "Ann hurt herself."),
        ("[This]1 is odd. [It]1 is.", "This is odd. It is."),
        ("[The team]1 is [IT]1.", "The team is IT."),
        ("[THE TEAM]1 WON. [IT]1 LEFT.", "THE TEAM WON. THE TEAM LEFT."),
        (
            "They [bought]1 Acme. [It]1 shocked us. [The deal]1 closed.",
            "They bought Acme. The deal shocked us. The deal closed.",
        ),
        ("They [bought]1 Acme. [It]1 shocked us.", "They bought Acme. It shocked us."),
        ("[Dogs]1 bark. We like [them]1.", "Dogs bark. We like dogs."),
        ("[James]1 barks. We like [him]1.", "James barks. We like James."),
        ("[James]1 quickly left. We like [him]1.", "James quickly left. We like James."),
        ("[Siemens]1 hired. We like [them]1.", "Siemens hired. We like Siemens."),
        ("[WHO]1 met. [It]1 voted.", "WHO met. WHO voted."),
        ("[US]1 won. We saw [it]1.", "US won. We saw US."),
        (
            "[McDonald's]1 grew. [It]1 hired [its]1 staff.",
            "McDonald's grew. McDonald's hired McDonald's staff.",
        ),
        ("[Acme's]1 profits rose. [It]1 hired.", "Acme's profits rose. Acme hired."),
        ("It is [Ann's]1. [She]1 left.", "It is Ann's. Ann left."),
        (
            "[[His]1 dog]2 ran. [Tom]1 shouted. [It]2 stopped.",
            "Tom's dog ran. Tom shouted. Tom's dog stopped.",
        ),
        (
            "[[His]1 dog]2 ran. I saw [it]2 and [the man]1.",
            "The man's dog ran. I saw the man's dog and the man.",
        ),
        ("[Mira]1 came. We let [her]1 go.", "Mira came. We let Mira go."),
        ("[Mira]1 came. We met [her]1 last week.", "Mira came. We met Mira last week."),
        ("[Mira]1 came in [her]1 last week.", "Mira came in Mira's last week."),
    ],
)
def test_pronouns_are_replaced(marked, expected):
    assert resolve(marked) == expected


def test_names_made_of_names_stay_short():
    marked = "[Ann]0 left. " + " ".join(f"[[her]{n} cat and [her]{n} dog]{n + 1} left." for n in range(60))
    assert len(resolve(marked)) < 60 * 500


def test_another_language_is_refused():
    with pytest.raises(AdvcorefError, match="for English"):
        resolve("[Anne]1 dort.", "fr")


def test_names_that_hold_each_other_or_look_far_ahead_end():
    assert resolve("[[his]2 wife]1 met [[her]1 husband]2.").count("wife") <= 3
    marked = " ".join(f"[[its]{n + 1} cat]{n} left." for n in range(1500))
    assert len(resolve(marked)) < 1500 * 500


def test_her_against_ontogum_s_gold_tags(corpora, tags_by):
    right = []
    for document in open_corpus("ontogum").documents("dev"):
        places = [n for n, word in enumerate(document.words) if word.lower() == "her"]
        tags = find_tags(document, [Span(n, n) for n in places])
        right += [tags[n] == document.syntax[n].xpos for n in places]
    print(f"{tags_by}: {sum(right)} of {len(right)}")
    assert sum(right) / len(right) >= {"tagger": 0.97, "rules": 0.8}[tags_by]
