"""brat's standoff: a text in NAME.txt, and its mentions and links in NAME.ann."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ...core.document import Document
from ...core.errors import DataError
from ..counting import as_code_points
from ..faults import Faults, quoted
from ..offsets import Marked, character_chains, from_offsets, text_of
from ..relations import Relations, with_links
from ..textfile import read_text, split_lines
from ..validation import Located

MENTION = re.compile(r"(T\w+)\s+(\S+) (\d{1,10} \d{1,10}(?:;\d{1,10} \d{1,10})*)(?:\s(.*))?")
RELATION = re.compile(r"(?:R\w+|\*)\s+(\S+)((?: +(?:[^\s:]+:)?\w+){2,})\s*")
OTHER = re.compile(r"[EAMN]\w+\s|#")
OTHER_KINDS = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalisations", "#": "notes"}
# LitBank marks each mention twice: with its type, and with its chain's name, such as `Miss_Taylor-6`.
LITBANK_TYPE, LITBANK_CHAIN = re.compile(r"(PROP|NOM|PRON)_[A-Z]{3}"), re.compile(r".*-\d+")
CONFIGURATION = """[entities]
Mention
[relations]
Coreference Arg1:Mention, Arg2:Mention
<OVERLAP> Arg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>
[events]
[attributes]
"""


def parse(
    annotations: str, path: Path, key: str, faults: Faults, language: str, relations: Relations
) -> Iterator[Located]:
    if re.match(r"MENTION\tT\d", annotations):
        advice = "Give LitBank's coref/brat or coref/conll folder, or the corpus's name, litbank."
        raise DataError(f"is one of LitBank's own tables, and not brat's standoff. {advice}", path, 1)
    text = read_text(path.with_suffix(".txt"), faults, keep_line_ends=True)
    pieces: dict[str, list[Marked]] = {}
    types: dict[str, str] = {}
    rows: list[tuple[int, re.Match[str]]] = []
    unread: dict[str, None] = {}
    for line, row in enumerate(split_lines(annotations), 1):
        if mention := MENTION.fullmatch(row.strip(" ")):
            if mention[1] in pieces:
                faults.error(f"{mention[1]} is already on line {pieces[mention[1]][0].line}.", line)
            pieces[mention[1]], types[mention[1]] = _pieces(mention[3], mention[4], line), mention[2]
        elif relation := RELATION.fullmatch(row.strip(" ")):
            rows.append((line, relation))
        elif OTHER.match(row.lstrip()):
            unread[OTHER_KINDS[row.lstrip()[0]]] = None
        elif row.strip():
            faults.error(
                f"expected a line such as `T1<tab>Mention 0 3<tab>Ann`, but found {quoted(row)}.", line
            )
    links = _litbank_chains(types)
    is_litbank = bool(links)
    for line, relation in rows:
        label, names = relation[1], [argument.rpartition(":")[2] for argument in relation[2].split()]
        if is_litbank and label in ("cop", "appos") and not relations.is_named(label):
            relations.leave_out(label, line)  # as its own CoNLL files do
        elif relations.is_identity([label], line, presumed=relation[0].startswith("*")):
            for name in (name for name in names if name not in pieces):
                raise DataError(f"this link names {name}, which is no mention of the file.", path, line)
            links.append(names)
    moved = iter(as_code_points(text, [piece for parts in pieces.values() for piece in parts], faults))
    singletons = [[_whole([next(moved) for _ in parts], text, faults)] for parts in pieces.values()]
    document = with_links(from_offsets(key, text, singletons, faults, language), pieces, links)
    has_types = any(kind != "Mention" for kind in types.values())
    yield None, replace(document, unread=(*["mention types"] * has_types, *unread))


def _litbank_chains(types: Mapping[str, str]) -> list[list[str]]:
    """The mentions that share each chain's name, if the types are LitBank's."""
    chains: dict[str, list[str]] = {}
    if any(map(LITBANK_TYPE.fullmatch, types.values())):
        for name, kind in types.items():
            if LITBANK_CHAIN.fullmatch(kind):
                chains.setdefault(kind, []).append(name)
    return list(chains.values())


def _pieces(offsets: str, quote: str | None, line: int) -> list[Marked]:
    """A mention's pieces, each with its share of the quoted text, in which a space separates them."""
    bounds = [tuple(map(int, piece.split())) for piece in offsets.split(";")]
    if len(bounds) == 1:
        return [Marked(bounds[0][0], bounds[0][1], line, quote)]
    pieces, at = [], 0
    for start, end in bounds:
        fits = quote is not None and quote.isascii()  # else the pieces' lengths are uncertain
        pieces.append(Marked(start, end, line, quote[at : at + end - start] if quote and fits else None))
        at += end - start + 1
    return pieces


def _whole(pieces: list[Marked], text: str, faults: Faults) -> Marked:
    """Join a mention's pieces. A gap of white space, as at a line's end, needs no notice."""
    pieces = sorted(pieces, key=lambda piece: piece[:2])
    if any(text[first.end : second.start].strip() for first, second in pairwise(pieces)):
        faults.notice("a discontinuous mention now runs from its first word to its last.", pieces[0].line)
    return pieces[0]._replace(end=max(piece.end for piece in pieces))


def render(document: Document) -> dict[str, str]:
    """The contents of the document's two files, by their extensions."""
    text, lines, count = text_of(document).text, [], 0
    for chain in character_chains(document):
        for position, (start, end) in enumerate(chain):
            count += 1
            pieces = list(re.compile(r"[^\r\n]+").finditer(text, start, end))
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            lines.append(f"T{count}\tMention {offsets}\t{' '.join(piece[0] for piece in pieces)}\n")
            lines += [f"R{count}\tCoreference Arg1:T{count} Arg2:T{count - 1}\t\n"] * bool(position)
    return {".txt": text, ".ann": "".join(lines)}
