"""The contract of a kind of resolver, such as `fastcoref:` or `llm:`."""

from dataclasses import dataclass
from typing import ClassVar

from ..evaluation.benchmark import Resolver
from .isolation import Connection


@dataclass(frozen=True)
class ResolverPlugin:
    """A kind of resolver.

    A subclass's fields are its settings. In the spec `kind:ARGUMENT,name=value`, ARGUMENT is the first field.

    Attributes:
        free_text: the settings whose value may itself hold `,name=`, as a command or a path may.
    """

    free_text: ClassVar[tuple[str, ...]] = ()

    def load(self) -> Resolver | Connection:
        """Load the system. This is called once.

        Returns:
            A function from a list of `Document`s to an answer for each: a list of clusters, each a list of
            `(first word, last word)`. If it has a `close` method, that is called at the end. If it has an
            `identity`, a JSON value, kept answers are set aside whenever that changes.
        """
        raise NotImplementedError(f"{type(self).__name__} must define load().")

    @property
    def note(self) -> str | None:
        """What a table must say beside its scores, such as "gold mentions"."""
        return None

    @property
    def sees_gold_mentions(self) -> bool:
        """Whether each document comes with its gold mentions, as clusters of one."""
        return False

    @property
    def sees_conllu(self) -> bool:
        """Whether each document comes with its tags, trees and empty nodes, as in a shared task."""
        return False

    @property
    def follows_corpus_on_singletons(self) -> bool:
        """Whether its clusters of one mention count only on a corpus that marks singletons."""
        return False
