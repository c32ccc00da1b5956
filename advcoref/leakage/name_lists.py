"""First names and surnames: the paper's list where it can be had, and the 1990 US Census."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

import names

from ..core.errors import AdvcorefError, DataError
from ..core.files import file_hash
from ..data.corpora.word_lists import word_list_files
from ..data.textfile import read_lines
from ..text.languages.english import Gender
from .orthography import fold

log = logging.getLogger(__name__)

ListVersion = Mapping[str, str]  # a list's name, with its hash or version

# Rules out `stgeorge`, as the Census writes St. George, and what cannot be pronounced.
_SOUNDS_LIKE_A_NAME = re.compile(r"(?!st[^aeiouyr])(?=.*[aeiou])(?!.*[^aeiouy]{5})(?!.*(.)\1\1)[a-z]{3,12}")
# The paper's list was gathered from Wikipedia with no check, and holds many English words.
_ENGLISH_ENDING = re.compile(
    r".*(..ing|[^ae]ed|tion|sion|ness|ment|less|ship|ful|ous|ist|ism|ity|ive|[ai]ble|ical|ial|ally|logy|[ae]nce"
    r"|[dt]ry|[ao]ry|ure|age|[^aeiou]s|boy|girl|man|men|star)|(super|ultra|mister|master).+"
)
_USUAL_ENDING = 40
# The Census rounds the share of its rarer surnames to zero.
_RAREST = 0.0004


@dataclass(frozen=True)
class NameLists:
    """Names are folded. Census shares are percentages of the people counted."""

    male_share: Mapping[str, float]  # of the people with each first name
    census_first_names: Mapping[str, float]
    census_surnames: Mapping[str, float]
    sources: tuple[ListVersion, ...]

    def is_first_name(self, word: str) -> bool:
        """Whether the word, standing alone, is more likely a first name than a surname."""
        if word in self.census_surnames:
            return self.census_first_names.get(word, 0) > self.census_surnames[word]
        return word in self.male_share

    def is_usual(self, word: str) -> bool:
        """Whether many bear this name. Nearly any word is somebody's surname."""
        return word in self.census_first_names or self.census_surnames.get(word, 0) > _RAREST

    def evident_gender(self, word: str) -> Gender | None:
        """The gender of a first name that leaves no doubt."""
        share = self.male_share.get(word, 0.5) if self.is_first_name(word) else 0.5
        return "male" if share >= 0.95 else "female" if share <= 0.05 else None

    def first_names(self, margin: float, *, male: bool) -> list[str]:
        """The names fit to be replacements whose male share is at least `margin` to one side of a half."""
        if male:
            return [name for name in self._fit_first_names if self.male_share[name] >= 0.5 + margin]
        return [name for name in self._fit_first_names if self.male_share[name] <= 0.5 - margin]

    @cached_property
    def surnames(self) -> list[str]:
        return sorted(filter(_SOUNDS_LIKE_A_NAME.fullmatch, self.census_surnames))

    @cached_property
    def _fit_first_names(self) -> list[str]:
        """The Census's first names, and the others whose ending is usual for their gender."""
        endings = Counter((name[-3:], share >= 0.5) for name, share in self.male_share.items())

        def is_typical(name: str) -> bool:
            is_male = self.male_share[name] >= 0.5
            alike, unlike = endings[name[-3:], is_male], endings[name[-3:], not is_male]
            is_usual = alike >= max(_USUAL_ENDING, unlike)
            return len(name) > 4 and is_usual and not _ENGLISH_ENDING.fullmatch(name)

        listed = filter(self.is_first_name, filter(_SOUNDS_LIKE_A_NAME.fullmatch, self.male_share))
        return sorted(name for name in listed if name in self.census_first_names or is_typical(name))


def load_name_lists() -> NameLists:
    try:
        (path,) = word_list_files("names/adv_coref")
    except AdvcorefError as error:
        log.warning("First names come from the 1990 US Census, not from the paper's list. %s", error)
        return _read_lists(None)
    return _read_lists(path)


@cache
def _read_lists(paper_list: Path | None) -> NameLists:
    male, female, surnames = (_read_census(part) for part in ("first:male", "first:female", "last"))
    first_names = {name: (male.get(name, 0) + female.get(name, 0)) / 2 for name in male | female}
    sources = [{"name": "1990 US Census (names)", "version": version("names")}]
    if paper_list is None:
        male_share = {name: male.get(name, 0) / (2 * share) for name, share in first_names.items()}
    else:
        male_share = _read_male_shares(paper_list)
        sources.append({"name": paper_list.name, "sha256": file_hash(paper_list)})
    return NameLists(male_share, first_names, surnames, tuple(sources))


def _read_census(part: str) -> dict[str, float]:
    rows = map(str.split, read_lines(Path(names.FILES[part])))
    return {row[0].lower(): max(float(row[1]), _RAREST) for row in rows if row}


def _read_male_shares(path: Path) -> dict[str, float]:
    shares: dict[str, float] = {}
    for number, line in enumerate(read_lines(path), 1):
        if number == 1 or not line.strip():
            continue
        try:
            name, share = line.rsplit(maxsplit=1)
            if name.isascii() or fold(name) not in shares:  # `josé` yields to `jose`
                shares[fold(name)] = float(share)
        except ValueError:
            raise DataError(
                "should hold a name and its male share, such as `ada 0.02`.", path, number
            ) from None
    return shares
