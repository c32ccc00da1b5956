"""Which corpora are somebody's own data, and what they are called in public."""

import re
from collections.abc import Iterable, Sequence

from ..data.folds import split_off_fold
from ..evaluation.catalogue import named_corpora


class CorpusNames:
    """Takes names as a run stores them: `wards`, `wards:fold2of5`, or a mixture such as `ontogum+wards`.

    Args:
        trained_on: the names of the user's own corpora among the run's training data.
        dataset_name: replaces the first private name. Later ones get it with `-2`, `-3` and so on.
    """

    def __init__(self, trained_on: Sequence[str], dataset_name: str | None):
        self._trained_on = [split_off_fold(name)[0] for name in trained_on]
        self._dataset_name = dataset_name
        self._aliases: dict[str, str] = {}
        for name in self._trained_on:
            self._alias(name)

    def is_private(self, corpus: str) -> bool:
        """Whether any of its documents are somebody's own."""
        return any(map(self._is_private_member, self._members(corpus)))

    def rename(self, corpus: str) -> str:
        fold = corpus.removeprefix(split_off_fold(corpus)[0])
        return "+".join(map(self._alias, self._members(corpus))) + fold

    def rename_in_caveats(self, caveats: Iterable[str], *corpora: str) -> list[str]:
        """A caveat about one of `corpora`, or about one of its members, begins with that name."""
        spellings = ((corpus, split_off_fold(corpus)[0], *self._members(corpus)) for corpus in corpora)
        names = sorted({name for group in spellings for name in group}, key=len, reverse=True)
        subject = re.compile(f"^({'|'.join(map(re.escape, names))})(?= )")
        return [subject.sub(lambda match: self.rename(match[0]), caveat) for caveat in caveats]

    def rename_in_file_name(self, text: str) -> str:
        """Models and word vectors are often named after the data that they come from."""
        aliases = {name.lower(): self._alias(name) for name in self._trained_on if self._dataset_name}
        if not aliases:
            return text
        names = "|".join(map(re.escape, sorted(aliases, key=len, reverse=True)))
        return re.sub(
            rf"(?i)(?<![^\W_])({names})(?![^\W_])", lambda match: aliases.get(match[0].lower(), ""), text
        )

    def _members(self, corpus: str) -> list[str]:
        """A file's name may hold a plus, so the known names are tried first."""
        known = map(re.escape, sorted(self._trained_on, key=len, reverse=True))
        return re.findall(rf"({'|'.join([*known, '[^+]+'])})(?:\+|\Z)", split_off_fold(corpus)[0])

    def _is_private_member(self, name: str) -> bool:
        return name in self._trained_on or re.sub(r":\d+\Z", "", name) not in named_corpora()

    def _alias(self, name: str) -> str:
        if not (self._dataset_name and self._is_private_member(name)):
            return name
        number = len(self._aliases) + 1
        return self._aliases.setdefault(name, self._dataset_name + f"-{number}" * (number > 1))
