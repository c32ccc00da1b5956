"""CorefUD's `Entity=` notation: brackets on the words and empty nodes of CoNLL-U.

`(e1-person-2` opens a mention of the chain e1, `e1)` closes it, and `(e1-person-1)` is a mention of one node.
The file's `global.Entity` names the fields of an opening bracket. The head counts the mention's nodes from 1.
A mention with gaps is written in pieces, whose labels are `e1[1/2]` and `e1[2/2]`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ...core.document import Node, TreeMention
from ...core.errors import DataError
from ..faults import Faults, quoted

FIELDS = "eid-etype-head-other"
BRACKETS = re.compile(r"(?:\([^()]++\)?|[^()]++\))+")
BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
PIECE = re.compile(r"(.+)\[([0-9]{1,9})/([0-9]{1,9})\]")
GUM_FIELDS = {"GRP": "eid", "entity": "etype", "type": "etype"}


class NodeBrackets(NamedTuple):
    """A word or an empty node, with its `Entity=` value or an empty string."""

    node: Node
    line: int
    brackets: str


class ReadMention(NamedTuple):
    chain: str
    mention: TreeMention
    line: int
    type: str
    status: str  # its information status
    values: Mapping[str, str]  # all that its bracket holds, by the names of the fields


@dataclass
class _Draft:
    """A mention as far as it has been read."""

    chain: str
    values: dict[str, str]  # by the names of their fields
    rows: set[int] = field(default_factory=set)  # its nodes, as indices of the rows


def read_mentions(rows: Sequence[NodeBrackets], fields: str | None, faults: Faults) -> list[ReadMention]:
    """A document's mentions in text order, the longer first. `fields` is its `global.Entity`, if any."""
    try:
        mentions = [_finished(draft, rows) for draft in _drafts(rows, fields)]
    except DataError as error:
        faults.error(error.message, error.line)
        return []
    return sorted(mentions, key=lambda read: _outermost_first(read.chain, read.mention.nodes))


def field_names(fields: str | None) -> list[str]:
    """The fields of an opening bracket under this `global.Entity`, by CorefUD's names for them."""
    names = [GUM_FIELDS.get(name, name) for name in (fields or "eid").split("-")]
    return names if "eid" in names else ["eid", *names[1:]]


def _drafts(rows: Sequence[NodeBrackets], fields: str | None) -> Iterator[_Draft]:
    names = field_names(fields)
    # By chain: each open bracket's label, row and mention.
    opened: defaultdict[str, list[tuple[str, int, _Draft]]] = defaultdict(list)
    # The mentions that lack pieces, by their chain, their latest piece and their number of pieces.
    waiting: defaultdict[tuple[str, int, int], list[_Draft]] = defaultdict(list)
    for row, (_, line, brackets) in enumerate(rows):
        if brackets and not BRACKETS.fullmatch(brackets):
            raise DataError(f"Entity={quoted(brackets)} is not brackets such as `(3` or `3)(5)`.", line=line)
        for opens, label, closes in BRACKET.findall(brackets):
            if opens:
                # Only CorefUD has pieces, so they show the fields of a file that declares none.
                declared = FIELDS.split("-") if not fields and "[" in label else names
                values = dict(zip(declared, label.split("-"), strict=False))
                chain, piece, pieces = _parts(label := values.get("eid", ""))
                if piece == 1:
                    draft = _Draft(chain, values)
                elif earlier := waiting[chain, piece - 1, pieces]:
                    draft = earlier.pop()
                    draft.values["head"] = values.get("head") or draft.values.get("head", "")
                else:
                    raise DataError(f"the piece {quoted(label)} follows no piece {piece - 1}.", line=line)
                opened[chain].append((label, row, draft))
            if closes:
                if not (stack := opened[_parts(label)[0]]):
                    message = f"a bracket of {quoted(brackets)} closes nothing. Add its opening one."
                    raise DataError(message, line=line)
                # Some files close a piece with its chain's label alone.
                latest = next((n for n in reversed(range(len(stack))) if stack[n][0] == label), -1)
                label, start, draft = stack.pop(latest)
                draft.rows.update(range(start, row + 1))
                chain, piece, pieces = _parts(label)
                if piece == pieces:
                    yield draft
                else:
                    waiting[chain, piece, pieces].append(draft)
    if unclosed := [rows[start] for stack in opened.values() for _, start, _ in stack]:
        _, line, brackets = min(unclosed)
        raise DataError(f"a bracket of {quoted(brackets)} is never closed.", line=line)
    if lines := [rows[min(draft.rows)].line for drafts in waiting.values() for draft in drafts]:
        raise DataError("a discontinuous mention that begins here lacks its last piece.", line=min(lines))


def _parts(label: str) -> tuple[str, int, int]:
    """The chain, the piece's number and the number of pieces."""
    match = PIECE.fullmatch(label)
    return (match[1], int(match[2]), int(match[3])) if match else (label, 1, 1)


def _finished(draft: _Draft, rows: Sequence[NodeBrackets]) -> ReadMention:
    covered, head = [rows[row] for row in sorted(draft.rows)], draft.values.get("head") or "1"
    if not draft.chain:
        raise DataError("a bracket here names no chain. Check `global.Entity`.", line=covered[0].line)
    if not re.fullmatch("[0-9]{1,9}", head) or int(head) > len(covered):
        message = f"a mention that begins here has {len(covered)} word(s), and its head is {quoted(head)}."
        raise DataError(message, line=covered[0].line)
    nodes = tuple(row.node for row in covered)
    kind, status = (draft.values.get(name, "") for name in ("etype", "infstat"))
    mention = TreeMention(nodes, nodes[max(int(head) - 1, 0)])
    return ReadMention(draft.chain, mention, covered[-1].line, kind, status, draft.values)


def write_mentions(
    mentions: Iterable[tuple[Mapping[str, str], TreeMention]],
    nodes: Iterable[Node],
    fields: str | None = FIELDS,
) -> dict[Node, str]:
    """The `Entity=` of each node that has one. Each mention comes with its `eid` and any other fields."""
    positions, names = {node: position for position, node in enumerate(sorted(nodes))}, field_names(fields)
    pieces = []
    for values, mention in mentions:
        by_gaps = groupby(enumerate(mention.nodes), key=lambda pair: positions[pair[1]] - pair[0])
        runs = [[node for _, node in run] for _, run in by_gaps]
        head = str(mention.nodes.index(mention.head) + 1)
        for number, run in enumerate(runs, 1):
            label = values["eid"] + f"[{number}/{len(runs)}]" * (len(runs) > 1)
            known = {**values, "eid": label, "head": head}
            pieces.append((label, run, "-".join(known.get(name, "") for name in names).rstrip("-")))
    opening, single, closing = (defaultdict[Node, list[str]](list) for _ in range(3))
    for label, run, content in sorted(pieces, key=lambda piece: _outermost_first(*piece[:2])):
        if len(run) == 1:
            single[run[0]].append(f"({content})")
        else:
            opening[run[0]].append(f"({content}")
            closing[run[-1]].append(f"{label})")

    def brackets(node: Node) -> list[str]:
        if not opening[node]:  # a mention of one node then lies inside those that end
            return [*closing[node], *single[node]][::-1]
        return [*reversed(closing[node]), *opening[node], *single[node]]

    return {node: "".join(brackets(node)) for node in {*opening, *single, *closing}}


def _outermost_first(label: str, nodes: Sequence[Node]) -> tuple[Node, int, Node, str]:
    return nodes[0], -len(nodes), nodes[-1], label
