"""CorefConfig: everything about a model but its weights."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from ..core.files import check_version
from ..prediction.confidence import read_calibration
from .architecture import Architecture

FORMAT_VERSION = 2  # version 1 had the span network alone, under other names for its weights


class CorefConfig(PreTrainedConfig):
    """Stored as `config.json`. `link_threshold` and `antecedent_reach` may be changed on a loaded model."""

    model_type: ClassVar[str] = "advcoref"
    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    def __init__(
        self,
        *,
        format_version: int = FORMAT_VERSION,
        settings: dict[str, Any] | None = None,  # the fields of Architecture
        encoder_config: Any = None,
        corpus: str | None = None,
        language: str = "en",
        singletons: bool = False,
        schemes: int = 1,  # how many corpora were mixed. Predictions follow the first one's labelling scheme
        characters: str = "",
        genres: list[str] | None = None,
        markable_labels: dict[str, list[str]] | None = None,  # the values of `type` and of `status`
        word_vectors: dict[str, int] | None = None,  # the table's `words`, their `bytes` and vectors' `size`
        members: list[dict[str, Any]]
        | None = None,  # of an ensemble: each one's own values of the five above
        link_threshold: float = 0.0,  # how far a link must outscore "no antecedent"
        calibration: dict[str, Any] | None = None,  # fitted on dev, with a version of its own. None is raw
        antecedent_reach: int | None = 100_000,  # in words: it keeps time linear beyond that length
        **kwargs: Any,
    ):
        check_version(format_version, FORMAT_VERSION, "config.json")
        read_calibration(calibration)
        if isinstance(encoder_config, dict):
            # `_name_or_path` would publish the folder that the encoder was loaded from.
            stored = {key: value for key, value in encoder_config.items() if key != "_name_or_path"}
            encoder_config = AutoConfig.for_model(**stored)
        self.format_version, self.settings = FORMAT_VERSION, settings or {}
        self.encoder_config: Any = encoder_config
        self.corpus, self.language, self.singletons, self.schemes = corpus, language, singletons, schemes
        self.characters, self.genres = characters, genres or []
        self.markable_labels, self.word_vectors = markable_labels, word_vectors
        self.members = members or []
        self.link_threshold, self.calibration = link_threshold, calibration
        self.antecedent_reach = antecedent_reach
        super().__init__(**kwargs)

    @property
    def architecture(self) -> Architecture:
        settings = dict(self.settings)
        if "char_widths" in settings:  # JSON has made a list of it, which could not be hashed
            settings["char_widths"] = tuple(settings["char_widths"])
        return Architecture(**settings)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing. The inherited method would make `save_pretrained` copy this source file."""
