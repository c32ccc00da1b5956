"""The transformers pipeline: `CorefPipeline("en-base")`, or `pipeline("coreference-resolution", ...)`.

Importing this module registers the task. A saved model's `modeling_advcoref.py` imports it too.
"""

from os import PathLike
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from ..core.errors import unknown
from ..model.coref import CorefModel
from ..model.storage import LOADING_OPTIONS, TASK
from ..prediction.prediction import Prediction

OPTIONS = ("threshold", "speakers", "mentions", "context", "chunks", "names", "markup", "text_column")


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

    def __call__(
        self, inputs: Any, *_: Any, num_workers: Any = None, batch_size: Any = None, **options: Any
    ) -> Any:
        """Predict. transformers' own batching pads tensors, and has none to pad here.

        Args:
            inputs: whatever `CorefModel.predict` takes as its text, or a torch dataset of texts.
            options: those in OPTIONS, as in `predict`.

        Returns:
            `Prediction.to_json()` for one text, a list of those for a list or a table, and else an iterator.
        """
        size = batch_size or self._batch_size or 1  # 1 is transformers' default
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        texts = (
            iter(inputs) if isinstance(inputs, Dataset) and not hasattr(inputs, "column_names") else inputs
        )
        return self.postprocess(self._forward(texts, batch_size=size if size > 1 else None, **options))

    def preprocess(self, input_: Any, **_: Any) -> Any:
        return input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        return self.model.predict(input_tensors, **options)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        if isinstance(model_outputs, Prediction):
            return model_outputs.to_json()
        answers = map(Prediction.to_json, model_outputs)
        return list(answers) if isinstance(model_outputs, list) else answers


PIPELINE_REGISTRY.register_pipeline(TASK, CorefPipeline, pt_model=CorefModel, type="text")
