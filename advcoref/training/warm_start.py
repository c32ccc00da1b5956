"""The first stage of a run that tunes its encoder: the rest of the model learns from cached features.

An untrained head gives the encoder only noise to learn from, at several times the cost of a frozen step.
"""

from dataclasses import replace

from ..adversarial.augmentation import TextAdversary
from ..adversarial.sets import AdversarySet
from ..core.runs import Run
from ..data.corpus import Corpus
from ..network.encoder.transformer import PRETRAINED
from .config import TrainConfig
from .loop import Trainer
from .preparation import Splits, cache_features, prepare_model, standardise_features

FOLDER = "warm-start"  # in the run's folder, until the run finishes


def has_warm_start(config: TrainConfig) -> bool:
    """A parent's head is trained already, and a wholly tuned encoder's head cannot read cached features."""
    is_mixed = config.model.tuning and not config.model.is_wholly_tuned
    return bool(is_mixed and config.schedule.frozen_epochs and not config.init_from)


def warm_start(tuner: Trainer, corpus: Corpus, splits: Splits) -> float:
    """Train or resume a frozen twin of `tuner`'s model, and copy its weights. Returns the steps' seconds."""
    schedule = tuner.schedule
    config = replace(
        tuner.config,
        trackers=(),
        model=replace(tuner.config.model, tune_encoder=False),
        schedule=replace(
            schedule, epochs=schedule.frozen_epochs, max_steps=0, learning_rate=schedule.frozen_learning_rate
        ),
    )
    # Changed text waits for the second stage: here each copy would have to be encoded and cached first.
    members = tuple(
        member for member in tuner.adversaries.members if not isinstance(member[1], TextAdversary)
    )
    frozen, run = prepare_model(config, corpus, splits["train"]), Run(tuner.run.path / FOLDER)
    trainer = Trainer(frozen, AdversarySet(members), config, run, tuner.accelerator, tuner.observer)
    cache_features(frozen, [*splits["train"], *splits["dev"]], tuner.accelerator, tuner.observer)
    standardise_features(frozen, splits["train"])
    state = trainer.fit(splits["train"], splits["dev"])
    learnt = {name: value for name, value in frozen.state_dict().items() if not name.startswith(PRETRAINED)}
    tuner.model.load_state_dict(learnt, strict=False)
    return state.seconds
