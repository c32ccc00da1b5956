"""Predictions from links that a test writes out, with no model."""

import math
import re

from advcoref.prediction.inputs import join_turns, locate
from advcoref.prediction.links import Link
from advcoref.prediction.prediction import Decoding, make_prediction
from advcoref.text.tokens import Tokenized


def read_marks(marked):
    """The text and each (start, end, chain, probability), from `[words]chain` or `[words]chain:60`."""
    text, opened, mentions = "", [], []
    for piece in re.findall(r"\[|\]\d+(?::\d+)?|[^\[\]]+", marked):
        if piece == "[":
            opened.append(len(text))
        elif piece[0] == "]":
            chain, _, percent = piece[1:].partition(":")
            mentions.append((opened.pop(), len(text), chain, int(percent or 100) / 100))
        else:
            text += piece
    return text, sorted(mentions)


def link(located, mentions):
    """Each mention links to the one before it in its chain."""
    tokens, latest, links = Tokenized(located.document, located.offsets), {}, []
    for start, end, chain, probability in mentions:
        span, last = tokens.span_at(start, end), latest.get(chain)
        candidates = ((last, probability),) if last else ()
        links.append(Link(span, 5.0, last, 1.0 if last else -math.inf, probability, candidates))
        latest[chain] = span
    return links


def predict(marked, language="en"):
    """`marked` is a text, or a dialogue's (speaker, text) pairs."""
    speakers = None
    if not isinstance(marked, str):
        speakers = join_turns([(speaker, read_marks(turn)[0]) for speaker, turn in marked])[1]
        marked = join_turns(marked)[0]
    text, mentions = read_marks(marked)
    located = locate(text, "en", speakers)
    return make_prediction(located, link(located, mentions), Decoding(0.0, language=language))
