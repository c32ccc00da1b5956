"""Writes a corpus as a perturbation leaves it, with its labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.corpus import Corpus
from ..data.destination import check_destination
from ..data.formats import write_documents
from ..data.formats.gap import GapExample, write_gap
from ..perturbations.contract import Changed
from ..perturbations.sets import PerturbationSet, measure_change
from .gap_rules import Snippet, make_snippet


def write_perturbed(
    corpus: Corpus, split: str, perturbation: PerturbationSet, seed: int, out: Path
) -> dict[str, Any]:
    """Returns what was written, and how much of it differs."""
    check_destination(out, corpus, None)
    if corpus.is_gap:
        examples = corpus.gap_examples(split)
        snippets = list(map(make_snippet, examples))
        originals = [snippet.document for snippet in snippets]
        changed = perturbation.apply(originals, seed, corpus.language)
        rows = {number: row for own in changed for number, row in _rows(own, examples, snippets)}
        write_gap((rows[number] for number in sorted(rows)), out)
    else:
        originals = corpus.documents(split)
        changed = perturbation.apply(originals, seed, corpus.language)
        write_documents([own.document for own in changed], out)
    described = {"corpus": corpus.name, "split": corpus.split_name(split), "perturbation": perturbation.spec}
    return {**described, "seed": seed, "documents": len(originals), **measure_change(originals, changed)}


def _rows(
    changed: Changed, examples: Sequence[GapExample], snippets: Sequence[Snippet]
) -> Iterator[tuple[int, GapExample]]:
    """The changed words as text again. Words that were neighbours keep the spacing between them."""
    sources, text, offsets = changed.sources(), "", []
    for position, word in enumerate(changed.document.words):
        number, old = sources.get(position, (0, 0))
        if old and sources.get(position - 1) == (number, old - 1):
            bounds = snippets[number].offsets
            text += examples[number].text[bounds[old - 1][1] : bounds[old][0]]
        else:
            text += " " * bool(position)
        offsets.append((len(text), len(text) + len(word)))
        text += word
    for number in changed.word_maps:
        example, places = examples[number], dict[str, Any]()
        for name in ("pronoun", "a", "b"):
            first, last = changed.move(number, getattr(snippets[number], name))
            places |= {name: text[offsets[first][0] : offsets[last][1]], f"{name}_offset": offsets[first][0]}
        yield number, replace(example, text=text, stated_gender=example.gender, **places)
