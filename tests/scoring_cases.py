"""Small inputs for the scoring and evaluation tests. A letter is a mention, and a word is a cluster."""

from string import ascii_lowercase

from advcoref import Document, Span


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
