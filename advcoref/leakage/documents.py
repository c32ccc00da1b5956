"""Renames the people and places of documents. Word counts and clusters never change."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..document import Document
from .chains import find_chains, label_names
from .drawing import draw_people, draw_places
from .people import Cast
from .person_names import NameReader
from .plan import Plan
from .pools import Part, Urn
from .spelling import split_ending, written_like
from .supply import Options, Replacement, Supply
from .training import common_words, words_of

log = logging.getLogger(__name__)

# The words of `Ann_McRae`, `ann rae` and `AnnRae`.
_SPEAKER_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_CAMEL_WORD = re.compile(r"(?:Ma?c)?[A-Z][^A-Z]+")


@dataclass(frozen=True)
class Renamed:
    documents: list[Document]
    replacements: list[Replacement]
    chains: list[tuple[int, ...]]  # for each document, the indices of its renamed clusters
    report: dict[str, Any]


class Renamer:
    """Analyses the documents once, and then renames them for any number of seeds.

    The keywords are those of `Options`.
    """

    _part: Part = "evaluation"

    def __init__(self, documents: Sequence[Document], train: Sequence[Document], **options: Any):
        settings = Options(**options)
        self._documents, self._everywhere = documents, settings.scope == "all"
        self._supply = Supply(train, self._words_to_avoid(), settings, self._part)
        labelled, self._label_source = label_names(documents)
        self._chains, self._head_source = find_chains(labelled, parse=self._part == "evaluation")
        reader = NameReader(self._supply.lists, common_words([*train, *documents]))
        self._plans = [
            Plan(document, chains, reader, self._supply.gazetteer, everywhere=self._everywhere)
            for document, chains in zip(labelled, self._chains, strict=True)
        ]
        if not any(plan.sites for plan in self._plans):
            log.warning("No chain is headed by a person or a place that can be renamed, so nothing changes.")

    def rename(self, seed: int = 0) -> Renamed:
        urn = self._supply.urn(seed, refill=self._part == "training")
        documents, replacements = [], []
        for document, plan in zip(self._documents, self._plans, strict=True):
            documents.append(renamed := self._rename(document, plan, urn))
            for start, end, kind in (site.name for site in plan.sites):
                old, new = document.text((start, end)), renamed.text((start, end))
                if old != new:
                    replacements.append(Replacement(document.doc_key, start, end, kind, old, new))
        chains = [plan.chains for plan in self._plans]
        return Renamed(documents, replacements, chains, self._report(seed, documents, len(replacements)))

    def _words_to_avoid(self) -> frozenset[str]:
        return words_of(self._documents)

    def _rename(self, document: Document, plan: Plan, urn: Urn) -> Document:
        if not plan.sites:
            return document
        urn.next_text(words_of([document]))
        places = draw_places(plan.atlas, urn, plan.surroundings, self._supply.taken)
        people = draw_people(plan.cast, urn, plan.surroundings, self._supply.taken)
        changes: dict[int, str] = {}
        for site in plan.sites:
            old = [document.words[at] for at in site.changing]
            if site.place:
                new = plan.atlas.respell(old, site.place, places)
            else:
                new = [plan.cast.respell(word, people) for word in old]
            changes.update(zip(site.changing, new, strict=True))
        renamed = _with_words(document, changes)
        if self._everywhere and document.speakers:
            speakers = {
                name: name and _respell_speaker(name, plan.cast, people) for name in set(document.speakers)
            }
            renamed = replace(renamed, speakers=tuple(speakers[name] for name in document.speakers))
        return renamed

    def _report(self, seed: int, renamed: Sequence[Document], replacements: int) -> dict[str, Any]:
        names = [
            (old.words[start : end + 1], new.words[start : end + 1])
            for old, new, chains in zip(self._documents, renamed, self._chains, strict=True)
            for start, end, _ in {heading.name for chain in chains for heading in chain.headings}
        ]
        return self._supply.report(seed, names) | {
            "documents": len(renamed),
            "chains": sum(len(document.clusters) for document in renamed),
            "renamed_chains": sum(len(plan.chains) for plan in self._plans),
            "kept_chains": dict(sorted(sum((plan.kept for plan in self._plans), Counter[str]()).items())),
            "replacements": replacements,
            "heads": self._head_source,
            "entities": self._label_source,
        }


def rename_documents(
    documents: Sequence[Document], train: Sequence[Document], *, seed: int = 0, **options: Any
) -> Renamed:
    """The paper's No Leakage set. For several seeds, make one `Renamer`."""
    return Renamer(documents, train, **options).rename(seed)


def _with_words(document: Document, changes: Mapping[int, str]) -> Document:
    words = [changes.get(at, word) for at, word in enumerate(document.words)]
    sentences = tuple(tuple(words[start : end + 1]) for start, end in document.sentence_spans)
    if document.syntax is None:
        return replace(document, sentences=sentences)
    syntax = list(document.syntax)
    for at, word in changes.items():
        if lemma := syntax[at].lemma:  # it would give the old name away
            syntax[at] = syntax[at]._replace(lemma=written_like(lemma, split_ending(word)[0].lower()))
    return replace(document, sentences=sentences, syntax=tuple(syntax))


def _respell_speaker(speaker: str, cast: Cast, people: Mapping[str, str]) -> str:
    def respell(word: re.Match[str]) -> str:
        whole = cast.respell(word[0], people)
        return (
            whole if whole != word[0] else _CAMEL_WORD.sub(lambda part: cast.respell(part[0], people), whole)
        )

    return _SPEAKER_WORD.sub(respell, speaker)
