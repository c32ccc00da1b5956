from dataclasses import dataclass

from ..shared.word_noise import Respelling


@dataclass(frozen=True)
class LowerCase(Respelling):
    """Text typed with no capitals."""

    def respell(self, word: str) -> str:
        return word.lower()
