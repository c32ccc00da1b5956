import inspect
from dataclasses import MISSING, fields
from typing import Any

from advcoref.errors import AdvcorefError
from advcoref.tables import Table

from .output import JsonFlag, print_json, show


def command(as_json: JsonFlag = False) -> None:
    """List the installed adversaries, with their settings.

    \b
    Example:
      advcoref adversaries
    """
    from advcoref.registry import adversary_names

    found = [_describe(name) for name in adversary_names()]
    if as_json:
        print_json(found)
    else:
        show([Table("", ["Name", "Site", "Settings", "What it does"], map(_row, found), labels=4)])


def _describe(name: str) -> dict[str, Any]:
    from advcoref.registry import find_adversary

    try:
        kind = find_adversary(name)
    except AdvcorefError as error:
        return {"name": name, "error": str(error)}
    return {
        "name": name,
        "site": kind.site,
        "loss": kind.loss,
        "settings": {field.name: _plain(field.default) for field in fields(kind)},
        "summary": (inspect.getdoc(kind) or "").partition("\n")[0],
    }


def _plain(default: object) -> object:
    if default is MISSING:
        return None
    return default if isinstance(default, str | int | float | None) else str(default)


def _row(entry: dict[str, Any]) -> list[object]:
    if "error" in entry:
        return [entry["name"], None, None, entry["error"]]
    settings = " ".join(f"{name}={value}" for name, value in entry["settings"].items())
    return [entry["name"], entry["site"], settings or None, entry["summary"]]
