"""WebAnno TSV 3, as INCEpTION writes it: a chain layer, or spans with relations. Offsets count UTF-16."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from ...core.document import Document
from ...core.errors import DataError
from ...text.tokens import Tokenized
from .. import limits
from ..counting import TWO_UNITS, recount
from ..faults import Faults, quoted
from ..offsets import Marked, from_offsets, text_of
from ..relations import Relations, linked_groups, with_continuations, with_links
from ..textfile import split_lines
from ..validation import Located
from .webanno_layers import Layer, Row, declared_layers, read_annotations, unescaped_value

SIGN = re.compile(r"\A\s*\"?#FORMAT=WebAnno TSV")
HEADER = """#FORMAT=WebAnno TSV 3.3
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType

"""
ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
# INCEpTION undoes fewer escapes in `#Text=` than in a row. One too many there shifts every later offset.
RESERVED_IN_ROW = re.compile(r"->|[\\\[\]|_;*]")
ESCAPE_IN_TEXT = re.compile(r"\\(->|[\\\[\]|_;*tnrfb\x00-\x07\x0e-\x1f])")
TEXT_ESCAPES = {"\\": "\\", "\t": "t", "\n": "n", "\r": "r", "\f": "f", "\b": "b"}


def parse(
    content: str, key: str, faults: Faults, relations: Relations, all_layers: Callable[[], Sequence[Layer]]
) -> Iterator[Located]:
    """`all_layers` gives the layers of every file that is read with this one."""
    layers = declared_layers(content)
    rows, texts = _read_lines(content, 3 + sum(len(layer.features) for layer in layers))
    words = [row for row in rows if row.is_word]
    text = _rebuild_text(words, texts)
    to_index = recount(text, TWO_UNITS, 2)
    sentences: defaultdict[int, list[str]] = defaultdict(list)
    for row in words:
        sentences[row.sentence].append(text[to_index(row.start) : to_index(row.end)])
    offsets = tuple((to_index(row.start), to_index(row.end)) for row in words)
    tokens = Tokenized(Document(key, tuple(map(tuple, sentences.values()))), offsets)

    def marked(covered: Sequence[Row]) -> list[Marked]:
        if covered[0].start < covered[-1].end:
            return [Marked(to_index(covered[0].start), to_index(covered[-1].end), covered[0].line)]
        faults.notice("dropped a zero mention, which has no word.", covered[0].line)
        return []

    annotations = read_annotations(layers, rows, faults, relations, all_layers)
    chains = [[span for covered in chain for span in marked(covered)] for chain in annotations.chains]
    document = from_offsets(key, text, list(filter(None, chains)), faults, "", tokens)
    if annotations.links is None:
        document = with_continuations(document)
    else:
        # Spans that are linked through a zero mention stay linked without it.
        groups = linked_groups(range(len(chains)), annotations.links)
        links = filter(None, ([number for number in group if chains[number]] for group in groups))
        document = with_links(document, (number for number, chain in enumerate(chains) if chain), links)
    yield 1, replace(document, unread=annotations.unread)


def _read_lines(content: str, width: int) -> tuple[list[Row], dict[int, list[str]]]:
    """The rows, and each sentence's lines of text."""
    rows, texts, waiting = [], dict[int, list[str]](), list[str]()
    if not re.match(r"\s*#FORMAT=WebAnno TSV 3", content):
        advice = "Export it as that, and do not save it from a spreadsheet."
        raise DataError(f"is not WebAnno TSV 3. {advice}", line=1)
    for line, written in enumerate(split_lines(content), 1):
        if written.startswith("#Text="):
            waiting.append(_unescaped_text(written.removeprefix("#Text=")))
        elif (row := ROW.match(written)) and len(cells := written.split("\t")) >= width:
            rows.append(Row(line, int(row[1]), not row[2], int(row[3]), int(row[4]), cells))
            texts.setdefault(int(row[1]), waiting)
            waiting = []
        elif written.strip() and not written.startswith("#"):
            message = f"expected {width} columns, as in `1-1<tab>0-3<tab>Ann`, but found {quoted(written)}."
            raise DataError(message, line=line)
    return rows, texts


def _rebuild_text(words: Sequence[Row], texts: dict[int, list[str]]) -> str:
    """Each word at its offset. Between words stands what `#Text=` has, and between sentences new lines."""
    pieces, end, sentence, opening, sentence_bytes = [], 0, None, 0, b""
    for row in words:
        # The specification escapes a word, but INCEpTION writes it as it is.
        word = row.cells[2] if _units(row.cells[2]) == row.end - row.start else unescaped_value(row.cells[2])
        is_in_order = end <= row.start < row.end <= limits.LINE_CHARACTERS
        if not is_in_order or _units(word) != row.end - row.start:
            message = f"the offsets {row.start}-{row.end} do not fit {quoted(word)}, counted in UTF-16."
            raise DataError(message, line=row.line)
        if row.sentence != sentence:
            sentence, opening, gap = row.sentence, row.start, "\n" * (row.start - end)
            sentence_bytes = "\n".join(texts[row.sentence]).encode("utf-16-le")
        else:
            between = sentence_bytes[2 * (end - opening) : 2 * (row.start - opening)]
            gap = between.decode("utf-16-le", "replace")
        pieces += [gap if gap.isspace() and len(gap) == row.start - end else " " * (row.start - end), word]
        end = row.end
    return "".join(pieces)


def render(document: Document) -> dict[str, str]:
    """The content of the document's file, by its extension."""
    text, offsets = text_of(document)
    units = list(accumulate((1 + (ord(character) > 0xFFFF) for character in text), initial=0))
    links: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for chain, cluster in enumerate(document.clusters, 1):
        for link, (start, end) in enumerate(sorted(cluster), 1):
            for word in range(start, end + 1):
                links[word].append((chain, link))
    lines = [HEADER.removesuffix("\n")]
    sentences = (span for span in document.sentence_spans if span.start <= span.end)
    for number, (first, last) in enumerate(sentences, 1):
        sentence_lines = text[offsets[first][0] : offsets[last][1]].split("\n")
        lines += ["", *(f"#Text={_escaped_text(line)}" for line in sentence_lines)]
        for word in range(first, last + 1):
            relations = "|".join(f"*->{chain}-{link}" for chain, link in links[word]) or "_"
            types = "|".join(f"*[{chain}]" for chain, _ in links[word]) or "_"
            address = f"{number}-{word - first + 1}\t{units[offsets[word][0]]}-{units[offsets[word][1]]}"
            cell = RESERVED_IN_ROW.sub(r"\\\g<0>", document.words[word])
            lines.append(f"{address}\t{cell}\t{relations}\t{types}\t")
    return {".tsv": "\n".join([*lines, ""])}


def _escaped_text(text: str) -> str:
    return text.translate({ord(character): f"\\{letter}" for character, letter in TEXT_ESCAPES.items()})


def _unescaped_text(text: str) -> str:
    """Also undoes a row's escapes, which the specification and release 0.1 have in `#Text=` too."""
    characters = {letter: character for character, letter in TEXT_ESCAPES.items()}
    return ESCAPE_IN_TEXT.sub(lambda escape: characters.get(escape[1], escape[1]), text)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
