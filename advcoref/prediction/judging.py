"""Whether a mention really refers to what a name does, by a document's gold chains."""

from ..core.document import Document
from ..text.languages.english import COORDINATORS
from .names import Name, Namer


class Judge:
    """A predicted mention stands for the gold one with the same words, or else with the same head.

    Args:
        document: has the gold chains.
        namer: of that document.
        singletons: whether its corpus labels singletons. What such a corpus leaves unlabelled lies outside
            its scheme, as things do in LitBank's, so a pair of two such mentions cannot be judged.
    """

    def __init__(self, document: Document, namer: Namer, singletons: bool):
        self.namer, self.singletons = namer, singletons
        chains = list(map(namer.names, document.clusters))
        self.by_span = {name.mention: number for number, names in enumerate(chains) for name in names}
        self.by_head = {self._head(name): number for number, names in enumerate(chains) for name in names}
        self.keys = [{name.key for name in names if name.kind != "pronoun"} for names in chains]
        # The third-person pronouns whose chains have a name or a noun phrase.
        self.resolvable = {
            span for span, number in self.by_span.items() if self.keys[number] and namer.is_third_person(span)
        }

    def is_right(self, mention: Name, name: Name) -> bool | None:
        """True if `mention`'s gold chain holds `name`, or a name in the same words. None if unknown."""
        chain, named = self._chain(mention), self._chain(name)
        if chain is None:
            return None if self.singletons and named is None else False
        return chain == named or (name.kind != "pronoun" and name.key in self.keys[chain])

    def _chain(self, name: Name) -> int | None:
        return self.by_span.get(name.mention, self.by_head.get(self._head(name)))

    def _head(self, name: Name) -> tuple[int, bool]:
        """With whether it is a conjunction, since "Ann and Bob" and "Ann" share their head."""
        return name.head, any(self.namer.forms[word] in COORDINATORS for word in name.words)
