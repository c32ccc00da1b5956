"""The layers of a WebAnno TSV file: which of them hold coreference, and their mentions and links."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...core.errors import DataError
from ..faults import Faults, quoted
from ..relations import Meaning, Relations, meaning_of

DECLARATION = re.compile(r"^#T_(SP|CH|RL)=(\S*)", re.MULTILINE)
STACKED = re.compile(r"(?:\\.|[^|\\])+")
CHAIN_LINK = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})\s*")
NO_LABELS = ("", "*", "_", "true", "false")
FREE_TEXT = re.compile("comment|note", re.IGNORECASE)  # in a feature's name


class Layer(NamedTuple):
    kind: str  # SP for spans, CH for chains, RL for relations
    name: str
    features: Sequence[str]
    column: int

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def cells(self, row: "Row") -> Sequence[str]:
        return row.cells[self.column : self.column + len(self.features)]


class Row(NamedTuple):
    line: int
    sentence: int
    is_word: bool  # and not part of one
    start: int
    end: int
    cells: Sequence[str]


class Annotations(NamedTuple):
    chains: list[list[list[Row]]]  # each mention is the rows that it covers
    links: list[tuple[int, int]] | None  # from relation layers, between `chains` that hold one span each
    unread: tuple[str, ...]


def declared_layers(content: str) -> list[Layer]:
    layers, column = [], 3
    for kind, declared in DECLARATION.findall(content):
        name, *features = declared.split("|")
        layers.append(Layer(kind, name, features or [""], column))
        column += len(layers[-1].features)
    return layers


def read_annotations(
    layers: Sequence[Layer],
    rows: Sequence[Row],
    faults: Faults,
    relations: Relations,
    all_layers: Callable[[], Sequence[Layer]],
) -> Annotations:
    """The mentions and links. A file with no links declares no such layer, so `all_layers` is asked."""
    linking = _coreference_layers(layers, relations)
    is_certain = any(layer.kind == "CH" or _is_for_identity(layer, relations) for layer in linking)
    in_project = linking if is_certain or not layers else _coreference_layers(all_layers(), relations)
    if layers and not (in_project := in_project or linking):
        raise DataError("has no chain layer and no relation layer. Export it with one.", faults.path, 1)
    names = {layer.name for layer in in_project}
    linking = [layer for layer in layers if layer.name in names]
    base_names = {layer.features[-1].removeprefix("BT_") for layer in in_project if layer.kind == "RL"}
    bases = [layer for layer in layers if layer.name in base_names]
    others = [layer for layer in layers if layer not in (*linking, *bases)]
    for layer in filter(_is_relation_layer, others):
        faults.notice(f"left the relation layer {quoted(layer.short_name)} out of the chains.", 1)
    unread = (
        *(f"the layer {layer.short_name}" for layer in others),
        *(f"the features of {layer.short_name}" for layer in bases if any(layer.features)),
    )
    if any(layer.kind == "CH" for layer in linking):
        chains = [chain for layer in linking for chain in _chains(layer, rows, faults, relations)]
        return Annotations(chains, None, unread)
    spans = {(layer.name, name): covered for layer in bases for name, covered in _spans(layer, rows).items()}
    numbers = {name: number for number, name in enumerate(spans)}
    links = [link for layer in linking for link in _links(layer, rows, numbers, faults, relations)]
    return Annotations([[covered] for covered in spans.values()], links, unread)


def unescaped_value(cell: str) -> str:
    characters = {"t": "\t", "n": "\n", "r": "\r"}
    return re.sub(r"\\(->|[\\\[\]|_;*tnr])", lambda escape: characters.get(escape[1], escape[1]), cell)


def _coreference_layers(layers: Sequence[Layer], relations: Relations) -> list[Layer]:
    """The layers that the user names, else chain layers, else relation layers, preferring coreference's."""
    chains, linking = [layer for layer in layers if layer.kind == "CH"], [*filter(_is_relation_layer, layers)]
    named = [layer for layer in linking if relations.is_named(layer.short_name)]
    return named or chains or [layer for layer in linking if _is_for_identity(layer, relations)] or linking


def _is_relation_layer(layer: Layer) -> bool:
    """A dependency tree does not count, or its `appos` would be taken for identity."""
    return layer.kind == "RL" and layer.short_name != "Dependency"


def _is_for_identity(layer: Layer, relations: Relations) -> bool:
    return relations.is_named(layer.short_name) or meaning_of(layer.short_name) is Meaning.IDENTITY


def _is_identity(layer: Layer, values: Sequence[str], line: int, relations: Relations) -> bool:
    """Judge a link by its labels, and by its layer's name if that rules identity out or it has none."""
    labels, name = [unescaped_value(value) for value in values if value not in NO_LABELS], layer.short_name
    presumed = layer.kind == "CH" or _is_for_identity(layer, relations)
    if meaning_of(name) is Meaning.OTHER or (not labels and (relations.is_named(name) or not presumed)):
        labels.insert(0, name)
    return relations.is_identity(labels, line, presumed=presumed)


def _chains(
    layer: Layer, rows: Sequence[Row], faults: Faults, relations: Relations
) -> Iterator[list[list[Row]]]:
    """The layer's chains, cut wherever a mention's link to the next is not labelled as identity."""
    chains: defaultdict[str, defaultdict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    labels: dict[tuple[str, int], str] = {}
    for row in rows:
        cells = layer.cells(row)
        links = [link for cell in cells for link in map(CHAIN_LINK.fullmatch, STACKED.findall(cell)) if link]
        if not links and any(cell.strip() != "_" for cell in cells):
            faults.error(f"expected a link such as `*->1-2`, but found {quoted(cells)}.", row.line)
        for link in links:
            chains[link[2]][int(link[3])].append(row)
            labels[link[2], int(link[3])] = link[1].strip()
    for name, mentions in chains.items():
        chain = []
        for position in sorted(mentions)[:-1]:
            chain.append(mentions[position])
            if not _is_identity(layer, [labels[name, position]], mentions[position][0].line, relations):
                yield chain
                chain = []
        yield [*chain, mentions[max(mentions)]]


def _spans(layer: Layer, rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Each span's rows, by its number. A span alone on one row has none, and takes the row's id."""
    spans: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        values = (value for cell in layer.cells(row) for value in STACKED.findall(cell))
        numbers = (re.search(r"(?<!\\)\[(\d+)\]$", value) for value in values if value != "_")
        for name in dict.fromkeys(number[1] if number else row.cells[0] for number in numbers):
            spans[name].append(row)
    return spans


def _links(
    layer: Layer,
    rows: Sequence[Row],
    numbers: dict[tuple[str, str], int],
    faults: Faults,
    relations: Relations,
) -> Iterator[tuple[int, int]]:
    """The identity links. `numbers` has each span's, by its layer and its name."""
    base = layer.features[-1].removeprefix("BT_")
    for row in rows:
        *columns, sources = map(STACKED.findall, layer.cells(row))
        for position, source in enumerate(source for source in sources if source != "_"):
            other, _, both = source.rstrip("]").partition("[")
            first, _, second = (both or "0_0").partition("_")
            start = base, other if first == "0" else first
            end = base, row.cells[0] if second == "0" else second
            values = [
                column[position]
                for feature, column in zip(layer.features, columns, strict=False)
                if position < len(column) and not FREE_TEXT.search(feature)
            ]
            if start not in numbers or end not in numbers:
                faults.error(f"the relation {quoted(source)} names no span.", row.line)
            elif _is_identity(layer, values, row.line, relations):
                yield numbers[start], numbers[end]
