"""The layout of a CoNLL file: its documents, their rows, and which column holds what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..faults import Faults, quoted

BOUNDARY = re.compile(r"#\s*(begin|end)\s+document\b(.*)", re.IGNORECASE)
PART = re.compile(r"(?<![^\s;)])part\s+(\d{1,9})$", re.IGNORECASE)
MENTION_CELL = re.compile(r"[-_]?|(?:(?:\(\d++\)?|\d++\))\|?)++")
CELL = re.compile(r"[^ \t]+")

# The shared task's columns. Predicate columns, as many as the sentence needs, lie before the last.
WORD, POS, LEMMA, SPEAKER, NAMES, FULL_WIDTH = 3, 4, 6, 9, 10, 12


@dataclass
class Block:
    """The rows of one document."""

    header: str | None  # what follows `#begin document `
    line: int
    last_line: int | None = None  # None where the file ends first
    sentences: list[list[list[str]]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # one a row

    @property
    def key(self) -> str | None:
        return key_of(self.header or "")

    @property
    def rows(self) -> list[list[str]]:
        return [row for sentence in self.sentences for row in sentence]


def blocks(lines: Sequence[str], faults: Faults) -> Iterator[Block]:
    """Each document's rows. A file with no `#begin document` at all is one document."""
    headed = any(BOUNDARY.match(line.lstrip()) for line in lines if "#" in line)
    block = None if headed else Block(None, 1)
    sentence: list[list[str]] = []
    for number, line in enumerate(lines, 1):
        row = cells(line)
        if not row:
            sentence = []
        elif row[0][:1] == "#" and (boundary := BOUNDARY.match(line.lstrip())):
            begins = boundary[1].lower() == "begin"
            if block:
                block.last_line = number - begins
                yield _unended(block, faults) if begins else block
            block, sentence = Block(boundary[2].removeprefix(" "), number) if begins else None, []
        elif row[0][:1] == "#" and (block is None or _is_comment(row)):
            continue
        elif block is None and _is_comment(row):
            faults.notice("skipped a line that lies outside any document:", number, quoted(line))
        else:
            if block is None:
                faults.error("this row lies outside any document. Put `#begin document` before it.", number)
                block = Block(None, number)
            if not sentence:
                block.sentences.append(sentence)
            sentence.append(row)
            block.lines.append(number)
    if block and (headed or block.lines):
        yield _unended(block, faults) if headed else block


def cells(line: str) -> list[str]:
    """Split a line at its tabs if it has any, so that a cell may be empty or hold a space."""
    if " " not in line:
        return line.split("\t") if line.strip("\t") else []
    first, tab, _ = line.strip().partition("\t")
    if tab and first.count(" ") < WORD:
        return [cell.strip(" ") for cell in line.split("\t")]
    return CELL.findall(line)


def square(block: Block, faults: Faults) -> int:
    """Make every row end in its mention cell, however an empty one was written. Return the word's column."""
    rows = block.rows
    last_cells, widths = {row[-1] for row in rows}, set(map(len, rows))
    even = len(widths) == 1 or (
        min(widths, default=0) >= FULL_WIDTH
        and all(len(set(map(len, sentence))) == 1 for sentence in block.sentences)
    )
    if even and any(last_cells) and min(widths) > 1 and all(map(MENTION_CELL.fullmatch, last_cells)):
        return _word_column(rows[:50], max(widths))
    return _square_ragged(block, faults)


def _square_ragged(block: Block, faults: Faults) -> int:
    rows = block.rows
    tabbed = [not row[-1] for row in rows]  # a row that ends in a tab has shown that its last cell is empty
    for row in rows:
        while len(row) > 1 and not row[-1]:
            row.pop()
    width = max(map(len, rows), default=0)
    if all(tabbed) and not all(MENTION_CELL.fullmatch(row[-1]) for row in rows if len(row) == width):
        width += 1
    word, position = _word_column(rows[:50], width), 0
    for sentence in block.sentences:
        wanted = max(max(map(len, sentence)) if width >= FULL_WIDTH else width, word + 2)
        for row in sentence:
            if len(row) < wanted and not _lacks_only_mentions(row, wanted, word, tabbed[position]):
                message = (
                    f"this row has {len(row)} columns where others have {wanted}. "
                    "If a word holds a space, part the columns with tabs."
                )
                faults.error(message, block.lines[position])
            # A star marks a name or predicate cell, so the mention cell after it is empty.
            starred = word == WORD and "*" in row[-1] and len(row) == wanted
            row.extend([""] * (wanted - len(row) + starred))
            position += 1
    return word


def _lacks_only_mentions(row: list[str], wanted: int, word: int, tabbed: bool) -> bool:
    if len(row) <= word + 1:
        return len(row) == word + 1 == wanted - 1
    if tabbed:
        return row[-1] in ("-", "_") or not MENTION_CELL.fullmatch(row[-1])
    return len(row) == wanted - 1 and (row[-1] == "_" or not MENTION_CELL.fullmatch(row[-1]))


def _word_column(rows: list[list[str]], width: int) -> int:
    """The word follows the columns that name the document and number the part and the word."""

    def numbers(column: int) -> bool:
        return 2 * sum(len(row) > column and row[column].isdigit() for row in rows) > len(rows)

    if width > 4 and numbers(2):
        return WORD
    if width > 2 and numbers(0):
        return 1
    if width > 3 and numbers(1):
        return 2
    one_name = len(rows) > 1 and all(row[0] == rows[0][0] for row in rows)
    return 1 if width > 2 and one_name else 0


def key_of(header: str) -> str | None:
    """`(name); part 002` is `name_2`, as e2e-coref has it. The part and the parentheses are optional."""
    header = header.strip(" \t;")
    part = PART.search(header)
    name = header[: part.start()].strip(" \t;") if part else header
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return (f"{name}_{int(part[1])}" if part else name) if name else None


def _is_comment(row: list[str]) -> bool:
    """Whether a line that begins with `#` is a comment, and not a row whose word is `#`."""
    return len(row) < 2 or not MENTION_CELL.fullmatch(row[-1])


def _unended(block: Block, faults: Faults) -> Block:
    faults.notice("a document has no `#end document`. Check that the file was not cut short.", block.line)
    return block
