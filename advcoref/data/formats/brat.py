"""brat's standoff: a text in NAME.txt, and its mentions and links in NAME.ann."""

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise
from pathlib import Path

from ...document import Document
from ..faults import Faults, quoted
from ..offsets import (
    Marked,
    as_code_points,
    character_chains,
    from_offsets,
    is_coreference,
    linked_groups,
    text_of,
)
from ..textfile import read_text, split_lines
from ..validation import Located

MENTION = re.compile(r"(T\w+)\s+\S+ (\d{1,10} \d{1,10}(?:;\d{1,10} \d{1,10})*)(?:\s(.*))?")
RELATION = re.compile(r"(?:R\w+|\*)\s+(\S+)((?: +(?:[^\s:]+:)?\w+){2,})\s*")
OTHER = re.compile(r"[EAMN]\w+\s|#")  # events, attributes, normalisations and notes
CONFIGURATION = """[entities]
Mention
[relations]
Coreference Arg1:Mention, Arg2:Mention
<OVERLAP> Arg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>
[events]
[attributes]
"""


def parse(annotations: str, path: Path, key: str, faults: Faults, language: str) -> Iterator[Located]:
    text = read_text(path.with_suffix(".txt"), faults, keep_line_ends=True)
    pieces: dict[Hashable, list[Marked]] = {}
    links: list[tuple[int, list[str]]] = []
    for line, row in enumerate(split_lines(annotations), 1):
        if mention := MENTION.fullmatch(row.strip(" ")):
            if mention[1] in pieces:
                faults.error(f"{mention[1]} is already on line {pieces[mention[1]][0].line}.", line)
            pieces[mention[1]] = _pieces(mention[2], mention[3], line)
        elif relation := RELATION.fullmatch(row.strip(" ")):
            if is_coreference(relation[1]) or row.startswith("*"):
                links.append((line, [own.rpartition(":")[2] for own in relation[2].split()]))
            else:
                faults.notice(
                    f"ignored a relation {quoted(relation[1])}. If it links a chain, name it Coreference.",
                    line,
                )
        elif row.strip() and not OTHER.match(row.lstrip()):
            faults.error(
                f"expected a line such as `T1<tab>Mention 0 3<tab>Ann`, but found {quoted(row)}.", line
            )
    for line, names in links:
        for name in (name for name in names if name not in pieces):
            faults.error(f"this link names {name}, which is no mention of the file.", line)
            return
    moved = iter(as_code_points(text, [own for parts in pieces.values() for own in parts], faults))
    mentions = {name: _whole([next(moved) for _ in parts], text, faults) for name, parts in pieces.items()}
    chains = [
        [mentions[name] for name in own] for own in linked_groups(mentions, (names for _, names in links))
    ]
    yield None, from_offsets(key, text, chains, faults, language)


def _pieces(offsets: str, quote: str | None, line: int) -> list[Marked]:
    """The quote has one space between its pieces."""
    bounds = [tuple(map(int, own.split())) for own in offsets.split(";")]
    if len(bounds) == 1:
        return [Marked(bounds[0][0], bounds[0][1], line, quote)]
    pieces, at = [], 0
    for start, end in bounds:
        fits = quote is not None and quote.isascii()  # or its pieces' lengths depend on how they were counted
        pieces.append(Marked(start, end, line, quote[at : at + end - start] if quote and fits else None))
        at += end - start + 1
    return pieces


def _whole(pieces: list[Marked], text: str, faults: Faults) -> Marked:
    """brat cuts a mention at a line's end, which leaves no real gap."""
    pieces = sorted(pieces, key=lambda own: own[:2])
    if any(text[first.end : second.start].strip() for first, second in pairwise(pieces)):
        faults.notice("a discontinuous mention now runs from its first word to its last.", pieces[0].line)
    return pieces[0]._replace(end=max(own.end for own in pieces))


def render(document: Document) -> dict[str, str]:
    """The contents of its two files, by their endings."""
    text, lines, count = text_of(document).text, [], 0
    for chain in character_chains(document):
        for place, (start, end) in enumerate(chain):
            count += 1
            pieces = list(re.compile(r"[^\r\n]+").finditer(text, start, end))
            offsets = ";".join(f"{own.start()} {own.end()}" for own in pieces)
            lines.append(f"T{count}\tMention {offsets}\t{' '.join(own[0] for own in pieces)}\n")
            lines += [f"R{count}\tCoreference Arg1:T{count} Arg2:T{count - 1}\t\n"] * bool(place)
    return {".txt": text, ".ann": "".join(lines)}
