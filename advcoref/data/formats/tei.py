"""A TEI file as a tree of elements, with XML's entity expansion refused."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from ...core.errors import DataError
from ..faults import Faults

TEI = "{http://www.tei-c.org/ns/1.0}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# Entities and attribute defaults are the two ways in which a small XML file becomes a huge tree.
DECLARATION = re.compile(r"<!(?:ENTITY|ATTLIST)")
ID_ATTRIBUTE = re.compile(r"""xml:id\s*=\s*["']([^"'<]*)""")


class Tei:
    """`text` is already decoded, so its declared encoding is ignored: expat refuses ANCOR's `UTF8`."""

    def __init__(self, text: str, faults: Faults) -> None:
        self._text, self._faults = text, faults
        if declared := DECLARATION.search(text):
            message = "declares XML entities or defaults, which can expand without limit. Write them out."
            raise DataError(message, faults.path, text.count("\n", 0, declared.start()) + 1)
        body = text.lstrip()
        try:
            self.root = fromstring(body)
        except ParseError as error:
            line = error.position[0] + text.count("\n", 0, len(text) - len(body))
            message = f"is not well-formed XML ({ErrorString(error.code)}). Mend it, or fetch it again."
            raise DataError(message, faults.path, line) from error
        if self.root.tag != f"{TEI}TEI":
            raise DataError(f"is XML but not TEI: its root must be TEI, in {TEI.strip('{}')}.", faults.path)

    def groups(self, tag: str, *subtypes: str) -> Iterator[Element]:
        """The members of every `tag` group that has one of the subtypes."""
        for group in self.root.iter(TEI + tag):
            if attribute(group, "subtype") in subtypes:
                yield from group

    def error(self, message: str, element: Element) -> None:
        self._faults.error(message, self._lines.get(element.get(XML_ID, "")))

    def notice(self, message: str, element: Element) -> None:
        self._faults.notice(message, self._lines.get(element.get(XML_ID, "")))

    @cached_property
    def _lines(self) -> dict[str, int]:
        """The line of each id. ElementTree keeps none, and a parser that does is several times slower."""
        lines, line, done = {}, 1, 0
        for match in ID_ATTRIBUTE.finditer(self._text):
            line += self._text.count("\n", done, match.start())
            lines[match[1]], done = line, match.start()
        return lines


def attribute(element: Element, name: str) -> str:
    """ANCOR puts attributes in TEI's namespace, and standard TEI in none."""
    return element.get(TEI + name) or element.get(name, "")


def references(element: Element, *names: str) -> list[str]:
    """The ids that some attributes point to."""
    return [pointer.removeprefix("#") for name in names for pointer in attribute(element, name).split()]


def feature_values(structure: Element) -> dict[str, str]:
    """An `fs`, whose values are written as `<string>` text or as `<symbol value>`."""
    return {
        sys.intern(attribute(feature, "name")): sys.intern(
            (value.text or "").strip() or attribute(value, "value")
        )
        for feature in structure
        for value in feature
    }
