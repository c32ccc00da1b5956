"""Self-contained HTML pages from the templates beside this file. Every value is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.errors import DataError, printable
from ..core.tables import Block
from .marking import marked_phrases


def render_page(template: str, values: Mapping[str, Any]) -> str:
    """Every page has a `kind`, a `title`, `facts` and `caveats`."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["marked"] = marked_phrases
    return printable(
        templates.get_template(f"{template}.html.jinja").render(values, version=version("advcoref"))
    )


def render_blocks(kind: str, title: str, content: Iterable[Block], plots: Sequence[object] = ()) -> str:
    """A page of charts, and then of tables and paragraphs."""
    values = {"kind": kind, "title": title, "facts": {}, "caveats": [], "content": content, "plots": plots}
    return render_page("blocks", values)


def render_fragment(content: Iterable[Block]) -> str:
    """Tables and paragraphs with no page around them, for a notebook."""
    return render_page("fragment", {"content": content})


def check_page_name(out: Path) -> None:
    if out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise DataError("is no name for a page. Give --out a file that ends in .html.", out)
