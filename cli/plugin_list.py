"""What `adversaries`, `networks`, `perturbations` and `resolvers` share."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from advcoref.core.errors import AdvcorefError
from advcoref.core.tables import Table

from .output import print_json, show


def list_plugins(names: Iterable[str], find: Callable[[str], Any], traits: list[str], as_json: bool) -> None:
    """`traits` are class attributes. The table shows the first, if there is one."""
    entries = [_describe(name, find, traits) for name in names]
    if as_json:
        print_json(entries)
    else:
        header = ["Name", *map(str.capitalize, traits[:1]), "Settings", "What it does"]
        show([Table("", header, (_row(entry, traits[:1]) for entry in entries), labels=len(header))])


def _describe(name: str, find: Callable[[str], Any], traits: list[str]) -> dict[str, Any]:
    try:
        kind = find(name)
    except AdvcorefError as error:
        return {"name": name, "error": str(error)}
    return {
        "name": name,
        **{trait: getattr(kind, trait) for trait in traits},
        "settings": {
            field.name: _plain(field.default) for field in (fields(kind) if is_dataclass(kind) else ())
        },
        "summary": (inspect.getdoc(kind) or "").partition("\n")[0],
    }


def _plain(default: object) -> object:
    if default is MISSING:
        return None
    return default if isinstance(default, str | int | float | None) else str(default)


def _row(entry: dict[str, Any], traits: list[str]) -> list[object]:
    if "error" in entry:
        return [entry["name"], *(None for _ in traits), None, entry["error"]]
    settings = " ".join(f"{name}={value}" for name, value in entry["settings"].items())
    shown = (" ".join(value) if isinstance(value, tuple) else value for value in map(entry.get, traits))
    return [entry["name"], *shown, settings or None, entry["summary"]]
