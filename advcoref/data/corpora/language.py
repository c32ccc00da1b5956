"""Which language a user's files are in, where the user has not said."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import DataError
from ...text.languages.english import ONLY_ENGLISH
from ..faults import Faults
from ..formats.documents import read_files
from ..formats.gap import holds_examples, read_gap_files

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

log = logging.getLogger(__name__)

PASSAGES, PASSAGE_WORDS = 5, 200  # how much is judged
ENGLISH_SHARE = 0.07  # of words in `ONLY_ENGLISH`. Above it, the library's model need not be loaded
SURE, DOUBTFUL = 0.9, 0.3  # the library's probabilities
FEWEST_WORDS = 3  # one or two may be a name, in any language
MAJORITY = 0.75  # of the passages
NOT_LATIN = re.compile(r"[^\W\0-\u02ff\u1e00-\u1eff]")  # a letter of another script
# spaCy's codes for the library's. `zxx` is text in no language, such as numbers.
CODES = {"no": "nb", "ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "pcm": "en", "zxx": "en"}


class UnclearLanguage(DataError):
    """The text could be in more than one language."""


def identify_language(files: Sequence[Path], path: Path) -> str:
    """The ISO code of the text in `files`, or `en` if none shows. Raises `UnclearLanguage` in doubt."""
    return _identify(tuple(_sample_words(files)), path)


@lru_cache(maxsize=8)  # a command may open its data twice, and should speak of it once
def _identify(words: tuple[str, ...], path: Path) -> str:
    count = min(max(len(words) // PASSAGE_WORDS, 1), PASSAGES)
    passages = [words[len(words) * n // count :][:PASSAGE_WORDS] for n in range(count)]
    guesses = [_guess(passage) for passage in passages]
    sure = Counter(code for code, is_sure in guesses if is_sure)
    for code, votes in sure.items():
        if votes >= MAJORITY * count:
            if code != "en":
                log.info("%s: the text is in %r. If it is not, end the path with its code.", path, code)
            return code
    likely = list(dict.fromkeys([*(code for code, _ in guesses), "en"]))
    raise UnclearLanguage(
        f"its language is unclear: it may be {' or '.join(map(repr, likely))}. "
        f"Say which by ending the path with the code, as in {path}:{likely[0]}",
        path,
    )


def _sample_words(files: Sequence[Path]) -> list[str]:
    """The words of a few files from all over the list. Their faults are ignored here."""
    spread = [files[len(files) * n // PASSAGES] for n in range(PASSAGES)]
    words: list[str] = []
    for file in dict.fromkeys(spread):
        if holds_examples(file):
            words += (word for example in read_gap_files([file], Faults()) for word in example.text.split())
        else:
            words += (word for document in read_files([file], Faults()) for word in document.words)
    return [word for word in words if re.search(r"[^\W\d_]", word)]


def _guess(words: Sequence[str]) -> tuple[str, bool]:
    """A passage's language, and whether that is sure."""
    if sum(word.lower() in ONLY_ENGLISH for word in words) >= ENGLISH_SHARE * len(words):
        return "en", True
    text = " ".join(dict.fromkeys(words))  # a word that is repeated adds no evidence
    if len(words) < FEWEST_WORDS and not NOT_LATIN.search(text):
        return "en", True
    code, probability = _identifier().classify(text)
    code = CODES.get(code, code)
    if code == "en" or (probability < DOUBTFUL and not NOT_LATIN.search(text)):
        return "en", True
    return code, probability >= SURE


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
