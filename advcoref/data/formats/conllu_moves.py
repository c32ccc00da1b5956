"""Where the words, empty nodes and mentions of CoNLL-U go when its text is edited."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ...core.document import Document, Node, TreeMention
from ...core.trees import heirs
from .conllu import BEFORE_FIRST_WORD
from .conllu_lines import Lines


class Moves:
    """One original within an edited document. `images` has the new words that each of its own became.

    `empty_counts` is how many empty nodes stand at each place so far. Joined originals share it.
    """

    def __init__(
        self, original: Document, images: Sequence[range], edited: Document, empty_counts: Counter[Node]
    ):
        source = original.conllu
        assert source
        self.original, self.images, self.lines = original, images, Lines(source)
        new_words = enumerate(heirs(original, edited, images))
        self.nodes: dict[Node, Node] = {(old, 0): (new, 0) for old, new in new_words if new is not None}
        self._place_empty_nodes(source.empty_nodes, edited, empty_counts)

    def _place_empty_nodes(self, empty: Sequence[Node], edited: Document, counts: Counter[Node]) -> None:
        """Each stays with the word before it, or with the next if it opens a mention or a sentence."""
        opening = {old.mention.nodes[0] for old in self.lines.mentions if len(old.mention.nodes) > 1}
        starts, gap = {span.start for span in edited.sentence_spans}, 0
        for node in empty:
            following = node[0] + (node[1] > 0)
            number = min(self.lines.sentence_of[node], len(self.original.sentences) - 1)
            sentence = self.original.sentence_spans[number]
            leans_on = following <= sentence.end and (node in opening or node[1] < 0)
            # Its sentence may have lost its first words, and have a new sentence before it.
            kept = (self.images[word] for word in range(sentence.start, sentence.end + 1))
            first = next(filter(None, kept), self.images[sentence.start]).start
            beside = self.images[following].start if leans_on else self.images[following - 1].stop
            gap = max(gap, first, beside)
            gap_node = (gap, BEFORE_FIRST_WORD) if gap == first and gap in starts else (gap - 1, 0)
            counts[gap_node] += 1
            self.nodes[node] = (gap_node[0], gap_node[1] + counts[gap_node])

    def mentions(self, order: Sequence[Node]) -> Iterator[tuple[Mapping[str, str], TreeMention]]:
        """Each mention's fields, and its new nodes. It takes in the words that were put inside it."""
        old_positions = {node: at for at, node in enumerate(self.lines.nodes)}
        positions_now = {node: at for at, node in enumerate(order)}
        for bracketed in self.lines.mentions:
            old, nodes = bracketed.mention, dict[Node, None]()
            for _, run in groupby(enumerate(old.nodes), key=lambda pair: old_positions[pair[1]] - pair[0]):
                if covered := [positions_now[new] for _, node in run for new in self._all_that_came_of(node)]:
                    nodes |= dict.fromkeys(order[min(covered) : max(covered) + 1])
            if not nodes:
                continue
            new, values = tuple(sorted(nodes)), dict(bracketed.values)
            if values.get("minspan"):  # GUM's: more positions, counted like the head's
                positions = {str(n): self.heir(node) for n, node in enumerate(old.nodes, 1)}
                core = (positions.get(position) for position in values["minspan"].split(","))
                values["minspan"] = ",".join(str(new.index(node) + 1) for node in dict.fromkeys(core) if node)
            yield values, TreeMention(new, self.heir(old.head) or new[0])

    def heir(self, node: Node) -> Node | None:
        """The node that stands for it now, even if it was merged into another."""
        return self.nodes.get(node) or next(iter(self._all_that_came_of(node)), None)

    def _all_that_came_of(self, node: Node) -> list[Node]:
        return [self.nodes[node]] if node[1] else [(word, 0) for word in self.images[node[0]]]
