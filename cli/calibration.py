"""What `evaluate --calibration` prints."""

from pathlib import Path

from .output import print_json, show


def report_calibration(
    source: str,
    data: str | None,
    split: str,
    language: str | None,
    threshold: float | None,
    int8: bool,
    device: str | None,
    as_json: bool,
) -> None:
    from advcoref.core.runs import Run
    from advcoref.evaluation.catalogue import open_test_data
    from advcoref.evaluation.seen_documents import refuse_seen
    from advcoref.evaluation.training_data import training_corpus
    from advcoref.model.calibrating import link_split
    from advcoref.model.placement import load_model
    from advcoref.prediction.confidence import read_calibration
    from advcoref.prediction.reliability import measure_reliability
    from advcoref.reports.reliability import reliability_blocks

    model, run = load_model(source, int8=int8, device=device), Run(Path(source))
    config = model.config
    if data is None:
        corpus = training_corpus(run, config.corpus, flag="--data").first
    else:
        corpus = open_test_data(data, language, usual=config.language)
    refuse_seen(source, run, config.corpus, corpus, split)
    config.link_threshold = config.link_threshold if threshold is None else threshold
    reliability = measure_reliability(link_split(model, corpus, split), read_calibration(config.calibration))
    if as_json:
        print_json({"corpus": corpus.name, "split": corpus.split_name(split), **reliability.to_json()})
    else:
        show(reliability_blocks(reliability, f"{corpus.name} {corpus.split_name(split)}"))
