import pytest
from scoring_cases import clusters, document

from advcoref import AdvcorefError
from advcoref.scoring.clusters import score_documents


@pytest.fixture(scope="module")
def coreference(tmp_path_factory):
    import evaluate

    from advcoref.integrations import metric

    cache = str(tmp_path_factory.mktemp("evaluate"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate.loading.init_dynamic_modules, "__defaults__", ("evaluate_modules", cache))
        yield evaluate.load(metric.__file__, cache_dir=cache)


@pytest.mark.parametrize("singletons", [True, False])
def test_the_module_gives_the_scores_of_the_library(coreference, singletons):
    key, response = ["abc defg z", "ab", ""], ["ab cd fghi", "", "xy"]
    expected = score_documents(
        *(list(map(document, side)) for side in (key, response)), singletons=singletons
    )
    coreference.add(prediction=clusters(response[0]), reference=clusters(key[0]))
    coreference.add_batch(
        predictions=list(map(clusters, response[1:])), references=list(map(clusters, key[1:]))
    )
    assert coreference.compute(singletons=singletons) == expected.scores()


def test_documents_without_clusters_may_come_first(coreference):
    documents = [[], [[[0, 1], [5, 5]]]]
    assert coreference.compute(predictions=documents, references=documents)["conll_f1"] == 100


def test_a_backward_span_is_refused(coreference):
    with pytest.raises(AdvcorefError, match=r"\[3, 1\] is not a mention"):
        coreference.compute(predictions=[[[[3, 1]]]], references=[[[[0, 1]]]])
