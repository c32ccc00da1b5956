"""Chooses among a window's changed copies, for `worst-of` and for the consistency loss."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from random import Random

from ..adversarial.augmentation import Augmentation
from ..core.document import Document
from ..model.coref import CorefModel
from ..perturbations.contract import WordMap
from .consistency import TextPairs, as_at_test_time
from .windows import Window, window_batch


class WindowVariants:
    def __init__(
        self,
        model: CorefModel,
        augmentation: Augmentation,
        train: Sequence[Document],
        seed: int = 0,
        epoch: int = 0,
    ):
        self.model, self.settings = model, augmentation.settings
        self._batch = partial(window_batch, model, cached=not augmentation.is_fresh)
        self._copies = {document.doc_key: list[tuple[Document, WordMap]]() for document in train}
        for changed in chain.from_iterable(augmentation.variants(train, seed=seed, epoch=epoch)):
            for number, word_map in changed.word_maps.items():
                self._copies[train[number].doc_key].append((changed.document, word_map))

    @property
    def texts(self) -> list[Document]:
        return [document for copies in self._copies.values() for document, _ in copies]

    def choose(self, windows: Sequence[Window]) -> tuple[list[Window], TextPairs | None]:
        """The windows to train on, and for the consistency loss the originals of those that changed."""
        chosen, originals, images = list[Window](), [], list[range]()
        for window in windows:
            random = Random(window.seed)
            if random.random() >= self.settings.share or not (copies := self._copies_of(window)):
                chosen.append(window)
                continue
            new, word_map = (
                max(copies, key=lambda copy: self._loss(copy[0]))
                if self.settings.worst
                else random.choice(copies)
            )
            shift = sum(earlier.stop - earlier.start for earlier in chosen) - new.start
            images += (
                range(image.start + shift, image.stop + shift)
                for image in word_map[window.start : window.stop]
            )
            chosen.append(new)
            originals.append(window)
        if not (originals and self.settings.consistency):
            return chosen, None
        return chosen, TextPairs(self._batch(originals), images, self.settings.consistency)

    def _copies_of(self, window: Window) -> list[tuple[Window, WordMap]]:
        """The window as it is in each changed copy of its document, where any of its words are left."""
        copies = []
        for copy, word_map in self._copies[window.document.doc_key]:
            start, stop = word_map[window.start].start, word_map[window.stop - 1].stop
            if start < stop:
                copies.append((window._replace(document=copy, start=start, stop=stop), word_map))
        return copies

    def _loss(self, window: Window) -> float:
        with as_at_test_time(self.model):
            return float(self.model(self._batch([window])).loss)
