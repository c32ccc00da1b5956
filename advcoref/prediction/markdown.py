"""Finds the prose in Markdown."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.token import Token

from .rewriting import Characters
from .stripper import LINE, PARAGRAPH, TAG, Stripper

FRONT_MATTER = re.compile(r"---[ \t]*\r?\n\w+:.*?\n---[ \t]*\r?\n", re.DOTALL)
OLD_QUOTATION = re.compile(r"(?:[^']|\w'\w)*?[\w.,;!?]'+(?!\w)")  # the inside of `this' or ``this''


class MarkdownReader:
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
            elif block.type == "fence" and self.is_guessed and block.markup[0] == "~":
                self.stripper.keep(self.position, self.stop)  # a break between scenes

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
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable(["fragments_join", "text_join"])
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
