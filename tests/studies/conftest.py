import pytest

from advcoref.evaluation import suite
from advcoref.studies.running import ablation

SUITES = {}


@pytest.fixture(scope="module", autouse=True)
def suites_prepared_once():
    """Renaming and parsing take seconds, and most tests ask for the same test sets."""

    def remembered(prepare, key):
        def look_up(*arguments):
            if (name := key(*arguments)) not in SUITES:
                SUITES[name] = prepare(*arguments)
            return SUITES[name]

        return look_up

    def asked(corpus, *tests):
        return corpus.source, repr(tests), tuple(suite.TASKS)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ablation, "prepare_suite", remembered(ablation.prepare_suite, asked))
        patch.setattr(
            suite.Suite, "on", remembered(suite.Suite.on, lambda first, fold: (id(first), fold.source))
        )
        yield
