"""Tells HTML and Markdown from plain text, and writes names so that they stay text there."""

import html
import re
from typing import Literal

from .markdown import MarkdownReader
from .stripper import ENTITY, TAG, Stripper

MARKUPS = ("auto", "html", "markdown", "none")
SUFFIXES = {".html": "html", ".htm": "html", ".xhtml": "html", ".md": "markdown", ".markdown": "markdown"}
# `guessed` is text that only looks like Markdown, so whatever could also be prose is read as prose.
Markup = Literal["html", "markdown", "guessed", "none"]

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


def strip(source: str, markup: Markup) -> Stripper:
    """Find the markup in `source`. The result has the `replacements` that remove it, and what is `locked`."""
    stripper = Stripper(source)
    if markup == "none":
        return stripper
    if markup == "html":
        stripper.read_html(0, len(source))
    else:
        MarkdownReader(stripper, is_guessed=markup == "guessed").read()
    stripper.skip_to(len(source))
    return stripper
