from finished_ablation import finished, suite_prepared_once  # noqa: F401
