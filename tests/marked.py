"""Predictions from links that a test writes out, with no model."""

import math
import re

from advcoref.core.document import Span
from advcoref.prediction.aliases import Aliases
from advcoref.prediction.inputs import locate
from advcoref.prediction.links import Link
from advcoref.prediction.prediction import Decoding, make_prediction
from advcoref.prediction.turns import join_turns


def read_marks(marked):
    """The text and each (start, end, chain, probability), from `[words]chain` or `[words]chain:60`.

    The text's own square brackets are written ⟦ and ⟧.
    """
    text, opened, mentions = "", [], []
    for piece in re.findall(r"\[|\]\d+(?::\d+)?|[^\[\]]+", marked):
        if piece == "[":
            opened.append(len(text))
        elif piece[0] == "]":
            chain, _, percent = piece[1:].partition(":")
            mentions.append((opened.pop(), len(text), chain, int(percent or 100) / 100))
        else:
            text += piece.replace("⟦", "[").replace("⟧", "]")
    return text, sorted(mentions)


def link(located, mentions):
    """Each mention links to the one before it in its chain."""
    latest, links = {}, []
    for start, end, chain, probability in mentions:
        if not (words := located.words_in(start, end)):  # it lies in markup, where a model sees nothing
            continue
        span, last = Span(words[0], words[-1]), latest.get(chain)
        candidates = ((last, probability),) if last else ()
        links.append(Link(span, 5.0, last, 1.0 if last else -math.inf, probability, candidates))
        latest[chain] = span
    return links


def predict(marked, language="en", context=None, names=None, **options):
    """`marked` is a text, or a dialogue's (speaker, text) pairs."""
    if isinstance(marked, str):
        source, mentions = read_marks(marked)
    else:
        source = join_turns([(speaker, read_marks(turn)[0]) for speaker, turn in marked])
        mentions = read_marks(join_turns(marked).text)[1]
    if context is not None:
        mentions = read_marks(f"{context}\n\n{marked}")[1]
    located = locate(source, "en", context=context and read_marks(context)[0], **options)
    decoding = Decoding(0.0, language=language, aliases=names and Aliases(names, language))
    return make_prediction(located, link(located, mentions), decoding)
