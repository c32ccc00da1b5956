"""`advcoref.stress`, with objects in place of names."""

import inspect
import json
from dataclasses import dataclass

import pandas
import pytest

import advcoref
from advcoref import AdvcorefError, Edit, RatedPerturbation
from advcoref.data.corpus import open_corpus
from advcoref.resolvers import open_resolver
from advcoref.resolvers.rules import resolve_by_rule
from advcoref_cli.stress import command

ONE_TEST = {"data": "starter", "perturbations": ["upper-case"], "challenges": []}


@dataclass(frozen=True)
class Shout(RatedPerturbation):
    rate: float = 1.0

    def candidates(self, document, random):
        return (
            Edit.replace(at, word.upper()) for at, word in enumerate(document.words) if word != word.upper()
        )


def test_it_takes_every_option_of_the_command():
    options = set(inspect.signature(command).parameters) - set(inspect.signature(advcoref.stress).parameters)
    assert options == {
        "context",
        "as_json",
        "rate",
        "perturbation",
        "no_perturbations",
        "challenge",
        "no_challenges",
    }


def test_it_gives_what_the_command_gives_and_prints_nothing(cli, tmp_path, capsys):
    result = advcoref.stress({"a": resolve_by_rule, "b": "rules"}, **ONE_TEST, out=str(tmp_path / "card"))
    assert capsys.readouterr() == ("", "")
    arguments = ("a=rules", "b=rules", "--data=starter", "--perturbation=upper-case", "--no-challenges")
    assert result.to_json() == cli("stress", *arguments, "--json").json
    frame, sheet = result.to_pandas(), pandas.read_csv(tmp_path / "card" / "scorecard.csv")
    pandas.testing.assert_frame_equal(
        frame.select_dtypes("number"), sheet[frame.select_dtypes("number").columns]
    )
    assert {"score", "change", "p", "failed_documents"} < set(frame.select_dtypes("number"))
    assert result.passed and len(result.files) == 7
    assert "upper-case" in repr(result) and "<table" in result._repr_html_()


def test_a_model_in_memory_is_tested_on_its_own_data_and_stores_nothing_in_its_folder(run):
    def stored():
        return sorted(run.glob("results/scorecard*"))

    model, options = advcoref.CorefModel.from_pretrained(run), {**ONE_TEST, "data": None}
    (in_memory,) = advcoref.stress(model, **options).scorecard.resolvers.values()
    assert not stored()
    (by_path,) = advcoref.stress(run, **options).scorecard.resolvers.values()
    assert stored()
    assert in_memory.clean_score.value == pytest.approx(by_path.clean_score.value)
    with pytest.raises(AdvcorefError, match="trained on"):
        advcoref.stress(model, **{**ONE_TEST, "data": open_corpus("starter").documents("train")})


def test_documents_and_perturbations_may_be_objects():
    documents = open_corpus("starter").documents("test")
    result = advcoref.stress(
        resolve_by_rule, data=documents, perturbations=[Shout(), "upper-case"], challenges=[]
    )
    costs = result.scorecard.resolvers["resolve_by_rule"].perturbations
    assert costs["Shout"].change == pytest.approx(costs["upper-case"].change) and costs["Shout"].change < 0
    swept = advcoref.stress("rules", data=documents, perturbations=Shout(), rates=[0.2, 0.5], challenges=[])
    assert swept.scorecard.rates == {"Shout": {"Shout:rate=0.2": 0.2, "Shout:rate=0.5": 0.5}}


def test_a_gate_or_a_failure_is_a_result_and_no_error():
    too_costly = advcoref.stress("rules", **ONE_TEST, max_drop=0)
    assert (too_costly.passed, len(too_costly.objections), too_costly.failures) == (False, 1, [])
    broken = advcoref.stress({"broken": lambda _: 1 / 0, "rules": "rules"}, **ONE_TEST)
    assert not broken.passed and "broken" in broken.failures[0]
    assert broken.scorecard.resolvers["rules"].perturbations["upper-case"].change < 0


def test_an_open_resolver_stays_the_caller_s():
    def resolve(documents):
        return resolve_by_rule(documents)

    resolve.close = pytest.fail
    assert list(advcoref.stress(open_resolver(resolve, name="mine"), **ONE_TEST).scorecard.resolvers) == [
        "mine"
    ]


def test_an_export_needs_no_resolver(tmp_path):
    exported = advcoref.stress(**ONE_TEST, export=tmp_path)
    assert list(exported.to_pandas()["test"]) == ["clean", "upper-case"]
    assert json.loads(exported.files["upper-case"].read_text("utf-8").splitlines()[0])["sentences"][0][
        0
    ].isupper()


@pytest.mark.parametrize(
    ("resolvers", "options", "named"),
    [
        ([], {}, "resolver"),
        ([lambda _: [], lambda _: []], {}, "<lambda>"),
        (["rules", 3], {}, "3"),
        ("rules", {"seeds": 0}, "seeds"),
        ("rules", {"seed": -1}, "seed"),
        ("rules", {"timeout": 0}, "timeout"),
        ("rules", {"match": "partial"}, "partial"),
        ("rules", {"perturbations": [], "search": True}, "search"),
        ("rules", {"perturbations": [len]}, "len"),
        ("rules", {"data": ["Ann saw her."]}, "Ann saw her."),
    ],
)
def test_a_mistake_is_named(resolvers, options, named):
    with pytest.raises(AdvcorefError, match=named):
        advcoref.stress(resolvers, **{**ONE_TEST, **options})
