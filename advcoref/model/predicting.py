"""`predict`: from text or words, through the model's links, to located clusters."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..data.faults import quoted
from ..document import Cluster, Document, Span
from ..errors import AdvcorefError
from .decoding import Link, chain_links
from .passages import Passage, Words, from_document, from_text, split_document
from .prediction import Mention, Prediction

if TYPE_CHECKING:
    from .coref import CorefModel

Text = str | Document


class UnreadableText(AdvcorefError):
    """One text of a list is at fault, and `position` says which."""

    position = 0


def predict(
    model: "CorefModel",
    text: Text | Iterable[Text] | None,
    words: Words | None,
    speakers: Sequence[Any] | None,
    mentions: Sequence[Any] | None,
    threshold: float | None,
) -> Prediction | list[Prediction]:
    if (text is None) == (words is None):
        raise AdvcorefError("Give predict a text, a list of texts or words=[...], and only one of them.")
    threshold = model.config.link_threshold if threshold is None else _checked(threshold)
    source = text if words is None else split_document(words)
    if isinstance(source, Text | bytes) or not isinstance(source, Iterable):
        return _predict(model, [_passage(model, source, speakers, mentions)], threshold)[0]
    texts = list(source)
    rows = zip(texts, _each(speakers, "speakers", texts), _each(mentions, "mentions", texts), strict=True)
    passages: list[Passage] = []
    for row in rows:
        try:
            passages.append(_passage(model, *row))
        except AdvcorefError as error:
            fault = UnreadableText(f"At position {len(passages)} of the texts: {error}")
            fault.position = len(passages)
            raise fault from error
    return _predict(model, passages, threshold)


def _checked(threshold: float) -> float:
    if not math.isfinite(threshold):
        raise AdvcorefError(f"The threshold must be a finite number, not {threshold}.")
    return threshold


def _each(values: Sequence[Any] | None, name: str, texts: Sequence[Text]) -> Sequence[Any]:
    if values is None:
        return [None] * len(texts)
    if len(values) != len(texts):
        raise AdvcorefError(f"Got {len(texts)} texts and {len(values)} lists of {name}. Give one a text.")
    return values


def _passage(model: "CorefModel", source: object, speakers: Any, mentions: Any) -> Passage:
    if isinstance(source, str):
        return from_text(source, model.config.language, speakers, mentions)
    if isinstance(source, Document):
        return from_document(source, speakers, mentions)
    raise AdvcorefError(f"A text is a string or a Document, not {quoted(source)}. Pass words as words=[...].")


def _predict(model: "CorefModel", passages: Sequence[Passage], threshold: float) -> list[Prediction]:
    free = [passage.document for passage in passages if passage.given is None]
    fixed = [passage for passage in passages if passage.given is not None]
    found = iter(model.link(free))
    linked = iter(model.link([p.document for p in fixed], [list(p.given or ()) for p in fixed]))
    return [
        _prediction(model, passage, next(found if passage.given is None else linked), threshold)
        for passage in passages
    ]


def _prediction(model: "CorefModel", passage: Passage, links: list[Link], threshold: float) -> Prediction:
    if passage.given is None:
        chains = model.decode(links, threshold)
    else:  # the caller knows that these are mentions, so each comes back, linked or not
        certain = [link._replace(mention_score=math.inf) for link in links]
        chains = chain_links(certain, threshold, singletons=True)
    by_mention = {link.mention: link for link in links}
    clusters = tuple(_mentions(passage, chain, by_mention) for chain in chains)
    document = replace(passage.document, clusters=chains, mention_labels=(), links=())
    return Prediction(passage.text, clusters, document, passage.offsets, model.config.language)


def _mentions(passage: Passage, chain: Cluster, links: dict[Span, Link]) -> tuple[Mention, ...]:
    positions: dict[Span | None, int] = {span: position for position, span in enumerate(chain)}
    mentions = []
    for span in chain:
        start, end = passage.characters(span)
        antecedent = positions.get(links[span].antecedent)  # a chain's first mention has none in it
        probability = None if antecedent is None else links[span].probability
        mentions.append(Mention(start, end, passage.text[start:end], span, antecedent, probability))
    return tuple(mentions)
