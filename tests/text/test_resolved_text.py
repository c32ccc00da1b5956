import re
from dataclasses import replace

import pytest

from advcoref import AdvcorefError
from advcoref.document import sort_clusters
from advcoref.text.resolved import replace_pronouns
from advcoref.text.tokens import tokenize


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
