from dataclasses import dataclass

from ..shared.word_noise import Respelling


@dataclass(frozen=True)
class UpperCase(Respelling):
    """Text typed all in capitals."""

    def respell(self, word: str) -> str:
        return word.upper()
