"""An ablation's summary that holds only what a test gives it."""

from advcoref.studies.analysis.summary import Spread, Summary


def summary_of(arms, contrasts=()):
    """`arms` has each arm's comparison with the baseline, by test set."""
    spread = Spread.of([0]).to_json()
    about = {"corpus": "c", "split": "test", "kind": "clusters", "data_hash": "", "size": 30, "renamings": 0}

    def arm(name):
        figures = {key: {"conll_f1": spread | {"versus_baseline": v}} for key, v in arms[name].items()}
        return {"name": name, "seeds": [0], "runs": [], "dev_f1": spread, "figures": figures, "genres": {}}

    return Summary(
        format_version=2,
        advcoref="",
        corpus="c",
        settings={},
        seeds=[0],
        baseline="a",
        margin=1,
        left_out=[],
        sweep=[],
        failed=[],
        caveats=[],
        test_sets={key: {"title": key, **about} for key in next(iter(arms.values()))},
        arms=list(map(arm, arms)),
        contrasts=list(contrasts),
    )
