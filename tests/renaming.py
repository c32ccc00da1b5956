"""One seed's renaming, in one call."""

from advcoref.leakage import GapRenamer, Renamer


def rename_documents(documents, train, seed=0, **options):
    return Renamer(documents, train, **options).rename(seed)


def rename_gap(examples, train, seed=0, **options):
    return GapRenamer(examples, train, **options).rename(seed)
