"""The entities that a user knows, and the mentions that are their names or aliases."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from ..data.faults import quoted
from ..text.languages import english
from ..text.tokens import RUN, tokenize
from .links import Link
from .names import Namer

_NOT_IN_NAMES = english.AFTER_OBJECT | english.AUXILIARIES | english.NAME_SUFFIXES


class Aliases:
    """`names` is a list of names, or has each name's aliases. An alias of two names is left to the model."""

    def __init__(self, names: Any, language: str):
        if isinstance(names, str) or not isinstance(names, Iterable):
            example = '{"Ann Lee": ["Dr. Lee"]}'
            raise AdvcorefError(f"Give names as {example} or as a list, not {quoted(names)}.")
        entries = names.items() if isinstance(names, Mapping) else [(name, ()) for name in names]
        self.language = language
        self.names: dict[tuple[str, ...], str | None] = {}  # by an alias's words
        for name, aliases in entries:
            spellings = [name, *(aliases if isinstance(aliases, list | tuple | set) else [aliases])]
            if not all(isinstance(alias, str) and RUN.search(alias) for alias in spellings):
                raise AdvcorefError(
                    f"A name and its aliases are strings with words, unlike {quoted(spellings)}."
                )
            for alias in spellings:
                words = self._words(alias)
                capitalised = (words[0][:1].upper() + words[0][1:], *words[1:])
                for variant in {words, capitalised, tuple(map(str.upper, words))}:
                    self.names[variant] = name if self.names.get(variant, name) == name else None
        self.lengths = sorted({len(words) for words in self.names}, reverse=True)
        self.openers = {words[0] for words in self.names}

    def name_of(self, alias: str) -> str:
        """The name that `alias` stands for, or else `alias` itself."""
        return self.names.get(self._words(alias)) or alias

    def _words(self, alias: str) -> tuple[str, ...]:
        return _comparable(tokenize(alias, language=self.language).document.words)

    def find(self, document: Document, links: Sequence[Link], *, add: bool) -> dict[Span, str]:
        """The name of each mention that is an alias. With `add`, also of those that the model missed."""
        namer, words = Namer(document, self.language), _comparable(document.words)
        by_head: dict[int, list[Link]] = {}
        for link in links:
            name = namer.name(link.mention)
            if english.COORDINATORS.isdisjoint(namer.forms[name.head : name.words[-1] + 1]):
                by_head.setdefault(name.head, []).append(link)
        kept, known, end = {link.mention: link for link in links}, dict[Span, str](), -1
        for start, word in enumerate(words):
            if start <= end or word not in self.openers:
                continue
            runs = (words[start : start + length] for length in self.lengths)
            alias = next((run for run in runs if run in self.names), ())
            end, entity = start + len(alias) - 1, self.names.get(alias)
            if entity and not _is_in_longer_name(namer, span := Span(start, end)):
                # "Dr. Lee, a surgeon" and "Lee's" are mentions of Lee, and "Lee's dog" is not.
                headed = (link for word in range(start, end + 1) for link in by_head.get(word, ()))
                around = [link for link in headed if link.mention.start <= start and end <= link.mention.end]
                likely = [link.mention for link in around if link.mention_score > 0 or link.score > 0]
                known |= dict.fromkeys(likely or [span] * (add or span in kept), entity)
        return known


def _is_in_longer_name(namer: Namer, span: Span) -> bool:
    """As "Ann" is in "Ann Arbor", and "Lee" in "Tom Lee" and "Lee-Ortiz", but not in "Dr. Lee"."""
    for word, step in ((span.start - 1, -1), (span.end + 1, 1)):
        if max(word, word - step) in namer.firsts or not 0 <= word < len(namer.words):
            continue
        word += step * (namer.words[word] == "-" and 0 <= word + step < len(namer.words))
        form = namer.forms[word].rstrip(".")
        is_ordinary = form in _NOT_IN_NAMES or (step < 0 and form in english.TITLES)
        if namer.words[word].istitle() and namer.is_proper(word, in_doubt=False) and not is_ordinary:
            return True
    return False


def _comparable(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word.replace("’", "'") for word in words)
