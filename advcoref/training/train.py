"""A whole run: check everything, train, save the best model and score it."""

import logging
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from accelerate import Accelerator
from accelerate.state import AcceleratorState
from safetensors import SafetensorError
from torch import Tensor

from ..adversarial.sets import parse_adversary
from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.files import PARTIAL, move_into_place
from ..core.runs import Record, Run, now
from ..data.corpus import Corpus, open_corpus
from ..evaluation import evaluate_documents
from ..model.calibrating import with_links
from ..model.coref import CorefModel
from ..model.locating import locate_model
from ..prediction.calibration import fit_calibration
from .acceleration import guarded_arithmetic, make_accelerator
from .config import TrainConfig
from .loop import Trainer
from .observer import Observer
from .preparation import (
    Splits,
    cache_features,
    prepare_model,
    read_splits,
    standardise_features,
)
from .records import check_same_run, copy_name, describe_setup, make_record, set_apart, write_copy
from .tracking import LossTracker, log_scores, tracking
from .validation import link_everywhere
from .warm_start import FOLDER as WARM_START
from .warm_start import has_warm_start, warm_start

log = logging.getLogger(__name__)


def train(
    config: TrainConfig,
    run: Run,
    *,
    resume: bool = False,
    observer: Observer | None = None,
    corpus: Corpus | None = None,
    group: str | None = None,
) -> Record:
    """Train a model into the run's folder, and return the run's record.

    Args:
        resume: go on from the run's checkpoint, start it if there is none, or leave it if it is finished.
        observer: is told of the run's progress.
        corpus: the config's own data, if that is open already. If it has no files, the run keeps a copy.
        group: the name of the run's ablation, for the trackers.
    """
    AcceleratorState._reset_state()  # or a process could use no other precision than its first run's
    accelerator = make_accelerator(config, run)
    if not (resume and run.exists) and accelerator.is_main_process:
        run.check_free()
    adversaries = parse_adversary(config.adversary)
    corpus = corpus or open_corpus(config.data, split_seed=config.split_seed, language=config.language)
    config = replace(config, data=corpus.source or str(run.path.resolve() / copy_name(corpus)))
    splits = read_splits(corpus)
    if adversaries.augmentation:
        adversaries.augmentation.use_language(corpus.language)
    record = make_record(config, corpus, splits, adversaries)
    if resume and run.exists:
        check_same_run(run, stored := run.read_record(), record)
        if stored.finished:
            return stored
        if "left_out" not in stored.data:
            del record.data["left_out"]

    learnt = set_apart(config, corpus, splits, record)
    model = prepare_model(config, corpus, splits["train"], adversaries)
    record.caveats += model.network.caveats(splits["train"])
    record.setup = describe_setup(model, config, accelerator)
    with ExitStack() as stack:
        if accelerator.is_main_process:
            stack.enter_context(run.locked())
            record = _claim(run, record, resume)
            learnt.write(run)
            if not corpus.source:
                write_copy(corpus, run)
        accelerator.wait_for_everyone()
        stack.enter_context(tracking(accelerator, run, record, adversaries, group))
        stack.enter_context(guarded_arithmetic(config, run))
        shown = observer if observer and accelerator.is_main_process else Observer()
        _fit(Trainer(model, adversaries, config, run, accelerator, shown), corpus, splits, record)
        parents = [locate_model(config.init_from)] if config.init_from else []
        finish(model, corpus, splits, run, record, accelerator, parents)
    return record


def _claim(run: Run, record: Record, resume: bool) -> Record:
    """Runs under the folder's lock, so that of two runs sent to one folder only one gets it."""
    run.remove_partial_files()
    if resume and run.exists:
        check_same_run(run, stored := run.read_record(), record)
        if stored.finished:
            raise AdvcorefError(f"Another process has just finished {run.path}.")
        if stored.versions != record.versions:
            log.warning("Package versions have changed since this run began, so it may not repeat exactly.")
        record = replace(stored, config={**stored.config, "schedule": record.config["schedule"]})
        run.write_record(record)  # its steps may now be cut into other passes
    else:
        run.check_free()
        run.write_record(record)
    sizes = ", ".join(f"{name} {split['documents']:,}" for name, split in record.data["splits"].items())
    log.info(
        f"Training {record.config['preset']} on {record.data['name']} (documents: {sizes}) "
        f"with {record.adversary['spelling']}, in {run.path}"
    )
    for caveat in record.caveats:
        log.warning(caveat)
    return record


def _fit(trainer: Trainer, corpus: Corpus, splits: Splits, record: Record) -> None:
    is_warm = has_warm_start(trainer.config)
    frozen_seconds = warm_start(trainer, corpus, splits) if is_warm else 0.0
    started = time.perf_counter()
    read = [name for name in splits if name != "train" or not trainer.is_text_fresh]
    documents = [document for name in read for document in splits[name]]
    cache_features(trainer.model, documents, trainer.accelerator, trainer.observer)
    if not (is_trained := is_warm or bool(trainer.config.init_from)):
        standardise_features(trainer.model, splits["train"])
    encoding_seconds = time.perf_counter() - started

    if trainer.config.trackers:  # only now, since a warm start counts its steps from 1 too
        trainer.observer = LossTracker(trainer.accelerator, trainer.observer)
    state = trainer.fit(splits["train"], splits["dev"], score_first=is_trained)
    record.summary = {
        "steps": state.step,
        "best_step": state.best["step"],
        "link_threshold": state.best["threshold"],
        "encoding_seconds": encoding_seconds,
        "training_seconds": frozen_seconds + state.seconds,
    }
    if is_trained:
        record.summary["dev_f1_before"] = state.history[0]["dev_f1"]


def finish(
    model: CorefModel,
    corpus: Corpus,
    splits: Splits,
    run: Run,
    record: Record,
    accelerator: Accelerator,
    parents: Sequence[Path],
) -> None:
    """Calibrate the model, score it and save it. `parents` are the folders that it came from."""

    def resolve(split: str, documents: Sequence[Document]) -> list[Clusters]:
        links = link_everywhere(model, documents, accelerator)
        if split == "dev":
            model.config.calibration = fit_calibration(with_links(model, corpus, splits[split], links))
        return list(map(model.decode, links))

    adapters = model.merge_adapters()
    for name in ("dev", "test"):
        if splits.get(name):
            result = evaluate_documents(partial(resolve, name), splits[name])
            result = replace(result, corpus=corpus.first.name, split=name)
            record.summary[f"{name}_f1"] = result.scores["conll_f1"]
            figures = {metric: value for metric, (_, value) in result.task.row(result.scores).items()}
            log_scores(accelerator, name, figures, record.summary["steps"])
            if accelerator.is_main_process:
                run.write_result(result.name, result.to_json())
    if accelerator.is_main_process:
        _save_model(model, adapters, run, parents, record.config["model"]["encoder"])
        record.finished = now()
        run.write_record(record)
        run.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(run.path / WARM_START, ignore_errors=True)


def _save_model(
    model: CorefModel, adapters: dict[str, Tensor], run: Run, parents: Sequence[Path], encoder: str
) -> None:
    scratch = run.path / f".model{PARTIAL}"
    try:
        model.save_in_run(scratch, adapters, parents, may_refer=not Path(encoder).is_dir())
        # config.json is what makes a folder a model, so it comes last.
        for file in sorted(scratch.iterdir(), key=lambda file: file.name == "config.json"):
            move_into_place(file, run.path / file.name)
    except (OSError, SafetensorError) as error:
        raise AdvcorefError(f"Could not write the model to {run.path}: {error}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
