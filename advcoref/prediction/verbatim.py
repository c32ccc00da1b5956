"""The parts of a text that are not prose, and that the resolved text must leave as they are."""

import re
from collections.abc import Iterator, Sequence

from ..text.spans import words_in

CODE = re.compile(
    r"""
      ^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*$ .*? (?: ^[ \t>]*(?P=fence) | \Z)  # a fenced block
    | (?<!`)(?P<ticks>`{1,3})(?!`) (?:(?!'')[^\n]){1,500}? (?<!`)(?P=ticks)(?!`)  # inline code
    | <(?P<tag>code|pre|script|style|kbd|samp)\b .*? (?: </(?P=tag)> | \Z)
    | </?[a-z][\w-]*(?:\s[^<>\n]{0,500}=[^<>\n]{0,500})?/?>  # an HTML tag
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
# Indented lines after a blank one are code if they have its punctuation. Prose may be indented too.
INDENTED = re.compile(r"(?:\A|\n[ \t\r]*\n)((?:(?: {4}|\t)[^\n]*(?:\n|\Z))+)")
CODE_SIGN = re.compile(r"\w\(|[={}]|\w\[|^[ \t]*\$ ", re.MULTILINE)
# URLs, paths, addresses and identifiers: a run without spaces that has one of these signs.
RUN = re.compile(r"\S+")
RUN_SIGN = re.compile(r"[/\\@=]|[^\W_]_+[^\W_]|\w\w\.[a-z]|\w\((?!s\))|[$#{]\w*[a-z]")


def find_verbatim(text: str, offsets: Sequence[tuple[int, int]]) -> dict[int, range]:
    """For each word that lies in code, a URL or the like: the words of that whole stretch."""
    stretches: dict[int, range] = {}
    for start, end in _stretches(text):
        words = words_in(offsets, start, end)
        stretches |= dict.fromkeys(words, words)
    return stretches


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    yield from (run.span() for run in RUN.finditer(text) if RUN_SIGN.search(run[0][:2000]))
    yield from (block.span(1) for block in INDENTED.finditer(text) if CODE_SIGN.search(block[1]))
    yield from (code.span() for code in CODE.finditer(text))
