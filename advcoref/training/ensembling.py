"""Joins finished runs into one run, whose model averages their networks over one pass of the encoder."""

import shutil
import uuid
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from accelerate import Accelerator

from ..core.errors import AdvcorefError
from ..core.files import PARTIAL, move_into_place
from ..core.runs import Record, Run, now
from ..data.folds import split_off_fold
from ..data.mixtures import JOINER
from ..evaluation.training_data import HELD_OUT, TrainingText, training_corpus, training_source, training_text
from ..model.coref import CorefModel
from ..model.ready import encoder_hash
from ..network.contract import Network
from ..network.ensemble import MEMBER_FIELDS, Ensemble
from .config import TUNING
from .records import check_held_out, package_versions
from .train import finish
from .validation import validate

SUMMED = ("steps", "best_step", "encoding_seconds", "training_seconds")


def make_ensemble(members: Sequence[Run], run: Run) -> Record:
    """Write the ensemble of `members` to the folder `run`, whole or not at all, and return its record.

    Its threshold and calibration are fitted on the first member's dev documents, and it is scored on that
    member's dev and test documents.
    """
    run.check_free()
    if len({member.path.resolve() for member in members}) < max(2, len(members)):
        raise AdvcorefError("An ensemble needs two or more runs, each given once.")
    records = [member.read_record() for member in members]
    for member, record in zip(members, records, strict=True):
        if not record.finished:
            raise AdvcorefError(f"{member.path} is not finished. Go on with it: advcoref train --resume")
    corpus = training_corpus(members[0], None, flag="another run first").first
    splits = {name: corpus.documents(name) for name in HELD_OUT if name in corpus.splits}
    record = _joint_record(records, source=training_source(members[0], None))
    model = _joint_model(members)
    model.config.corpus = record.data["name"]

    learnt = TrainingText()
    for member in members:
        learnt.include(training_text(member, None))
    check_held_out(learnt, splits, record)

    accelerator = Accelerator()
    model.cache_features()
    model.to(accelerator.device)
    threshold = validate(model, splits["dev"], accelerator, tune_threshold=True)["threshold"]
    model.config.link_threshold = record.summary["link_threshold"] = threshold
    scratch = Run(run.path.resolve().with_name(f".{uuid.uuid4().hex}{PARTIAL}"))
    try:
        learnt.write(scratch)
        finish(model, corpus, splits, scratch, record, accelerator, [member.path for member in members])
        move_into_place(scratch.path, run.path.resolve())
    finally:
        shutil.rmtree(scratch.path, ignore_errors=True)
    return record


def _joint_model(members: Sequence[Run]) -> CorefModel:
    """Only the first member's encoder stays in memory."""
    first = CorefModel.from_pretrained(members[0].path)
    shared = _shared(first)
    networks: list[Network] = []
    tables: list[dict[str, Any]] = []
    for member in members:
        model = first if member is members[0] else CorefModel.from_pretrained(member.path)
        for name, value in _shared(model).items():
            if value != shared[name]:
                raise AdvcorefError(
                    f"{members[0].path} and {member.path} cannot be joined, because they differ in {name}: "
                    f"{shared[name]} and {value}. Join runs of one preset, on the same frozen encoder."
                )
        networks += model.network.networks if isinstance(model.network, Ensemble) else [model.network]
        tables += model.config.members or [{name: getattr(model.config, name) for name in MEMBER_FIELDS}]

    config = deepcopy(first.config)
    config.members = tables
    joint = CorefModel(config, first.encoder and first.encoder.transformer)
    if joint.encoder:
        joint.encoder.tokenizer = first.encoder.tokenizer
    assert isinstance(joint.network, Ensemble)
    for copy, network in zip(joint.network.networks, networks, strict=True):
        copy.load_state_dict(network.state_dict())
    joint.train(False)
    return joint


def _shared(model: CorefModel) -> dict[str, Any]:
    """What the members must agree on. How the encoder came by its name and its weights does not matter."""
    config, architecture = model.config, model.config.architecture
    settings = {
        name: value for name, value in asdict(architecture).items() if name not in {"encoder", *TUNING}
    }
    return settings | {
        "language": config.language,
        "predicting singletons": config.singletons,
        "the size of their word vectors": config.word_vectors and config.word_vectors["size"],
        "reading the last layer alone": architecture.is_wholly_tuned,
        "the hash of their encoder's weights": model.encoder and encoder_hash(model.encoder)[:16],
    }


def _joint_record(records: Sequence[Record], source: str | None) -> Record:
    """The first member's settings and splits, with what any member adds to the data, credit and caveats."""
    members = [member for record in records for member in record.members or [record]]
    first = members[0]
    parts = {part["name"]: part for member in members for part in member.corpora}
    data = {name: value for name, value in first.data.items() if name != "copy"} | {"source": source}
    if len(parts) > len(first.corpora):
        whole, fold = split_off_fold(first.data["name"])
        added = [split_off_fold(name)[0] for name in list(parts)[len(first.corpora) :]]
        data["name"] = JOINER.join(dict.fromkeys([whole, *added])) + (f":{fold}" if fold else "")
        data["parts"] = list(parts.values())
        for name in ("licence", "credit"):
            texts = [part[name] for part in parts.values()]
            data[name] = None if None in texts else "; ".join(dict.fromkeys(texts))
    seeds = ", ".join(str(member.config["seed"]) for member in members)
    adversaries = sorted({member.adversary["name"] for member in members} - {"none"})
    return replace(
        first,
        config={
            **first.config,
            "init_from": next(filter(None, (member.config["init_from"] for member in members)), None),
            "schedule": first.config["schedule"] | {"tune_threshold": True},
        },
        data=data,
        adversary=first.adversary | {"name": ", ".join(adversaries) or "none"},
        versions=package_versions(),
        started=now(),
        finished=None,
        setup={
            **first.setup,
            "trainable_parameters": sum(member.setup.get("trainable_parameters", 0) for member in members),
            "members": list(map(asdict, members)),
        },
        caveats=[
            f"It is an ensemble of {len(members)} networks, with seeds {seeds}. Its steps are their sum.",
            *dict.fromkeys(caveat for member in members for caveat in member.caveats),
        ],
        summary={name: sum(member.summary.get(name, 0) for member in members) for name in SUMMED},
    )
