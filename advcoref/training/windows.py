"""What each step trains on. It follows from the seed and the epoch alone, so any step can be found again."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, pairwise
from typing import NamedTuple

from ..core.document import Document, Syntax
from ..model.coref import CorefModel
from ..network.batch import Batch
from .config import Schedule


class Window(NamedTuple):
    document: Document
    start: int
    stop: int
    hide_genre: bool
    hide_speakers: bool
    seed: int  # for its dropout masks


def plan_epoch(
    documents: Sequence[Document], schedule: Schedule, *, seed: int, epoch: int, per_step: int
) -> list[list[Window]]:
    """Each step's windows. The last step is filled from the first, so that every process has work."""
    rng = random.Random(f"{seed} {epoch}")
    windows = []
    for document in documents:
        for start, stop in _ranges(document, schedule, rng):
            hide_genre, hide_speakers = (rng.random() < schedule.hide_metadata for _ in range(2))
            windows.append(Window(document, start, stop, hide_genre, hide_speakers, rng.getrandbits(62)))
    rng.shuffle(windows)
    endless = cycle(windows)
    return [list(islice(endless, per_step)) for _ in range(0, len(windows), per_step)]


def window_batch(model: CorefModel, windows: Sequence[Window], *, cached: bool = True) -> Batch:
    """The windows as one batch. Without `cached`, the encoder reads them anew and nothing is stored."""
    ranges = [(window.document, window.start, window.stop) for window in windows]
    batch = model.make_batch(ranges, cached=cached)
    # Raw text has neither genre nor speakers, so the model must learn to do without them.
    documents = [
        replace(
            document,
            genre=None if window.hide_genre else document.genre,
            speakers=None if window.hide_speakers else document.speakers,
            syntax=_syntax_of(window),
        )
        for window, document in zip(windows, batch.documents, strict=True)
    ]
    return Batch(documents, batch.device, batch.features, batch.reach)


def _syntax_of(window: Window) -> tuple[Syntax, ...] | None:
    """The window's trees. A word whose head is outside it keeps an index that is outside too."""
    return window.document.syntax and tuple(
        word if word.head is None or word.head < 0 else word._replace(head=word.head - window.start)
        for word in window.document.syntax[window.start : window.stop]
    )


def _ranges(document: Document, schedule: Schedule, rng: random.Random) -> list[tuple[int, int]]:
    starts = [span.start for span in document.sentence_spans if span.start <= span.end]
    length = len(document.words)
    if not starts:
        return []
    if schedule.window_words:
        # The cuts move from epoch to epoch, so a link that is cut in one epoch is seen in another.
        count = max(round(length / schedule.window_words), 1)
        ideals = [int((n + rng.uniform(-0.3, 0.3)) * length / count) for n in range(1, count)]
        cuts = [_sentence_start_near(cut, starts, length // count // 6) for cut in ideals]
        return list(pairwise(sorted({0, *cuts, length})))
    count = min(schedule.window_sentences or len(starts), len(starts))
    first = rng.randrange(len(starts) - count + 1)
    return [(starts[first], [*starts, length][first + count])]


def _sentence_start_near(word: int, starts: list[int], reach: int) -> int:
    after = bisect_right(starts, word)
    nearest = min(starts[after - 1 : after + 1], key=lambda start: abs(start - word))
    return nearest if abs(nearest - word) <= reach else word
