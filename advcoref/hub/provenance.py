"""How a model was trained, in a form that can be published: chosen fields, and no folder of this machine."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from ..core.runs import Record, Run
from ..data.folds import split_off_fold
from ..model.locating import cached_folder, is_repo_id
from ..model.ready import ENCODER
from ..training.config import PRESETS, TUNING, TrainConfig, stored_form
from .names import CorpusNames

_PLUGIN_FOLDER = re.compile(r"^(worst-of:)?.*[/\\](?=[^/\\]*\.py:\w)", re.DOTALL)
_SETTING_FOLDER = re.compile(r"(?<=[=,])[^=,]*[/\\]")


@dataclass(frozen=True)
class Provenance:
    record: Record  # shaped like run.json
    names: CorpusNames  # gives each corpus its published name
    hub_encoder: bool  # whether the encoder's name is a Hub id, and not a folder's
    hub_parent: bool

    @property
    def corpus(self) -> str:
        return str(self.record.data["name"])

    @property
    def in_house(self) -> bool:
        """Whether any of the training data is the user's own. Only the named corpora carry a credit."""
        return not self.record.data["credit"]

    @property
    def base_model(self) -> str | None:
        config = self.record.config
        if self.hub_parent:
            return str(config["init_from"])
        return config["model"]["encoder"] if self.hub_encoder else None

    def command(self) -> str:
        """The commands that make this model again: one `train`, or one for each member and `ensemble`."""
        if not (members := self.record.members):
            return _train_command(self.record)
        folders = [f"member-{number}" for number in range(1, len(members) + 1)]
        return "\n".join([*map(_train_command, members, folders), f"advcoref ensemble {' '.join(folders)}"])


def _train_command(record: Record, out: str | None = None) -> str:
    """With whatever departs from the run's preset written out."""
    config, data = record.config, record.data
    sources = [part["name"] if part["credit"] else "YOUR_DATA" for part in record.corpora]
    fold = data["name"].removeprefix(split_off_fold(data["name"])[0])
    options = [
        ("--preset", config["preset"]),
        ("--data", data["name"] if data["credit"] else "+".join(sources) + fold),
        ("--language", config.get("language")),
        ("--adversary", config["adversary"]),
        ("--alpha", config["alpha"]),
        ("--seed", config["seed"]),
        ("--init-from", config["init_from"]),
        ("--word-vectors", config["word_vectors"]),
        ("--set", f"split_seed={data['split_seed']}" if data["split_seed"] else None),
        *_departures(config),
        ("--out", out),
    ]
    lines = ["advcoref train"]
    for option in (f"{flag} {shlex.quote(str(value))}" for flag, value in options if value is not None):
        if len(lines[-1]) + len(option) < 100:
            lines[-1] += f" {option}"
        else:
            lines.append(f"  {option}")
    return " \\\n".join(lines)


def read_provenance(run: Run, dataset_name: str | None = None) -> Provenance:
    stored = run.read_record()
    # The model's own config has a local encoder under its folder's bare name already.
    encoder = _json(run.path / "config.json")["settings"]["encoder"]
    was_downloaded = _json(run.path / "tokenizer_config.json").get("is_local") is False
    hub_encoder = "/" in encoder or was_downloaded or (run.path / ENCODER).is_file()
    names = CorpusNames([part["name"] for part in stored.corpora if not part["credit"]], dataset_name)

    def bare_name(path: str | None) -> str | None:
        # PureWindowsPath knows both kinds of slash.
        return path and names.rename_in_file_name(PureWindowsPath(path).name or ".")

    def public(record: Record) -> Record:
        config, parent = record.config, record.config["init_from"]
        shown, adversary = names.rename(record.data["name"]), without_folders(config["adversary"])
        parts = [
            {"name": names.rename(part["name"]), "licence": part["licence"], "credit": part["credit"]}
            for part in record.data.get("parts", ())
        ]
        model = {**config["model"], "encoder": encoder if hub_encoder else bare_name(encoder)}
        if "network" in model:
            model["network"] = _PLUGIN_FOLDER.sub("", model["network"])
        members = [asdict(public(member)) for member in record.members]
        return replace(
            record,
            config={
                **{key: config[key] for key in ("preset", "split_seed", "alpha", "seed", "schedule")},
                "data": shown,
                **({"language": config["language"]} if config.get("language") else {}),
                "adversary": adversary,
                "word_vectors": bare_name(config["word_vectors"]),
                "init_from": parent if _is_on_hub(parent) else bare_name(parent),
                "model": model,
            },
            data={
                "name": shown,
                **{key: record.data[key] for key in ("split_seed", "licence", "credit", "splits")},
                **({"parts": parts} if parts else {}),
            },
            adversary={
                **{key: record.adversary[key] for key in ("name", "source_hash")},
                "spelling": adversary,
            },
            setup=record.setup | ({"members": members} if members else {}),
            caveats=names.rename_in_caveats(
                record.caveats, *(each.data["name"] for each in (record, *record.members))
            ),
        )

    return Provenance(public(stored), names, hub_encoder, _is_on_hub(stored.config["init_from"]))


def _is_on_hub(parent: str | None) -> bool:
    """`runs/base` is spelt like a Hub id, and only a download shows that it was one."""
    return bool(parent and is_repo_id(parent) and not Path(parent).exists() and cached_folder(parent))


def without_folders(spec: str) -> str:
    """An adversary's spec less the folders of its plugin and settings. The plugin is not imported."""
    return "+".join(_SETTING_FOLDER.sub("", _PLUGIN_FOLDER.sub(r"\1", part)) for part in spec.split("+"))


def _departures(config: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    defaults, preset = stored_form(TrainConfig()), PRESETS.get(config["preset"], {})
    for table in ("model", "schedule"):
        usual = defaults[table] | preset.get(table, {})
        if table == "schedule" and config[table]["epochs"] != usual["epochs"]:
            usual["max_steps"] = 0  # as setting `epochs` leaves it
        for name, value in (defaults[table] | config[table]).items():  # an older run lacks newer settings
            is_inherited = config["init_from"] and table == "model" and name not in TUNING
            if value != usual.get(name) and not is_inherited:
                has_flag = name in ("encoder", "network")
                written = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
                yield (f"--{name}", value) if has_flag else ("--set", f"{table}.{name}={written}")


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
