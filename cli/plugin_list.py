"""The commands that list what is installed."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from advcoref.core.errors import AdvcorefError
from advcoref.core.tables import Table

from .output import JsonFlag, print_result


def adversaries(as_json: JsonFlag = False) -> None:
    """List the installed adversaries, with their settings.

    Each of `advcoref perturbations` is one too.

    \b
    Example:
      advcoref adversaries
    """
    from advcoref.adversarial.sets import adversary_names, find_adversary

    _list(adversary_names(), find_adversary, ["site", "loss"], as_json)


def networks(as_json: JsonFlag = False) -> None:
    """List the installed networks, with the sites that adversaries can perturb.

    Each also has a site after every layer of its encoder, such as layer6.

    \b
    Example:
      advcoref networks
    """
    from advcoref.network.catalogue import NETWORKS, find_network

    _list(NETWORKS.names(), find_network, ["sites"], as_json)


def perturbations(as_json: JsonFlag = False) -> None:
    """List the installed perturbations, with their settings.

    \b
    Example:
      advcoref perturbations
    """
    from advcoref.perturbations.sets import PERTURBATIONS, perturbation_names

    _list(perturbation_names(), PERTURBATIONS.find, ["family", "language"], as_json)


def resolvers(as_json: JsonFlag = False) -> None:
    """List the installed kinds of resolver, with their settings.

    A model's name or folder, and file.py:function, are resolvers too.

    \b
    Example:
      advcoref resolvers
    """
    from advcoref.resolvers.naming import RESOLVERS

    _list(RESOLVERS.names(), RESOLVERS.find, [], as_json)


def _list(names: Iterable[str], find: Callable[[str], Any], traits: list[str], as_json: bool) -> None:
    """`traits` are class attributes. The table shows the first, if there is one."""
    entries = [_describe(name, find, traits) for name in names]
    header = ["Name", *map(str.capitalize, traits[:1]), "Settings", "What it does"]
    rows = (_row(entry, traits[:1]) for entry in entries)
    print_result(as_json, entries, [Table("", header, rows, labels=len(header))])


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
