"""The installed perturbations, and what a spec such as `transcript+typos:rate=0.2` does to a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from ..core.document import Clusters, Document, Span, sort_clusters
from ..core.edits import unlabelled
from ..core.errors import AdvcorefError
from ..core.plugins import Registry, configure, full_spec, short_spec, split_spec
from ..core.settings import setting_names
from .contract import Changed, Perturbation, WordMap

PERTURBATIONS = Registry("advcoref.perturbations", Perturbation)
FAMILIES = ("noise", "speech", "names", "gender", "discourse")


@dataclass(frozen=True)
class PerturbationSet:
    """Perturbations that apply one after another, each with its name."""

    members: tuple[tuple[str, Perturbation], ...]

    @property
    def spec(self) -> str:
        return full_spec(self.members)

    @property
    def name(self) -> str:
        return short_spec(self.members)

    @property
    def family(self) -> str:
        return "+".join(dict.fromkeys(member.family for _, member in self.members))

    def unsuited(self, language: str) -> dict[str, str]:
        """The members that do not suit the language, each with the reason."""
        reasons = {name: member.for_text_in(language).unsuited() for name, member in self.members}
        return {name: reason for name, reason in reasons.items() if reason}

    def check_language(self, language: str) -> None:
        for name, reason in self.unsuited(language).items():
            raise AdvcorefError(f"{name} is not for text in {language!r}. {reason}")

    def apply(
        self, documents: Sequence[Document], seed: int = 0, language: str | None = None
    ) -> list[Changed]:
        """Apply each member in turn, and check that every mention and chain has survived.

        Args:
            documents: the texts, with their labels.
            seed: the same seed gives the same result.
            language: their code. If it is given, a member that does not suit it is an error.

        Returns:
            The changed documents, with where their originals' words went.
        """
        if language:
            self.check_language(language)
        changed: list[Changed] = []
        for turn, (name, member) in enumerate(self.members):
            before = [change.document for change in changed] if turn else documents
            try:
                # Each member has its own seed, so that `typos+typos` draws twice.
                step = member.for_text_in(language).apply(before, seed + turn * 2**32)
                fault = find_fault(before, step)
            except AdvcorefError:
                raise
            except Exception as error:  # a plugin can fail in any way
                raise AdvcorefError(
                    f"Perturbation {name!r} failed: {type(error).__name__}: {error}"
                ) from error
            if fault:
                raise AdvcorefError(f"Perturbation {name!r} {fault}.")
            changed = [_compose(changed, change) for change in step] if turn else step
        respell = partial(_respell, [member.for_text_in(language) for _, member in self.members])
        return [replace(change, respell=respell) for change in changed]


def _respell(members: Sequence[Perturbation], word: str) -> str:
    return reduce(lambda respelt, member: member.respell(respelt), members, word)


def is_perturbation(spec: str) -> bool:
    """Whether every member is the name of an installed one."""
    return all(name in PERTURBATIONS.names() for name, _ in split_spec(spec))


def perturbation_names() -> list[str]:
    """The installed ones, family by family. One that cannot be loaded comes last."""

    def family_rank(name: str) -> int:
        with suppress(AdvcorefError, ValueError):
            return FAMILIES.index(PERTURBATIONS.find(name).family)
        return len(FAMILIES)

    return sorted(PERTURBATIONS.names(), key=family_rank)


def parse_perturbation(
    spec: str | Perturbation | Iterable[str | Perturbation], **flags: Any
) -> PerturbationSet:
    """Make perturbations ready to apply.

    Args:
        spec: such as `transcript+typos:rate=0.2`, or an instance, or a list of those.
        flags: settings for every member that has them, unless they are None or its spec writes them.
    """
    members: list[tuple[str, Perturbation]] = []
    for item in spec if isinstance(spec, Iterable) and not isinstance(spec, str) else [spec]:
        if isinstance(item, str):
            members += (
                (name, configure(PERTURBATIONS.find(name), name, settings, flags))
                for name, settings in split_spec(item)
            )
        elif isinstance(item, Perturbation):
            settings = {name: flags[name] for name in setting_names(item) if flags.get(name) is not None}
            configured = replace(item, **settings) if settings else item
            members.append((PERTURBATIONS.name_of(type(item)), configured))
        else:
            raise AdvcorefError(
                f"A perturbation is a spec such as 'typos', or an instance, and not {item!r}."
            )
    return PerturbationSet(tuple(members))


def find_fault(originals: Sequence[Document], changed: Sequence[Changed]) -> str | None:
    """How the labels were damaged, if they were."""
    if sorted(number for change in changed for number in change.word_maps) != list(range(len(originals))):
        return "must give every document back once"
    for change in changed:
        document = change.document
        chains = [(n, chain) for n in change.word_maps for chain in originals[n].clusters]
        moved = tuple(tuple(change.move(n, mention) for mention in chain) for n, chain in chains)
        before = sum(len(originals[n].mentions) for n in change.word_maps)
        kept = document.clusters
        if len(document.mentions) > before:  # inserted words may have mentions of their own
            sources = change.sources()
            kept = tuple(tuple(m for m in chain if m.start in sources) for chain in document.clusters)
        if sort_clusters(moved) != sort_clusters(kept) or len({m for chain in kept for m in chain}) != before:
            return f"removes a mention of {document.doc_key}, or makes two of them one"
        lengths = [len(originals[n].words) for n in change.word_maps]
        if any(edit.start < 0 or edit.stop > length for length in lengths for edit in change.edits):
            return f"has an edit outside {document.doc_key}"
        new_words = (word for edit in change.edits for word in edit.new)
        if any(isinstance(edit.new, str) for edit in change.edits) or not all(map(str.strip, new_words)):
            return f"must give its new words as a list, and none may be blank, as in {document.doc_key}"
    return None


def map_back(
    originals: Sequence[Document], changed: Sequence[Changed], predicted: Sequence[Clusters]
) -> list[Clusters]:
    """Move clusters from the changed texts to the originals, dropping mentions of inserted words alone."""
    restored: list[list[set[Span]]] = [[] for _ in originals]
    for change, clusters in zip(changed, predicted, strict=True):
        sources = change.sources()
        labelled = {
            change.move(n, span): (n, span) for n in change.word_maps for span in originals[n].mentions
        }
        for cluster in clusters:
            parts: defaultdict[int, set[Span]] = defaultdict(set)
            for span in cluster:
                if words := [sources[at] for at in range(span.start, span.end + 1) if at in sources]:
                    number, first = words[0]
                    last = max(at for n, at in words if n == number)
                    number, old = labelled.get(span, (number, Span(first, last)))
                    parts[number].add(old)
            for number, part in parts.items():
                restored[number].append(part)
    return list(map(sort_clusters, restored))


def changed_words(original: Document, changed: Changed, number: int) -> set[int]:
    """The words of the original `number` that were replaced or deleted."""
    words = changed.document.words
    images = enumerate(changed.word_maps[number])
    return {old for old, image in images if words[image.start : image.stop] != (original.words[old],)}


def measure_change(originals: Sequence[Document], changed: Sequence[Changed]) -> dict[str, float]:
    """Percentages: of words replaced, deleted or inserted, and of documents that differ in any way."""
    words = documents = 0
    for change in changed:
        words += len(change.document.words) - len(change.sources())
        for number in change.word_maps:
            words += len(changed_words(originals[number], change, number))
            documents += unlabelled(originals[number]) != unlabelled(change.document)
    before = [originals[number] for change in changed for number in change.word_maps]
    return {
        "changed_words": 100 * words / max(sum(len(document.words) for document in before), 1),
        "changed_documents": 100 * documents / max(len(before), 1),
    }


def _compose(earlier: Sequence[Changed], later: Changed) -> Changed:
    def through(first: WordMap, second: WordMap) -> WordMap:
        # A deleted word starts where the next one does, and stops where the one before does.
        starts = [*(image.start for image in second), second[-1].stop if second else 0]
        stops = [starts[0], *(image.stop for image in second)]
        return [range(starts[image.start], stops[image.stop]) for image in first]

    word_maps = {
        number: through(first, second)
        for middle, second in later.word_maps.items()
        for number, first in earlier[middle].word_maps.items()
    }
    return Changed(later.document, word_maps)
