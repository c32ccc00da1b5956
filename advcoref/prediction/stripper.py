"""Takes the markup out of a text, and reads its HTML."""

import html
import re
from functools import cached_property
from html.parser import HTMLParser

from markdown_it.common.html_blocks import block_names

from ..text.languages.english import PRONOUNS, word_set
from ..text.tokens import PARAGRAPH_BREAK
from .rewriting import Characters, Replacement

BLOCK_TAGS = frozenset(block_names) | {"button", "pre"}
CODE_TAGS = word_set("code kbd samp tt")
UNREAD_TAGS = CODE_TAGS | word_set("math noscript pre rt script select style svg template textarea")
TAGS = (BLOCK_TAGS | UNREAD_TAGS) | word_set(
    "a abbr b big br cite del em font i img ins label mark q s small span strike strong sub sup time u wbr"
)
SEPARATORS = SPACE, LINE, PARAGRAPH = (" ", "\n", "\n\n")

# A tag that no prose would hold by chance, unlike the middle of "a<b and c>d".
TAG = rf"(?i:</?(?:{'|'.join(sorted(TAGS))})(?:\s[^<>=]{{0,200}}=[^<>]{{0,2000}})?\s*/?>)"
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,31});")
IDENTIFIER = re.compile(r"[\w./:-]{1,60}(?:\(\))?")


class Stripper:
    """Takes the markup out of a text.

    Attributes:
        replacements: those that leave only the prose, with a blank line after each block.
        locked: the markup and the code, which the resolved text must not touch.
    """

    def __init__(self, source: str):
        self.source, self.replacements, self.locked = source, list[Replacement](), list[Characters]()
        self._done, self._separator = 0, ""
        self._unread: tuple[str, int] | None = None  # the open element that is not read, and its start

    @cached_property
    def _last_closed(self) -> dict[str, int]:
        """Where the last closing tag of each name is."""
        return {tag[1].lower(): tag.start() for tag in re.finditer(r"</([a-zA-Z]+)", self.source)}

    def keep(self, start: int, end: int, new: str | None = None) -> None:
        """The next piece of prose, which is read as `new` if that is given. All before it is markup."""
        if self._unread is None and start < end:
            self.skip_to(start)
            if new is not None:
                self.replacements.append(Replacement(start, end, new))
            self._done = end

    def separate(self, separator: str) -> None:
        """Put at least one of SEPARATORS before the next piece."""
        self._separator = max(self._separator, separator, key=("", *SEPARATORS).index)

    def lock(self, start: int, end: int) -> None:
        """Lock these characters, which end after all that were locked before."""
        while self.locked and self.locked[-1][1] >= start:
            start = min(start, self.locked.pop()[0])
        self.locked.append((start, end))

    def read_code(self, start: int, end: int) -> None:
        """Code of one word is a noun of its sentence, as in "the `Pool` class". Other code is left out."""
        code = self.source[start:end]
        if IDENTIFIER.fullmatch(code) and PRONOUNS.isdisjoint(re.findall(r"\w+", code.lower())):
            self.keep(start, end)
            self.lock(start, end)
        else:
            self.separate(SPACE)

    def read_html(self, start: int, end: int) -> None:
        events = _HtmlEvents().parse(self.source[start:end])
        stops = [*(at for at, _, _ in events[1:]), end - start]
        for (at, kind, tag), stop in zip(events, stops, strict=True):
            if kind == "text":
                self._read_html_text(start + at, start + stop)
            elif tag:
                self._read_tag(tag, kind == "open", start + at, start + stop)

    def _read_tag(self, tag: str, opens: bool, start: int, end: int) -> None:
        if self._unread:
            if opens or tag != self._unread[0]:
                return
            (_, content), self._unread = self._unread, None
            if tag in CODE_TAGS:
                self.read_code(content, start)
        elif opens and tag in UNREAD_TAGS and self._last_closed.get(tag, -1) >= end:
            self._unread = tag, end
        if tag in BLOCK_TAGS:
            self.separate(PARAGRAPH)
        elif tag == "br" and opens:
            self.separate(PARAGRAPH if self._separator == LINE else LINE)
        elif tag == "img" or (tag == "sup" and self.source[end : end + 1].isdigit()):  # a footnote's number
            self.separate(SPACE)

    def _read_html_text(self, start: int, end: int) -> None:
        """Spaces beside tags count once, or the lines of an indented page would make blank ones."""
        text = self.source[start:end]
        first, last = end - len(text.lstrip()), start + len(text.rstrip())
        self._read_space(start, first)
        for entity in ENTITY.finditer(self.source, first, last):
            self.keep(first, entity.start())
            self.keep(*entity.span(), html.unescape(entity[0]))
            first = entity.end()
        self.keep(first, last)
        self._read_space(last, end)

    def _read_space(self, start: int, end: int) -> None:
        if start < end and not self._unread:
            self.separate(PARAGRAPH if PARAGRAPH_BREAK.search(self.source, start, end) else SPACE)

    def skip_to(self, position: int) -> None:
        """Take all that lies between the last piece of prose and `position` for markup."""
        skipped = self.source[self._done : position]
        is_markup = bool(skipped.strip())
        if is_markup or (self._separator == PARAGRAPH and not PARAGRAPH_BREAK.search(skipped)):
            self.replacements.append(Replacement(self._done, position, self._separator))
        if is_markup:
            self.lock(self._done, position)
        self._separator = ""


class _HtmlEvents(HTMLParser):
    def parse(self, text: str) -> list[tuple[int, str, str]]:
        """Where each piece of `text` begins, whether it is `text`, `open` or `close`, and its tag if any."""
        self._line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]
        self._events: list[tuple[int, str, str]] = []
        self.feed(text)
        # What is left unparsed, such as an unfinished tag, is text. `close` can take quadratic time.
        self._note("text")
        return self._events

    def _note(self, kind: str, tag: str = "") -> None:
        line, column = self.getpos()
        self._events.append((self._line_starts[line - 1] + column, kind, tag))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("open", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("close", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("close")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers read `<![`. The base class raises AssertionError at keywords that it does not know."""
        return self.parse_bogus_comment(i, report)
