"""CoNLL-2012, and the narrower files that keep only its last column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from ...core.document import Clusters, Document, Entity, Span, Syntax
from ...core.errors import AdvcorefError
from ..faults import Faults, quoted, reporting
from ..textfile import bare_name, read_text, split_lines, write_lines
from ..validation import Located, default_key, genre_of, known
from . import columns
from .brackets import Brackets, mention_brackets
from .columns import CELL, FULL_WIDTH, LEMMA, MENTION_CELL, NAMES, POS, SPEAKER, WORD, Block

BRACKET = re.compile(r"\(\d+\)?|\d+\)")
NAME_CELL = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
KEY_WITH_PART = re.compile(r"(.+)_(0|[1-9][0-9]{0,8})")
ESCAPES = {"/.": ".", "/?": "?"}  # how OntoNotes ends a sentence of transcribed speech
SKELETON_ADVICE = (
    "is a CoNLL-2012 skeleton, whose words are masked. Fill them in from the LDC's OntoNotes 5.0 with the "
    "shared task's script: `skeleton2conll.sh -D ontonotes-release-5.0/data/files/data conll-2012`."
)


def parse(text: str, name: str, faults: Faults) -> Iterator[Located]:
    for position, block in enumerate(columns.blocks(split_lines(text), faults)):
        column = columns.square(block, faults)
        rows, key = block.rows, block.key or default_key(name, position)
        if rows and all(row[column] == "[WORD]" for row in rows):
            faults.error(SKELETON_ADVICE, block.line)
            return
        full = column == WORD and bool(rows) and min(map(len, rows)) >= FULL_WIDTH
        _note_other_chains(rows, column, faults, block.line)
        document = Document(
            key,
            tuple(_words(sentence, column) for sentence in block.sentences),
            _clusters(rows, block.lines, faults),
            genre_of(key),
            speakers=_speakers(rows) if full else None,
            entities=_entities(rows, block.lines, faults) if full else None,
            syntax=_syntax(rows) if full else None,
            conll_header=block.header if block.key and block.header != _usual_header(key) else None,
            unread=("parse trees, senses and semantic roles",) if full and _has_unread(rows) else (),
        )
        yield block.line, document


def _note_other_chains(rows: list[list[str]], word: int, faults: Faults, line: int) -> None:
    """Note brackets in any column but the last, which alone is read, as by the reference scorer."""
    cells = {cell for row in rows for cell in row[word + 1 : -1]}
    if chains := {cell for cell in cells if cell.startswith("(") and MENTION_CELL.fullmatch(cell)}:
        column = next(
            n for row in rows for n, cell in enumerate(row[:-1], 1) if cell in chains and n > word + 1
        )
        faults.notice(f"column {column} looks like coreference, but only the last column is read.", line)


def _has_unread(rows: list[list[str]]) -> bool:
    cells = (cell for row in rows for cell in (row[POS + 1], *row[LEMMA + 1 : SPEAKER], *row[NAMES + 1 : -1]))
    return any(cell not in ("", "-", "_", "*") for cell in cells)


def _words(sentence: list[list[str]], column: int) -> tuple[str, ...]:
    words = [row[column] for row in sentence]
    return tuple(map(ESCAPES.get, words, words))


def _clusters(rows: list[list[str]], lines: list[int], faults: Faults) -> Clusters:
    chains: dict[str, list[Span]] = {}
    brackets = Brackets(faults)
    for word, row in enumerate(rows):
        if row[-1] in ("", "-", "_"):
            continue
        if not MENTION_CELL.fullmatch(row[-1]):
            message = (
                f"the last column is {quoted(row[-1])}. Expected `-`, or brackets such as `(3` or `3)|(5)`."
            )
            faults.error(message, lines[word])
            continue
        for bracket in _in_scorer_order(row[-1]):
            label = bracket.strip("()")
            mentions = chains.setdefault(label, [])
            if bracket[0] == "(":
                brackets.open(label, word, lines[word])
            if bracket[-1] == ")" and (span := brackets.close(label, word, lines[word])):
                mentions.append(span)
    brackets.finish()
    return tuple(tuple(mentions) for mentions in chains.values() if mentions)


@lru_cache(maxsize=4096)
def _in_scorer_order(cell: str) -> list[str]:
    """The reference scorer takes a cell's one-word mentions, then its openings, then its closings."""
    return sorted(BRACKET.findall(cell), key=lambda bracket: (bracket[0] != "(", bracket[-1] != ")"))


def _speakers(rows: list[list[str]]) -> tuple[str | None, ...] | None:
    column = [row[SPEAKER] for row in rows]
    return tuple(map(known, column)) if any(map(known, set(column))) else None


