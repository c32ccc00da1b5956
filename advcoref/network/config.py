"""CorefConfig: everything about a model but its weights."""

from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from ..core.files import check_version
from .architecture import Architecture

FORMAT_VERSION = 1


class CorefConfig(PreTrainedConfig):
    """Stored as `config.json`. `link_threshold` and `antecedent_reach` may be changed on a loaded model."""

    model_type: ClassVar[str] = "advcoref"
    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    format_version: int = FORMAT_VERSION
    settings: dict[str, Any] = field(default_factory=dict)  # the fields of Architecture
    encoder_config: Any = None

    # What the training corpus decided
    corpus: str | None = None
    language: str = "en"
    singletons: bool = False
    schemes: int = 1  # how many corpora were mixed. Predictions follow the first one's labelling scheme
    characters: str = ""
    genres: list[str] = field(default_factory=list)
    markable_labels: dict[str, list[str]] | None = None  # the values of `type` and of `status`
    word_vectors: dict[str, int] | None = None  # the table's `words`, their `bytes` and the vectors' `size`

    link_threshold: float = 0.0  # how far a link must outscore "no antecedent"
    antecedent_reach: int | None = 100_000  # in words: it keeps time linear beyond that length

    def __post_init__(self, **kwargs: Any) -> None:
        check_version(self.format_version, FORMAT_VERSION, "config.json")
        if isinstance(self.encoder_config, dict):
            # `_name_or_path` would publish the folder that the encoder was loaded from.
            stored = {key: value for key, value in self.encoder_config.items() if key != "_name_or_path"}
            self.encoder_config = AutoConfig.for_model(**stored)
        super().__post_init__(**kwargs)  # type: ignore[no-untyped-call]

    @property
    def architecture(self) -> Architecture:
        settings = dict(self.settings)
        if "char_widths" in settings:  # JSON has made a list of it, which could not be hashed
            settings["char_widths"] = tuple(settings["char_widths"])
        return Architecture(**settings)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing. The inherited method would make `save_pretrained` copy this source file."""
