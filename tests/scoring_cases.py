"""Small inputs for the scoring and evaluation tests. A letter is a mention, and a word is a cluster."""

import re
from string import ascii_lowercase

from advcoref import Document, Span
from advcoref.data.formats.gap import GapExample


def clusters(text):
    return tuple(
        tuple(Span(*[ascii_lowercase.index(letter)] * 2) for letter in word) for word in text.split()
    )


def document(text, name="doc", genre=None, words=ascii_lowercase):
    return Document(name, (tuple(words),), clusters(text), genre)


def random_clusters(random, mentions=12, chains=4):
    """Each mention goes to one of `chains` clusters, or is left out."""
    labels = [random.randrange(chains + 1) for _ in range(mentions)]
    groups = (
        "".join(x for x, label in zip(ascii_lowercase, labels, strict=False) if label == n)
        for n in range(chains)
    )
    return " ".join(filter(None, groups))


def gap_example(marked, answer="a", name="row"):
    """`marked` has A, B and the pronoun in brackets, in that order."""
    a, b, pronoun = ((m[1], m.start() - 2 * n) for n, m in enumerate(re.finditer(r"\[(.*?)\]", marked)))
    return GapExample(name, re.sub(r"[][]", "", marked), *pronoun, *a, answer == "a", *b, answer == "b")
