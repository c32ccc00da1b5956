"""Finds the prose in HTML and Markdown, and writes names so that they stay text there."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from html.parser import HTMLParser
from typing import Literal

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token

from ..text.languages.english import PRONOUNS, word_set
from ..text.tokens import PARAGRAPH_BREAK
from .rewriting import Characters, Replacement

MARKUPS = ("auto", "html", "markdown", "none")
SUFFIXES = dict.fromkeys((".html", ".htm", ".xhtml"), "html") | dict.fromkeys(
    (".md", ".markdown"), "markdown"
)
# `guessed` is text that only looks like Markdown, so whatever could also be prose is read as prose.
Markup = Literal["html", "markdown", "guessed", "none"]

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
PAGE_SIGN = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
HTML_SIGN = re.compile(rf"{TAG}|{ENTITY.pattern}")
MARKDOWN_SIGN = re.compile(
    r"""
      ^\#{1,6}[ \t]+\S | ^[ \t>]*``` | ^={3,}\s*$ | -{2}:?[ ]?\|[ ]?:?-{2}  # a heading, a fence or a table
    | ^[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t].*\n[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]  # two items of a list
    | \]\([^\s()]{0,200}[/\#.] | ^\[[^\]\n]{1,200}\]:[ ]+https?:  # a link
    | (?<![\w*])(\*{1,3}|_{1,3}|~~|`)\w(?:[^\n*`]{0,200}?\S)?\1(?![\w*])  # emphasis or code
    """,
    re.MULTILINE | re.VERBOSE,
)
FRONT_MATTER = re.compile(r"---[ \t]*\r?\n\w+:.*?\n---[ \t]*\r?\n", re.DOTALL)
IDENTIFIER = re.compile(r"[\w./:-]{1,60}(?:\(\))?")
OLD_QUOTATION = re.compile(r"(?:[^']|\w'\w)*?[\w.,;!?]'+(?!\w)")  # the inside of `this' or ``this''
MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])")


def choose_markup(text: str, markup: str) -> Markup:
    """How to read `text`. `markup` is one of MARKUPS, and `auto` goes by the text itself."""
    if markup != "auto":
        return markup  # type: ignore[return-value]
    if PAGE_SIGN.match(text):
        return "html"
    if MARKDOWN_SIGN.search(text):
        return "guessed"
    if not HTML_SIGN.search(text):
        return "none"
    return "html" if re.match(rf"\s*{TAG}", text) else "guessed"


def escaped(name: str, markup: Markup) -> str:
    """`name` as it must be written in a text with that markup."""
    if markup in ("none", "html"):
        return name if markup == "none" else html.escape(name, quote=False)
    name = ENTITY.sub(lambda entity: html.escape(entity[0]), name)
    return re.sub("<(?=[a-zA-Z/!?])", "&lt;", MARKDOWN_SPECIAL.sub(r"\\\g<0>", name))


class Stripper:
    """Takes the markup out of a text.

    Attributes:
        replacements: those that leave only the prose, with a blank line after each block.
        locked: the markup and the code, which the resolved text must not touch.
    """

    def __init__(self, source: str, markup: Markup):
        self.source, self.replacements, self.locked = source, list[Replacement](), list[Characters]()
        self._done, self._separator = 0, ""
        self._unread: tuple[str, int] | None = None  # the open element that is not read, and its start
        if markup != "none":
            closing = re.finditer(r"</([a-zA-Z]+)", source)
            self._last_closed = {tag[1].lower(): tag.start() for tag in closing}
            if markup == "html":
                self.read_html(0, len(source))
            else:
                _MarkdownReader(self, is_guessed=markup == "guessed").read()
            self._skip_to(len(source))

    def keep(self, start: int, end: int, new: str | None = None) -> None:
        """The next piece of prose, which is read as `new` if that is given. All before it is markup."""
        if self._unread is None and start < end:
            self._skip_to(start)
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
        for (at, kind, tag), stop in zip(
            events, [*(at for at, _, _ in events[1:]), end - start], strict=True
        ):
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

    def _skip_to(self, position: int) -> None:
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
        self._note(
            "text"
        )  # what is left unparsed, such as an unfinished tag. `close` can take quadratic time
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


class _MarkdownReader:
    """markdown-it gives a block's lines but not its tokens' offsets, so each token is looked for in turn."""

    def __init__(self, stripper: Stripper, is_guessed: bool):
        self.stripper, self.is_guessed = stripper, is_guessed
        self.source = stripper.source.replace("\0", "\ufffd")  # as the parser has it
        self.position = self.stop = 0

    def read(self) -> None:
        front = FRONT_MATTER.match(self.source)
        start = front.end() if front else 0
        line_ends = re.compile(r"\r\n?|\n").finditer(self.source, start)
        line_starts = [start, *(line_end.end() for line_end in line_ends), len(self.source)]
        for block in _markdown_parser(self.is_guessed).parse(self.source[start:]):
            self.stripper.separate(PARAGRAPH)
            if block.map and not block.nesting:
                self.position = max(self.position, line_starts[block.map[0]])
                self.stop = line_starts[block.map[1]]
            if block.type == "inline":
                self._read_inline(iter(block.children or ()))
            elif block.type == "html_block":
                self.stripper.read_html(self._find(block.content.partition("\n")[0].strip())[0], self.stop)
            elif (
                block.type == "fence" and self.is_guessed and block.markup[0] == "~"
            ):  # a break between scenes
                self.stripper.keep(self.position, self.stop)

    def _read_inline(self, tokens: Iterator[Token]) -> None:
        label = 0
        for token in tokens:
            if token.type.endswith("break"):
                self.stripper.separate(LINE)
                continue
            if token.markup == "autolink":
                *_, token = next(tokens), next(tokens)  # the last of its three tokens has its source
            written = "[" if token.type == "link_open" else token.markup or token.content
            start, end = self._find(token.meta.get("source", written))
            if token.type == "link_open":
                label = start
            elif token.meta.get("source") in ("]", "][]"):  # its words name its target too
                self.stripper.lock(label, end)
            if token.type == "text_special":
                self.stripper.keep(start, end, token.content)
            elif token.type == "text" or (self.is_guessed and self._is_prose(token, start, end)):
                self.stripper.keep(start, end)
            elif token.type == "code_inline":
                self.stripper.read_code(start + len(token.markup), end - len(token.markup))
            elif token.type == "html_inline":
                self.stripper.read_html(start, end)

    def _is_prose(self, token: Token, start: int, end: int) -> bool:
        """Whether it only looks like markup, as in `2*3*4`, `<name>` and ``old quotes''."""
        if token.type == "code_inline":
            return bool(OLD_QUOTATION.match(token.content))
        if token.type == "html_inline":
            return not re.match(f"{TAG}|<!--", token.content)
        around = self.source[start - 1 : start] + self.source[end : end + 1]
        return token.tag in ("em", "strong", "s") and len(around) == 2 and around.isalnum()

    def _find(self, written: str) -> Characters:
        """Move past `written`. In the source its lines may be indented or quoted, and a `|` escaped."""
        first = None
        for piece in re.findall(r"[^\n|]+|\|", written):
            if (at := self.source.find(piece, self.position, self.stop)) >= 0:
                first, self.position = at if first is None else first, at + len(piece)
        return self.position if first is None else first, self.position


@cache
def _markdown_parser(is_guessed: bool) -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["fragments_join", "text_join"])
    )
    for name in ("link", "image", "autolink", "backticks"):
        parser.inline.ruler.at(name, _keeping_source(getattr(rules_inline, name.removesuffix("s"))))
    if is_guessed:  # prose may be indented, and neither "[sic](really)" nor "[Ann]: Hello." is a link
        parser.disable("code")
        parser.validateLink = lambda url: bool(re.search(r"[/#:]|\.\w", url))  # type: ignore[method-assign]
    return parser


InlineRule = Callable[[rules_inline.StateInline, bool], bool]


def _keeping_source(rule: InlineRule) -> InlineRule:
    """`rule`, but its last token remembers what was matched. For a link, that is what follows its words."""

    def keeping(state: rules_inline.StateInline, silent: bool) -> bool:
        start, tokens = state.pos, len(state.tokens)
        has_matched = rule(state, silent)
        if has_matched and len(state.tokens) > tokens:
            if state.src[start] == "[":
                start = state.md.helpers.parseLinkLabel(state, start, True)
            state.tokens[-1].meta["source"] = state.src[start : state.pos]
        return has_matched

    return keeping
