"""The transformers pipeline: `CorefPipeline("en-base")`, or `pipeline("coreference-resolution", ...)`.

Importing this module registers the task. A saved model's `modeling_advcoref.py` imports it too.
"""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from transformers import Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from ..core.errors import unknown
from ..model.coref import CorefModel
from ..model.storage import LOADING_OPTIONS, TASK

OPTIONS = ("threshold", "speakers", "mentions")


class CorefPipeline(Pipeline):
    """A text in, and `Prediction.to_json()` out. The model tokenises and batches for itself."""

    model: Any
    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]

    def __init__(self, model: Any, *arguments: Any, **options: Any):
        """Make the pipeline.

        Args:
            model: a loaded model, or a ready name, folder or Hub id.
            options: those of transformers' `Pipeline`, and for a name those of `from_pretrained`.
        """
        if isinstance(model, str | PathLike):
            loading = {name: options.pop(name) for name in LOADING_OPTIONS if name in options}
            model = CorefModel.from_pretrained(model, **loading)
            if loading.get("device_map") is not None and options.get("device") is None:
                options["device"] = model.device
        super().__init__(model, *arguments, **options)
        self.task = self.task or TASK

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        for name in options.keys() - set(OPTIONS):
            raise unknown("pipeline option", name, OPTIONS)
        return {}, options, {}

    def preprocess(self, input_: Any, **_: Any) -> dict[str, Any]:
        return {"text": input_}

    def _forward(self, input_tensors: dict[str, Any], **options: Any) -> Any:
        return self.model.predict(input_tensors["text"], **options)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs.to_json()

    def get_iterator(
        self,
        inputs: Iterable[Any],
        num_workers: int,
        batch_size: int,
        preprocess_params: Any,
        forward_params: Any,
        postprocess_params: Any,
    ) -> Iterator[Any]:
        """In place of transformers' batching, which pads tensors, and has none to pad here."""
        size = batch_size if batch_size > 1 else None  # 1 is transformers' default
        texts = inputs if isinstance(inputs, list) else iter(inputs)
        yield from map(self.postprocess, self.model.predict(texts, batch_size=size, **forward_params))


PIPELINE_REGISTRY.register_pipeline(TASK, CorefPipeline, pt_model=CorefModel, type="text")