def _syntax(rows: list[list[str]]) -> tuple[Syntax, ...] | None:
    cells = [(row[LEMMA], row[POS]) for row in rows]
    shared = {(lemma, tag): Syntax(lemma=known(lemma), xpos=known(tag)) for lemma, tag in set(cells)}
    return tuple(shared[word] for word in cells) if any(map(any, shared.values())) else None


def _entities(rows: list[list[str]], lines: list[int], faults: Faults) -> tuple[Entity, ...] | None:
    if not any(map(known, {row[NAMES] for row in rows})):
        return None
    entities, brackets, kind = [], Brackets(faults), ""
    for word, row in enumerate(rows):
        if row[NAMES] in ("*", "-", "_"):
            continue
        if not (cell := NAME_CELL.fullmatch(row[NAMES])):
            faults.notice(
                "column 11 does not hold names as `(PERSON*` and `*)`, and was ignored.", lines[word]
            )
            return None
        if cell[1]:
            kind = cell[1]
            brackets.open(kind, word, lines[word])
        if cell[2] and (span := brackets.close(kind, word, lines[word])):
            entities.append(Entity(*span, kind))
    brackets.finish()
    return tuple(entities)


def render(documents: Iterable[Document], faults: Faults) -> Iterator[str]:
    for document in documents:
        name, part = _name_and_part(document.doc_key)
        header = document.conll_header or ""
        is_current = columns.key_of(header) == document.doc_key and not re.search("[\r\n]", header)
        yield f"#begin document {header if is_current else _usual_header(document.doc_key)}"
        mentions, names = mention_brackets(document, faults), _name_cells(document, faults)
        label = "_".join(name.split()).lstrip("#") or "-"
        for start, end in document.sentence_spans:
            for word in range(start, end + 1):
                syntax = document.syntax[word] if document.syntax else Syntax()
                speaker = document.speakers[word] if document.speakers else None
                row = [label, str(part or 0), str(word - start), document.words[word], syntax.xpos, None]
                row += [syntax.lemma, None, None, speaker, names[word], "|".join(mentions.get(word, ()))]
                yield "\t".join(cell or "-" for cell in row)
            yield ""
        yield "#end document"


def _name_and_part(key: str) -> tuple[str, int | None]:
    parted = KEY_WITH_PART.fullmatch(key)
    return (parted[1], int(parted[2])) if parted else (key, None)


def _usual_header(key: str) -> str:
    """The header for a key: `(name); part 002` for `name_2`, and `(name);` for `name`."""
    name, part = _name_and_part(key)
    return f"({name});" + ("" if part is None else f" part {part:03}")


def _name_cells(document: Document, faults: Faults) -> list[str]:
    cells, free = ["-" if document.entities is None else "*"] * len(document.words), 0
    for start, end, kind in sorted(document.entities or (), key=lambda name: (name.start, -name.end)):
        if start < free or not re.fullmatch(r"[^()*]+", kind):
            faults.notice("dropped a name that overlaps another or has brackets in its type.")
            continue
        cells[start], free = f"({kind}*", end + 1
        cells[end] = f"({kind})" if start == end else "*)"
    return cells


def rewrite_words(source_paths: Sequence[Path], documents: Iterable[Document], out: Path) -> None:
    """Copy `documents` out of their CoNLL files with their words and speakers, and all else as it was."""
    wanted, written = {document.doc_key: document for document in documents}, []
    for path in source_paths:
        with reporting(path) as faults:
            lines = split_lines(read_text(path, faults))
            for position, block in enumerate(columns.blocks(lines, faults)):
                if document := wanted.pop(block.key or default_key(bare_name(path), position), None):
                    written += _rewritten(lines, block, columns.square(block, faults), document)
    if wanted:
        raise AdvcorefError(f"Document {quoted(next(iter(wanted)))} is in none of the CoNLL files to copy.")
    write_lines(out, written)


def _rewritten(lines: list[str], block: Block, column: int, document: Document) -> list[str]:
    if len(block.lines) != len(document.words):
        raise AdvcorefError(f"Document {quoted(document.doc_key)} no longer has the words of its CoNLL file.")
    for word, (number, row) in enumerate(zip(block.lines, block.rows, strict=True)):
        if ESCAPES.get(row[column], row[column]) != document.words[word]:
            lines[number - 1] = _with_cell(lines[number - 1], column, document.words[word])
        speaker = document.speakers and document.speakers[word]
        if speaker and column == WORD and len(row) >= FULL_WIDTH and speaker != row[SPEAKER]:
            lines[number - 1] = _with_cell(lines[number - 1], SPEAKER, speaker)
    return lines[block.line - 1 : block.last_line]


def _with_cell(line: str, column: int, value: str) -> str:
    tabbed = line.split("\t")
    if len(tabbed) > column + 1:
        return "\t".join([*tabbed[:column], value, *tabbed[column + 1 :]])
    start, stop = [cell.span() for cell in CELL.finditer(line)][column]
    return line[:start] + value.replace(" ", "_") + line[stop:]
