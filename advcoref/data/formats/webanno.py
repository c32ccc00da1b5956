"""WebAnno TSV 3, as INCEpTION writes it: a chain layer, or spans with relations. Offsets count UTF-16."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ...document import Document
from ...errors import DataError
from ...text.tokens import Tokenized
from .. import limits
from ..faults import Faults, quoted
from ..offsets import (
    NOT_COREFERENCE,
    TWO_UNITS,
    Marked,
    from_offsets,
    is_coreference,
    linked_groups,
    recount,
    text_of,
)
from ..textfile import split_lines
from ..validation import Located

SIGN = re.compile(r"\A\s*\"?#FORMAT=WebAnno TSV")
HEADER = """#FORMAT=WebAnno TSV 3.3
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType

"""
ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
RESERVED = re.compile(r"->|[\\\[\]|_;*\t\n\r]")
ESCAPES = {"\t": "t", "\n": "n", "\r": "r"}
STACKED = re.compile(r"(?:\\.|[^|\\])+")


class Layer(NamedTuple):
    kind: str  # SP for spans, CH for chains, RL for relations
    name: str
    features: Sequence[str]
    column: int


class Row(NamedTuple):
    line: int
    sentence: int
    is_word: bool  # and not part of one
    start: int
    end: int
    cells: Sequence[str]


def parse(content: str, key: str, faults: Faults) -> Iterator[Located]:
    layers, rows, texts = _read_lines(content, faults)
    words = [row for row in rows if row.is_word]
    text = _rebuild_text(words, texts, faults)
    place = recount(text, TWO_UNITS, 2)
    sentences: defaultdict[int, list[str]] = defaultdict(list)
    for row in words:
        sentences[row.sentence].append(text[place(row.start) : place(row.end)])
    offsets = tuple((place(row.start), place(row.end)) for row in words)
    tokens = Tokenized(Document(key, tuple(map(tuple, sentences.values()))), offsets)

    def mention(own: Sequence[Row]) -> Iterator[Marked]:
        if own[0].start < own[-1].end:
            yield Marked(place(own[0].start), place(own[-1].end), own[0].line)
        else:
            faults.notice("dropped a zero mention, which has no word.", own[0].line)

    chains = [[found for own in chain for found in mention(own)] for chain in _chains(layers, rows, faults)]
    yield 1, from_offsets(key, text, list(filter(None, chains)), faults, "", tokens)


def _read_lines(content: str, faults: Faults) -> tuple[list[Layer], list[Row], dict[int, list[str]]]:
    layers, rows, texts, waiting, width = list[Layer](), [], dict[int, list[str]](), [], 3
    if not re.match(r"\s*#FORMAT=WebAnno TSV 3", content):
        raise DataError(
            "is not WebAnno TSV 3. Export it as that, and do not save it from a spreadsheet.", faults.path, 1
        )
    for line, written in enumerate(split_lines(content), 1):
        if declared := re.match(r"#T_(SP|CH|RL)=(\S*)", written):
            name, *features = declared[2].split("|")
            layers.append(Layer(declared[1], name, features or [""], width))
            width += len(layers[-1].features)
        elif written.startswith("#Text="):
            waiting.append(_unescaped(written.removeprefix("#Text=")))
        elif (row := ROW.match(written)) and len(cells := written.split("\t")) >= width:
            rows.append(Row(line, int(row[1]), not row[2], int(row[3]), int(row[4]), cells))
            texts.setdefault(int(row[1]), waiting)
            waiting = []
        elif written.strip() and not written.startswith("#"):
            message = f"expected {width} columns, as in `1-1<tab>0-3<tab>Ann`, but found {quoted(written)}."
            raise DataError(message, faults.path, line)
    return layers, rows, texts


def _rebuild_text(words: Sequence[Row], texts: dict[int, list[str]], faults: Faults) -> str:
    """Each word at its offset. Between words stands what `#Text=` has, and between sentences new lines."""
    pieces, end, sentence, opening, own = [], 0, None, 0, b""
    for row in words:
        word = _unescaped(row.cells[2])
        if (
            row.start < end
            or row.end > limits.LINE_CHARACTERS
            or not word
            or _units(word) != row.end - row.start
        ):
            message = f"the offsets {row.start}-{row.end} do not fit {quoted(word)}, counted in UTF-16."
            raise DataError(message, faults.path, row.line)
        if row.sentence != sentence:
            sentence, opening, own = (
                row.sentence,
                row.start,
                "\n".join(texts[row.sentence]).encode("utf-16-le"),
            )
            gap = "\n" * (row.start - end)
        else:
            gap = own[2 * (end - opening) : 2 * (row.start - opening)].decode("utf-16-le", "replace")
        pieces += [gap if gap.isspace() and len(gap) == row.start - end else " " * (row.start - end), word]
        end = row.end
    return "".join(pieces)


def _chains(layers: Sequence[Layer], rows: Sequence[Row], faults: Faults) -> list[list[list[Row]]]:
    """Each chain's mentions, each as the rows that it covers."""
    chain_layers = [own for own in layers if own.kind == "CH"]
    relations = [own for own in layers if own.kind == "RL" and is_coreference(own.name.rpartition(".")[2])]
    if not chain_layers and not relations:
        message = (
            "has no chain layer, and no relation layer that is named for coreference. Export it with one."
        )
        raise DataError(message, faults.path, 1)
    if not chain_layers:
        return _linked_spans(relations[0], layers, rows, faults)
    chains: defaultdict[Hashable, defaultdict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for layer in chain_layers:
        for row in rows:
            cells = row.cells[layer.column : layer.column + len(layer.features)]
            links = re.findall(r"->(\d+)-(\d+)(?:\||$)", "|".join(cells))
            if not links and any(cell.strip() != "_" for cell in cells):
                faults.error(f"expected a link such as `*->1-2`, but found {quoted(cells)}.", row.line)
            for chain, link in links:
                chains[layer.name, chain][link].append(row)
    return [list(own.values()) for own in chains.values()]


def _linked_spans(
    layer: Layer, layers: Sequence[Layer], rows: Sequence[Row], faults: Faults
) -> list[list[list[Row]]]:
    """A span that is alone on one row has no number, and goes by that row's id."""
    base = next((own for own in layers if f"BT_{own.name}" == layer.features[-1]), None)
    if base is None:
        raise DataError(f"lacks the span layer that {layer.name} links.", faults.path, 1)
    spans: defaultdict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        values = (
            own for cell in row.cells[base.column :][: len(base.features)] for own in STACKED.findall(cell)
        )
        numbers = (re.search(r"(?<!\\)\[(\d+)\]$", own) for own in values if own != "_")
        for name in dict.fromkeys(number[1] if number else row.cells[0] for number in numbers):
            spans[name].append(row)
    links = []
    for row in rows:
        *labels, sources = (
            STACKED.findall(cell) for cell in row.cells[layer.column :][: len(layer.features)]
        )
        for place, source in enumerate(own for own in sources if own != "_"):
            other, _, numbers_text = source.rstrip("]").partition("[")
            first, _, second = (numbers_text or "0_0").partition("_")
            link = (other if first == "0" else first, row.cells[0] if second == "0" else second)
            if not all(name in spans for name in link):
                faults.error(f"the relation {quoted(source)} names no span.", row.line)
            elif any(NOT_COREFERENCE.search(own[place]) for own in labels if place < len(own)):
                faults.notice("ignored a relation that is no identity, such as bridging.", row.line)
            else:
                links.append(link)
    return [[spans[name] for name in own] for own in linked_groups(spans, links)]


def render(document: Document) -> dict[str, str]:
    """The content of its file, by its ending."""
    text, offsets = text_of(document)
    units = list(accumulate((1 + (ord(own) > 0xFFFF) for own in text), initial=0))
    links: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for chain, cluster in enumerate(document.clusters, 1):
        for link, (start, end) in enumerate(sorted(cluster), 1):
            for word in range(start, end + 1):
                links[word].append((chain, link))
    lines = [HEADER.removesuffix("\n")]
    for number, (first, last) in enumerate(
        (own for own in document.sentence_spans if own.start <= own.end), 1
    ):
        lines += [
            "",
            *(f"#Text={_escaped(own)}" for own in text[offsets[first][0] : offsets[last][1]].split("\n")),
        ]
        for word in range(first, last + 1):
            relations = "|".join(f"*->{chain}-{link}" for chain, link in links[word]) or "_"
            types = "|".join(f"*[{chain}]" for chain, _ in links[word]) or "_"
            place = f"{number}-{word - first + 1}\t{units[offsets[word][0]]}-{units[offsets[word][1]]}"
            lines.append(f"{place}\t{_escaped(document.words[word])}\t{relations}\t{types}\t")
    return {".tsv": "\n".join([*lines, ""])}


def _escaped(text: str) -> str:
    return RESERVED.sub(lambda found: "\\" + ESCAPES.get(found[0], found[0]), text)


def _unescaped(text: str) -> str:
    letters = {letter: character for character, letter in ESCAPES.items()}
    return re.sub(r"\\(->|[\\\[\]|_;*tnr])", lambda found: letters.get(found[1], found[1]), text)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
