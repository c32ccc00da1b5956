"""CorefUD's `Entity=` notation, read and written by udapi.

udapi keeps a mention within one tree, and searches that tree for each. So it is given each stretch of
overlapping mentions as a tree of its own. That allows a mention across sentences, and keeps time linear.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from udapi.core.coref import load_coref_from_misc, store_coref_to_misc
from udapi.core.document import Document as UdapiDocument

from ...core.document import Node, TreeMention
from ..faults import Faults, quoted

FIELDS = "eid-etype-head-other"
BRACKETS = re.compile(r"(?:\([^()]++\)?|[^()]++\))+")
# udapi gets other names for fields that we read ourselves, or it would log of them.
_RENAMED = {"GRP": "eid", "etype": "type", "entity": "type", "other": "rest"}
_READ = ("eid", "head", "type", "infstat")


class Cell(NamedTuple):
    """One word or empty node, and its `Entity=` if it has one."""

    node: Node
    line: int
    brackets: str


class Found(NamedTuple):
    chain: str
    mention: TreeMention
    line: int
    type: str
    status: str  # its information status


def read_mentions(cells: Sequence[Cell], fields: str | None, faults: Faults) -> Iterator[Found]:
    """`fields` is the file's `global.Entity`. Without one, a bracket begins with its chain."""
    named = [_RENAMED.get(name, name) for name in (fields or "eid").split("-")]
    if "eid" not in named:
        named[0] = "eid"
    while named[-1] not in _READ:
        named.pop()
    for stretch in _stretches(cells, faults):
        document, nodes = _tree(len(stretch))
        has_gaps = not fields and any("[" in cell.brackets for cell in stretch)  # udapi wants their heads
        document.meta["global.Entity"] = "eid-type-head" if has_gaps else "-".join(named)
        for node, cell in zip(nodes, stretch, strict=True):
            if cell.brackets:
                node.misc["Entity"] = cell.brackets
        try:
            load_coref_from_misc(document)
        except (ValueError, LookupError, TypeError, StopIteration) as error:
            cause = re.sub(r" (closed )?(at|in) <.*?>", "", str(error)) or "a piece has no first piece"
            faults.error(
                f"the brackets that begin here do not fit together ({cause.rstrip('.')}).", stretch[0].line
            )
            continue
        for mention in document.coref_mentions:
            words, head = [stretch[word.ord - 1] for word in mention.words], stretch[mention.head.ord - 1]
            own = TreeMention(tuple(cell.node for cell in words), head.node)
            yield Found(
                mention.entity.eid, own, words[-1].line, mention.other["type"], mention.other["infstat"]
            )


def _stretches(cells: Sequence[Cell], faults: Faults) -> Iterator[Sequence[Cell]]:
    start = depth = unfinished = 0
    for place, cell in enumerate(cells):
        if not (depth or unfinished):
            if not cell.brackets:
                continue
            start = place
        if cell.brackets and not BRACKETS.fullmatch(cell.brackets):
            faults.error(
                f"Entity={quoted(cell.brackets)} is not brackets such as `(3` or `3)(5)`.", cell.line
            )
            return
        depth += cell.brackets.count("(") - cell.brackets.count(")")
        # e5[1/2] is the first of a discontinuous mention's two pieces.
        for piece, pieces in (
            re.findall(r"\([^()\[-]+\[(\d+)/(\d+)\]", cell.brackets) if "[" in cell.brackets else ()
        ):
            unfinished += (piece == "1") - (piece == pieces)
        if depth < 0 or unfinished < 0:
            faults.error(
                f"a bracket of {quoted(cell.brackets)} closes nothing. Add its opening one.", cell.line
            )
            return
        if not (depth or unfinished):
            yield cells[start : place + 1]
    if depth:
        faults.error(
            f"a bracket at or after {quoted(cells[start].brackets)} is never closed.", cells[start].line
        )
    elif unfinished:
        faults.error("a discontinuous mention that begins here lacks its last piece.", cells[start].line)


def write_mentions(mentions: Iterable[tuple[str, TreeMention]]) -> Mapping[Node, str]:
    """The `Entity=` of each node that has one. A mention comes after its chain's id, and has no gaps."""
    stretches: list[list[tuple[str, TreeMention]]] = []
    end = None
    for chain, mention in sorted(mentions, key=lambda own: own[1].nodes[0]):
        if end is None or mention.nodes[0] > end:
            stretches.append([])
        stretches[-1].append((chain, mention))
        end = max(end or mention.nodes[-1], mention.nodes[-1])
    cells: dict[Node, str] = {}
    for stretch in stretches:
        covered = sorted({node for _, mention in stretch for node in mention.nodes})
        document, made = _tree(len(covered))
        document.meta["global.Entity"] = FIELDS
        nodes = dict(zip(covered, made, strict=True))
        entities = {chain: document.create_coref_entity(eid=chain) for chain in dict(stretch)}
        for chain, mention in stretch:
            entities[chain].create_mention(nodes[mention.head], [nodes[node] for node in mention.nodes])
        store_coref_to_misc(document)
        cells |= {place: node.misc["Entity"] for place, node in nodes.items() if node.misc["Entity"]}
    return cells


def _tree(size: int) -> tuple[Any, list[Any]]:
    document = UdapiDocument()
    root = document.create_bundle().create_tree()
    return document, [root.create_child() for _ in range(size)]
