"""A seeded toy corpus labelled as ANCOR is, in which a noun's gender and name settle every link."""

import random

from advcoref.core.document import Document, MentionLabel, Span, TypedLink, sort_clusters
from advcoref.data.formats import write_documents

NOUNS = {"M": ["musée", "parc", "pont", "train", "plan"], "F": ["gare", "rue", "carte", "salle", "tour"]}
PRONOUNS = {"M": "il", "F": "elle"}


def toy_document(seed, turns=14):
    """Each turn names a thing, and some go on with a pronoun for it."""
    generator = random.Random(seed)
    words, starts, chains, labels, links = [], [], {}, [], []

    def mention(text, noun, gender, kind):
        span = Span(len(words), len(words) + len(text) - 1)
        words.extend([*text, "euh"])
        values = {"GENRE": gender, "type": kind, "NEW": "NO" if noun in chains else "YES"}
        labels.extend(MentionLabel(*span, *item) for item in values.items())
        if noun in chains:
            links.append(TypedLink(span, chains[noun][0], "DIRECTE" if kind == "N" else "ANAPHORE"))
        chains.setdefault(noun, []).append(span)

    for _ in range(turns):
        starts.append(len(words))
        gender = generator.choice("MF")
        noun = generator.choice(NOUNS[gender])
        mention(["le" if gender == "M" else "la", noun], noun, gender, "N")
        if generator.random() < 0.4:
            mention([PRONOUNS[gender]], noun, gender, "PR")
    return Document(
        f"toy{seed}",
        tuple(tuple(words[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=True)),
        sort_clusters(chains.values()),
        genre="OTG" if seed % 3 else "UBS",
        turns=tuple(starts),
        mention_labels=tuple(labels),
        links=tuple(links),
    )


def save_toy_corpus(folder):
    for split, seeds in {"train": range(24), "dev": range(24, 28), "test": range(28, 32)}.items():
        write_documents(map(toy_document, seeds), folder / f"{split}.jsonl")
    return folder
