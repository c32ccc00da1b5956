"""What a model has seen: the words and the names of its training set. None of this needs a parser."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from ..text.heads import Tree
from .chains import find_chains, label_names
from .gazetteer import Gazetteer, Name
from .name_lists import NameLists
from .occurrences import NameOccurrences
from .orthography import fold, key, vocabulary
from .people import ROLES
from .person_names import NameReader, name_positions
from .pools import NameType

log = logging.getLogger(__name__)


def name_key(words: Sequence[str]) -> Name:
    """The form in which a test name is looked for among the training names."""
    return tuple(key(words[at]) for at in name_positions(words) or range(len(words)))


def words_of(documents: Sequence[Document]) -> frozenset[str]:
    speakers = (speaker for document in documents for speaker in set(document.speakers or ()) if speaker)
    return vocabulary(chain(speakers, *(document.words for document in documents)))


def words_of_gap() -> frozenset[str]:
    """Every word of GAP and of the starter rows. Training on them as new names would spoil those tests."""
    corpora = [open_corpus("starter-gap")]
    try:
        corpora.append(open_corpus("gap"))
    except AdvcorefError as error:
        log.warning("GAP is not available, so its names may be among the new training names. %s", error)
    return vocabulary(example.text for corpus in corpora for example in corpus.pooled())


def common_words(documents: Sequence[Document]) -> frozenset[str]:
    """The words that are written without a capital somewhere."""
    distinct = set(chain.from_iterable(document.words for document in documents))
    return frozenset(fold(word) for word in distinct if word.islower())


class TrainingSet:
    def __init__(self, documents: Sequence[Document]):
        self.documents = documents
        self.words = words_of(documents)

    @cached_property
    def names(self) -> frozenset[Name]:
        """The people and places that head a mention. Without labels, any capitalised words that do."""
        chains, _ = find_chains(self.documents, parse=False)
        written = {
            document.words[head.name.start : head.name.end + 1]
            for document, named in zip(self.documents, chains, strict=True)
            for named_chain in named
            for head in named_chain.head_names
        }
        written.update(_capitalised_heads([d for d in self.documents if d.entities is None]))
        return frozenset(map(name_key, written))


def _capitalised_heads(documents: Sequence[Document]) -> Iterator[tuple[str, ...]]:
    for document in documents:
        tree = Tree.of(document)
        for mention in document.mentions:
            start = end = tree.root(mention)
            if document.words[start][:1].isupper():
                while start > mention.start and document.words[start - 1][:1].isupper():
                    start -= 1
                while end < mention.end and document.words[end + 1][:1].isupper():
                    end += 1
                yield document.words[start : end + 1]


class SeenNames:
    """The pools of `--pool seen`: the training set's names, in the roles that they have there."""

    def __init__(self, training: TrainingSet, lists: NameLists, gazetteer: Gazetteer):
        documents, _ = label_names(training.documents)
        chains, _ = find_chains(documents, parse=False)
        reader = NameReader(lists, common_words(documents))
        by_type: dict[NameType, set[Name]] = defaultdict(set)
        for document, named in zip(documents, chains, strict=True):
            occurrences = NameOccurrences(document, named, reader, gazetteer, everywhere=False)
            for word, role in occurrences.person_map.roles.items():
                lone_first_name = role == "surname" and lists.evident_gender(word)
                by_type[NameType(lone_first_name or role)].add((word,))
            for name, category in occurrences.place_map.categories.items():
                by_type[NameType(category, len(name))].add(name)
        self._names = {
            kind: sorted(name for name in names if all(w.isalpha() and w in training.words for w in name))
            for kind, names in by_type.items()
        }

    def __call__(self, kind: NameType) -> list[Name]:
        """A small training set may name no place of a category; its other places then serve."""
        if kind.category in ROLES or self._names.get(kind):
            return self._names.get(kind, [])
        alike = (other for other in self._names if other.category not in ROLES)
        return sorted({name for other in alike if other.length == kind.length for name in self._names[other]})
