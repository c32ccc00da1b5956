"""Writes the manual's pages of commands and settings from the code: python scripts/reference.py"""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from advcoref.training.config import PRESETS, make_config
from advcoref_cli.main import app

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTE = "<!-- Written by scripts/reference.py. Change the code, and run that. -->"
SETTINGS = """\
A preset lies under `--config FILE.toml`, which lies under `--set NAME=VALUE`, which lies under the other
flags. A file may also give `preset`, `data`, `language`, `adversary`, `eps`, `norm`, `alpha`, `seed`,
`word_vectors`, `init_from` and `trackers`, as the flags do, and `split_seed`, which splits data in one file.

```toml
data = "litbank"
adversary = "fgsm-span:eps=0.5"

[model]
antecedents = 20
```
"""


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", ", ")


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def option_row(option: Any, context: typer.Context) -> list[str]:
    usage, described = option.get_help_record(context)
    usage = re.sub(r"<(list\[\w+\]|str|path|int range|int|float)>|[<>]", "", usage)
    # The help ends with notes in brackets, such as "[default: 3; 1<=x<=100]".
    meaning = re.sub(r"(\s*\[(default: |required|[\d.]*(<=)?x[<>])[^\]]*\])+$", "", described)
    default = re.search(r"\[default: ([^\]]*?)(; [\d.<=]*x[^\]]*)?\]", described)
    return [f"`{cell(usage)}`", cell(meaning), default[1] if default else "required" * option.required]


def command_sections(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word in command.list_commands(typer.Context(command)):
            yield from command_sections(command.get_command(None, word), f"{name} {word}")
        return
    description, *examples = re.split(r"\s*Examples?:\n", inspect.cleandoc(command.help).replace("\b", ""))
    yield f"## {name}\n\n{description}"
    yield from (f"```sh\n{textwrap.dedent(example)}\n```" for example in examples)
    context = typer.Context(command)
    yield table(["Option", "Meaning", "Default"], [option_row(option, context) for option in command.params])


def commands_page() -> str:
    opening = f"# Commands\n\n{NOTE}\n\n`advcoref COMMAND --help` prints the same."
    return "\n\n".join([opening, *command_sections(typer.main.get_command(app), "advcoref")]) + "\n"


def settings_table(name: str) -> str:
    """Each setting's meaning, from its docstring, with its value in `base` and where others differ."""
    base = getattr(make_config(), name)
    meanings = dict(
        re.findall(r"^    (\w+): (.*(?:\n     .*)*)", inspect.cleandoc(base.__doc__), re.MULTILINE)
    )
    defaults, rows = asdict(type(base)()), []
    for setting, value in asdict(base).items():
        others: dict[str, list[str]] = {}
        for preset, tables in PRESETS.items():
            written = json.dumps(tables[name].get(setting, defaults[setting]))
            if written != json.dumps(value):
                others.setdefault(written, []).append(preset)
        elsewhere = "; ".join(f"`{written}` in {', '.join(presets)}" for written, presets in others.items())
        meaning = re.sub(r"^[a-z]", lambda first: first[0].upper(), cell(meanings[setting]))
        rows.append([f"`{setting}`", meaning, f"`{json.dumps(value)}`", elsewhere])
    return f"## `[{name}]`\n\n" + table(["Setting", "Meaning", "`base`", "Other presets"], rows)


def settings_page() -> str:
    return f"# Settings\n\n{NOTE}\n\n{SETTINGS}\n{settings_table('model')}\n\n{settings_table('schedule')}\n"


def pages() -> dict[Path, str]:
    return {FOLDER / "commands.md": commands_page(), FOLDER / "settings.md": settings_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
