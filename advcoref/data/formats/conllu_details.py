"""What CoNLL-U holds beside words, trees and chains: the text's spacing in MISC, and `# meta::` fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.document import Document, RawText
from .conllu import ROW_ID
from .other_fields import other_fields

META = re.compile(r"#\s*meta::([\w.-]+)\s*=\s*(.*?)\s*")
READ_META = ("genre", "conll_header")
READ_COMMENT = re.compile(r"#\s*(newdoc|newpar|global\.Entity|meta::|speaker\s*=|sent_id|text\s*=)")
SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")
ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}  # UDPipe's


def with_details(document: Document) -> Document:
    """A document of CoNLL-U with its text, its `meta::` fields, and names for all else in its lines."""
    if not document.conllu:
        return document
    lines = document.conllu.text.split("\n")
    fields = {match[1]: match[2] for match in map(META.fullmatch, lines) if match}
    return replace(
        document,
        raw_source=_raw_text(lines),
        other_fields=other_fields(fields, READ_META),
        unread=tuple(dict.fromkeys(_unread(lines))),
    )


def meta_comments(fields: Mapping[str, Any]) -> dict[str, str]:
    """A `# meta::` line for each field that is a plain string, by the field's name."""
    lines = {name: f"# meta::{name} = {value}" for name, value in fields.items() if name not in READ_META}
    return {
        name: line
        for name, line in lines.items()
        if line.isprintable() and (match := META.fullmatch(line)) and match.groups() == (name, fields[name])
    }


def spacing_items(source: RawText, word: int, ends_sentence: bool) -> list[str]:
    """The items of MISC that say what stands around a word."""
    text, offsets = source
    before = "" if word else text[: offsets[0][0]]
    after = text[offsets[word][1] : offsets[word + 1][0] if word + 1 < len(offsets) else None]
    items = [f"SpacesAfter={_escaped(after)}" if after else "SpaceAfter=No"] * (after != " " or ends_sentence)
    return [*items, *[f"SpacesBefore={_escaped(before)}"] * bool(before)]


def _raw_text(lines: Sequence[str]) -> RawText | None:
    """The text that MISC's spacing describes, if any. By default a sentence ends its line."""
    words: list[str] = []
    before: dict[int, str] = {}  # these three by word
    after: dict[int, str] = {}
    breaks: dict[int, str] = {}
    joined: set[int] = set()
    rows = [line.split("\t") for line in lines]
    for number, row in enumerate(rows):
        if not (row_id := ROW_ID.fullmatch(row[0])):
            if not row[0] or re.match(r"#\s*newpar", row[0]):
                breaks[len(words) - 1] = "\n\n" if row[0] else "\n"
        elif row_id[2] != ".":
            size = int(row_id[3]) - int(row_id[1]) + 1 if row_id[2] else 1
            first, last, misc = len(words), len(words) + size - 1, _misc(row[9])
            # "don't" is "do" and "n't", but Spanish "del" must be written as its words, "de el".
            parts = (part[1] for part in rows[number + 1 : number + 1 + size] if len(part) == 10)
            if row_id[2] and row[1] == "".join(parts):
                joined.update(range(first, last))
            if "SpacesBefore" in misc:
                before[first] = _unescaped(misc["SpacesBefore"])
            if "SpacesAfter" in misc or misc.get("SpaceAfter") == "No":
                after[last] = _unescaped(misc.get("SpacesAfter", ""))
            words += [] if row_id[2] else [row[1]]
    if not (before or after):
        return None
    gaps = breaks | dict.fromkeys(joined, "") | after
    pieces, offsets, length = [], [], 0
    for at, word in enumerate(words):
        start = length + len(before.get(at, ""))
        offsets.append((start, start + len(word)))
        pieces.append(f"{before.get(at, '')}{word}{gaps.get(at, ' ')}")
        length += len(pieces[-1])
    return RawText("".join(pieces), tuple(offsets))


def _unread(lines: Sequence[str]) -> Iterator[str]:
    for line in filter(None, lines):
        if line.startswith("#"):
            yield from ["other comments"] * (not READ_COMMENT.match(line))
            continue
        cells = line.split("\t")
        if not cells[0].isdecimal():
            yield "empty nodes" if "." in cells[0] else "multiword tokens"
        if cells[8] != "_":
            yield "enhanced dependencies"
        for name, value in _misc(cells[9]).items():
            if name == "Entity" and re.search(r"\([^()-]*-[^()-]*-", value):
                yield "mentions' heads and other fields"
            elif name not in ("Entity", *SPACING):
                yield "the rest of MISC"


def _misc(cell: str) -> dict[str, str]:
    items = (item.partition("=") for item in cell.split("|") if item != "_")
    return {name: value for name, _, value in items}


def _escaped(gap: str) -> str:
    def escape(character: str) -> str:
        if character in ESCAPES:
            return f"\\{ESCAPES[character]}"
        return character if character.isprintable() or ord(character) > 0xFFFF else f"\\u{ord(character):04X}"

    return "".join(map(escape, gap))


def _unescaped(gap: str) -> str:
    characters = {letter: character for character, letter in ESCAPES.items()}
    return re.sub(
        r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})",
        lambda escape: characters.get(escape[1]) or chr(int(escape[1][1:], 16)),
        gap,
    )
