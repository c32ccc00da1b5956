"""Pairs a response's documents with the key's, and reports whatever does not fit."""

import logging
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError, printable

log = logging.getLogger(__name__)

NOTICES = {
    "missing_documents": "Key documents missing from the response, and scored as empty",
    "extra_documents": "Response documents that the key lacks, and not scored",
    "documents_with_other_words": "Documents whose words differ from the key's, matched by position",
    "repeated_key_mentions": "Repeated mentions in the key, kept as the reference scorer keeps them",
    "repeated_response_mentions": "Repeated mentions in the response (only the first copy can earn credit)",
}
SHIFTS = {  # what to add to a response's starts and ends, and why it would be needed
    (0, -1): "Its ends seem to be exclusive, and must name the last word",
    (-1, -1): "It seems to count words from 1, and must count from 0",
    (-1, -2): "It seems to count words from 1 with exclusive ends, and must count from 0 and include the end",
    (1, 1): "Its spans seem to lie one word too early",
    (0, 1): "Its spans seem to end one word too early",
}


def align(key: Sequence[Document], response: Sequence[Document]) -> tuple[list[Clusters], dict[str, int]]:
    """The response's clusters for each key document, and the number of faults of each kind."""
    partners, problems = pair_documents(key, response)
    return [partner.clusters if partner else () for partner in partners], problems


def pair_documents(
    key: Sequence[Document], response: Sequence[Document]
) -> tuple[Sequence[Document | None], dict[str, int]]:
    """As `align`, with the response's whole documents. None stands for one that it lacks."""
    partners, extra = _partners(key, response)
    pairs = [(gold, partner) for gold, partner in zip(key, partners, strict=True) if partner]
    _refuse_other_lengths(pairs)
    missing = [gold.doc_key for gold, partner in zip(key, partners, strict=True) if not partner]
    reworded = [gold.doc_key for gold, predicted in pairs if gold.words != predicted.words]
    faults = {
        "missing_documents": missing,
        "extra_documents": extra,
        "documents_with_other_words": reworded,
        "repeated_key_mentions": [repeat for gold in key for repeat in _repeats(gold)],
        "repeated_response_mentions": [repeat for _, predicted in pairs for repeat in _repeats(predicted)],
    }
    return partners, report(faults, NOTICES) | _diagnose(pairs)


def report(faults: dict[str, list[str]], notices: dict[str, str]) -> dict[str, int]:
    """Give a notice for each kind of fault that occurred, with its first examples, and count them."""
    for kind, examples in faults.items():
        if examples:
            log.warning("%s: %d (%s).", notices[kind], len(examples), _some(examples))
    return {kind: len(examples) for kind, examples in faults.items() if examples}


def _diagnose(pairs: list[tuple[Document, Document]]) -> dict[str, int]:
    """Names the likely cause if the response has no mentions, or has them one word off."""
    sides = [(set(gold.mentions), predicted.mentions) for gold, predicted in pairs]
    if not (total := sum(len(predicted) for _, predicted in sides)):
        if not any(gold for gold, _ in sides):
            return {}
        log.warning(
            "The response has no mentions, so it scores 0. If it is a file, its chains belong in CoNLL's "
            "last column, or in JSON Lines under `clusters` or `predicted_clusters`."
        )
        return {"documents_of_an_empty_response": len(pairs)}

    def matches(shift: tuple[int, int]) -> int:
        left, right = shift
        return sum((start + left, end + right) in gold for gold, spans in sides for start, end in spans)

    if 4 * (exact := matches((0, 0))) < total:
        best = max(SHIFTS, key=matches)
        if matches(best) > max(3 * exact, total / 4):
            message = "Only %d of the response's %d mentions match, and %d would if shifted. %s."
            log.warning(message, exact, total, matches(best), SHIFTS[best])
            return {"shifted_mentions": matches(best)}
    return {}


def _partners(
    key: Sequence[Document], response: Sequence[Document]
) -> tuple[Sequence[Document | None], list[str]]:
    wanted, answered = [gold.doc_key for gold in key], [document.doc_key for document in response]
    if wanted == answered:
        return response, []
    if len(key) == len(response) == 1 and key[0].words == response[0].words:
        log.warning("Scoring %r against %r: the names differ, and the words agree.", answered[0], wanted[0])
        return response, []
    for side, names in (("key", wanted), ("response", answered)):
        if repeated := [name for name, number in Counter(names).items() if number > 1]:
            raise AdvcorefError(f"The {side} repeats {_some(repeated)}. Give each document its own doc_key.")
    known = set(wanted)
    answered = as_in_key(answered, known)
    by_name = dict(zip(answered, response, strict=True))
    if answered and known.isdisjoint(answered):
        raise AdvcorefError(
            f"No document of the response ({_some(answered)}) is in the key ({_some(wanted)}). "
            "Check that both hold the same split, under the same document names."
        )
    return [by_name.get(name) for name in wanted], [name for name in answered if name not in known]


def as_in_key(answered: list[str], known: set[str]) -> list[str]:
    """The names as the key spells them, ignoring CoNLL's part `_0` and the encoding of accents."""
    free = known - set(answered)
    twins = {name.removesuffix("_0"): name for name in free} | {f"{name}_0": name for name in free}
    twins = {normalize("NFC", twin): name for twin, name in (twins | {name: name for name in free}).items()}
    return [name if name in known else twins.get(normalize("NFC", name), name) for name in answered]


def _refuse_other_lengths(pairs: list[tuple[Document, Document]]) -> None:
    shifted = [(gold, predicted) for gold, predicted in pairs if len(gold.words) != len(predicted.words)]
    if shifted:
        gold, predicted = shifted[0]
        same = [ours == theirs for ours, theirs in zip(gold.words, predicted.words, strict=False)]
        raise AdvcorefError(
            f"{gold.doc_key} has {len(gold.words)} words in the key and {len(predicted.words)} in the "
            f"response; they part at word {[*same, False].index(False)}. Misaligned documents: "
            f"{len(shifted)}. Mentions are matched by position, so the response must keep the key's tokens."
        )


def _repeats(document: Document) -> list[str]:
    copies = Counter(mention for cluster in document.clusters for mention in cluster)
    repeated = (mention for mention, number in copies.items() for _ in range(number - 1))
    return [f"{document.doc_key} [{start}, {end}]" for start, end in repeated]


def _some(examples: Sequence[str]) -> str:
    return printable(", ".join(examples[:3])) + (", ..." if len(examples) > 3 else "")
