"""Renames the people and places of documents. Word counts and clusters never change."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.document import Document
from ..core.edits import Edit, apply_edits
from .chains import find_chains, label_names
from .drawing import draw_people, draw_places
from .occurrences import NameOccurrences
from .options import NamePools, RenamingOptions, Replacement
from .orthography import split_ending, written_like
from .people import PersonMap
from .person_names import NameReader
from .pools import NameSampler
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

    @property
    def items(self) -> list[Document]:
        return self.documents


class Renamer:
    """Analyses the documents once, and then renames them for any number of seeds.

    Args:
        documents: English documents with chains.
        train: the documents whose words no new name may be.
        options: `pool`, `scope`, `geonames` and `gender_margin`, as for `advcoref no-leakage`.
    """

    def __init__(self, documents: Sequence[Document], train: Sequence[Document], **options: Any):
        settings = RenamingOptions(**options)
        self._documents, self._everywhere = documents, settings.scope == "all"
        self._pools = NamePools(train, words_of(documents), settings)
        labelled, self._label_source = label_names(documents)
        # Training runs no parser, so that every machine finds the same heads.
        self._chains, self._head_source = find_chains(labelled, parse=settings.part == "evaluation")
        reader = NameReader(self._pools.lists, common_words([*train, *documents]))
        self._occurrences = [
            NameOccurrences(document, chains, reader, self._pools.gazetteer, everywhere=self._everywhere)
            for document, chains in zip(labelled, self._chains, strict=True)
        ]
        if not any(names.occurrences for names in self._occurrences):
            log.warning("No chain is headed by a person or a place that can be renamed, so nothing changes.")

    def rename(self, seed: int = 0) -> Renamed:
        """Draw new names.

        Args:
            seed: the same seed gives the same names.

        Returns:
            The renamed `documents`, each of the `replacements`, the renamed `chains` and a `report`.
        """
        sampler = self._pools.sampler(seed)
        documents, replacements = [], []
        for document, names in zip(self._documents, self._occurrences, strict=True):
            documents.append(renamed := self._rename(document, names, sampler))
            for start, end, kind in (occurrence.name for occurrence in names.occurrences):
                old, new = document.text((start, end)), renamed.text((start, end))
                if old != new:
                    replacements.append(Replacement(document.doc_key, start, end, kind, old, new))
        chains = [names.chains for names in self._occurrences]
        return Renamed(documents, replacements, chains, self._report(seed, documents, len(replacements)))

    def _rename(self, document: Document, names: NameOccurrences, sampler: NameSampler) -> Document:
        if not names.occurrences:
            return document
        sampler.next_text(words_of([document]))
        places = draw_places(names.place_map, sampler, names.constraints, self._pools.taken)
        people = draw_people(names.person_map, sampler, names.constraints, self._pools.taken)
        changes: dict[int, str] = {}
        for occurrence in names.occurrences:
            old = [document.words[at] for at in occurrence.changing]
            if occurrence.place:
                new = names.place_map.rename(old, occurrence.place, places)
            else:
                new = [names.person_map.rename(word, people) for word in old]
            changes.update(zip(occurrence.changing, new, strict=True))
        speaking = set(document.speakers or ()) if self._everywhere else ()
        speakers = {name: name and _rename_speaker(name, names.person_map, people) for name in speaking}
        renamed = apply_edits(document, (Edit.replace(*change) for change in changes.items()), speakers)
        return _with_new_lemmas(renamed, changes)

    def _report(self, seed: int, renamed: Sequence[Document], replacements: int) -> dict[str, Any]:
        names = [
            (old.words[start : end + 1], new.words[start : end + 1])
            for old, new, chains in zip(self._documents, renamed, self._chains, strict=True)
            for start, end, _ in {head_name.name for chain in chains for head_name in chain.head_names}
        ]
        kept = sum((in_document.kept for in_document in self._occurrences), Counter[str]())
        return self._pools.report(seed, names) | {
            "documents": len(renamed),
            "chains": sum(len(document.clusters) for document in renamed),
            "renamed_chains": sum(len(in_document.chains) for in_document in self._occurrences),
            "kept_chains": dict(sorted(kept.items())),
            "replacements": replacements,
            "heads": self._head_source,
            "entities": self._label_source,
        }


def _with_new_lemmas(document: Document, changes: Mapping[int, str]) -> Document:
    """Lemmas follow the new words, or they would still show the old names."""
    syntax = list(document.syntax or ())
    for at, word in changes.items() if syntax else ():
        if lemma := syntax[at].lemma:
            syntax[at] = syntax[at]._replace(lemma=written_like(lemma, split_ending(word)[0].lower()))
    return replace(document, syntax=document.syntax and tuple(syntax))


def _rename_speaker(speaker: str, person_map: PersonMap, people: Mapping[str, str]) -> str:
    def rename(word: re.Match[str]) -> str:
        if (whole := person_map.rename(word[0], people)) != word[0]:
            return whole
        return _CAMEL_WORD.sub(lambda part: person_map.rename(part[0], people), whole)

    return _SPEAKER_WORD.sub(rename, speaker)
