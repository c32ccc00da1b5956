from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from ...core.document import Document
from ...core.edits import Edit
from ...data.formats.gap import GapExample
from ...leakage import GapRenamer, Renamer
from ...leakage.orthography import key
from ...leakage.pools import PoolSplit, part_of
from ...text.languages.lists import Names
from ...text.spans import covered
from ..contract import Changed, Perturbation

LONGEST_NAME = 4  # words


@dataclass(frozen=True)
class Rename(Perturbation):
    """New names for people and places, drawn as for No Leakage. Outside English, for people alone."""

    family, language = "names", "en"  # or any language whose file lists names
    part: PoolSplit = "evaluation"

    def unsuited(self) -> str | None:
        return None if self.lists.names else super().unsuited()

    def edits(self, document: Document, random: Random) -> Iterable[Edit]:
        if names := self.lists.names:
            return _rename_listed(document, names, self.part, random)
        return super().edits(document, random)

    def copies(
        self, texts: Sequence[Any], seeds: Iterable[int], train: Sequence[Document] = (), **options: Any
    ) -> Iterator[Any]:
        """A `Renamed` for each seed, or for GAP's rows a `RenamedGap`. The rest is as for `Renamer`."""
        kind = GapRenamer if texts and isinstance(texts[0], GapExample) else Renamer
        options = {"part": self.part, "scope": "all", "reuse_names": True} | options
        yield from map(kind(texts, train, **options).rename, seeds)

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        if self.lists.names:
            return super().apply(documents, seed)
        (renamed,), changed = self.copies(documents, [seed]), []
        for number, (before, after) in enumerate(zip(documents, renamed.documents, strict=True)):
            pairs = enumerate(zip(before.words, after.words, strict=True))
            edits = [Edit.replace(at, new, group=key(old)) for at, (old, new) in pairs if new != old]
            changed.append(
                replace(Changed.edited(number, before, edits), document=after)
            )  # with its speakers
        return changed


def _rename_listed(document: Document, names: Names, part: PoolSplit, random: Random) -> Iterator[Edit]:
    """Rename by a language's own lists. A person is a listed first name with the proper nouns after it."""
    pools = {"female": names.female, "male": names.male, "surname": names.surnames}
    taken, new_names = {word.title() for word in document.words}, {}
    for old, role in _roles(document, names).items():
        free = [
            name
            for name in pools[role]
            if name not in taken and part_of(name) == part and _can_stand_for(name, old, names)
        ]
        if free:
            new_names[old] = random.choice(free)
            taken.add(new_names[old])
    for position, word in enumerate(document.words):
        stem = _stem(word, new_names, names)
        before = document.words[position - 1].title() if position else ""
        # The second name of José María is no woman's.
        is_second = (stem in names.female and before in names.male) or (
            stem in names.male and before in names.female
        )
        if stem and _is_proper(document, position) and not is_second:
            new = new_names[stem] + word[len(stem) :]
            yield Edit.replace(position, new.upper() if word.isupper() else new, group=stem)


def _roles(document: Document, names: Names) -> dict[str, str]:
    """`female`, `male` or `surname` for each word of a person's name."""
    genders = dict.fromkeys(names.female, "female") | dict.fromkeys(names.male, "male")
    roles: dict[str, str] = {}
    words, written = document.words, {word.title() for word in document.words}
    others = covered(entity for entity in document.entities or () if entity.type != "PERSON")
    for start, end in document.sentence_spans:
        for first in range(start, end + 1):
            stem = _stem(words[first], genders, names)
            if not stem or not _is_proper(document, first) or first in others:
                continue
            roles.setdefault(stem, genders[stem])
            for at in range(first + 1, min(first + LONGEST_NAME, end + 1)):
                if not _goes_on(document, at) or _stem(words[at], genders, names):
                    break
                # An ending may be part of the name, as in Moss. The rest of the text may show the bare one.
                bare = min(_stems(words[at], names), key=len)
                if bare in written and bare.replace("-", "").isalpha() and len(bare) > 2:
                    roles.setdefault(bare, "surname")
    # A word that also names a place or a firm stays, or the two would no longer match.
    shared = {words[at].title() for at in others}
    return {word: role for word, role in roles.items() if word not in shared}


def _is_proper(document: Document, position: int) -> bool:
    upos = document.syntax[position].upos if document.syntax else None
    return upos == "PROPN" if upos else document.words[position][:1].isupper()


def _goes_on(document: Document, position: int) -> bool:
    """Whether the word continues the name before it, and is no object or place after it."""
    relation = document.syntax[position].relation if document.syntax else None
    return _is_proper(document, position) and (relation or "flat").startswith("flat")


def _stems(word: str, names: Names) -> Iterator[str]:
    """`word` as it is, and without each ending that a name may take."""
    return (word.title().removesuffix(ending) for ending in ("", *names.endings))


def _stem(word: str, known: Container[str], names: Names) -> str | None:
    """The known name that `word` is, with or without an ending."""
    return next((form for form in _stems(word, names) if form in known), None)


def _can_stand_for(new: str, old: str, names: Names) -> bool:
    """Whether it takes the same endings, and leaves the word before it as it is."""
    is_alike = (new.lower().startswith(group) == old.lower().startswith(group) for group in names.openings)
    return all(is_alike) and not new.endswith(names.without_endings)
