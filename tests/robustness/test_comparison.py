import csv
import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from advcoref import AdvcorefError
from advcoref.core.runs import READY_FOLDER, Run
from advcoref.data.corpus import open_corpus
from advcoref.evaluation import Result
from advcoref.evaluation.store import read_file, read_results
from advcoref.reports.markup import to_markdown
from advcoref.reports.scorecard import scorecard_blocks
from advcoref.reports.scorecard_page import write_scorecard
from advcoref.resolvers import NamedResolver
from advcoref.resolvers.rules import resolve_by_rule
from advcoref.robustness.battery import prepare_battery
from advcoref.robustness.for_run import store_scorecard
from advcoref.robustness.gate import objections
from advcoref.robustness.results import Curve, Scorecard
from advcoref.robustness.scorecard import make_scorecard
from advcoref_cli.output import console, show

FIXTURES = Path(__file__).parents[1] / "fixtures"
GOLD = {document.doc_key: document for document in open_corpus("starter").documents("test")}
SPECS = ["upper-case", "typos", "no-speakers", "ocr:rate=0"]  # none of them moves a word


def oracle(documents):
    return [GOLD[document.doc_key].clusters for document in documents]


def literal(documents):
    """Loses each chain of which a word was edited."""
    return [
        [chain for chain in gold.clusters if all(document.text(span) == gold.text(span) for span in chain)]
        for document in documents
        for gold in [GOLD[document.doc_key]]
    ]


def fragile(documents):
    if any(document.words[0].isupper() and document.doc_key.startswith("news") for document in documents):
        raise ValueError("too loud")
    return oracle(documents)


def battery_of(specs, **options):
    return prepare_battery(open_corpus("starter"), perturbations=specs, challenges=[], **options)


@pytest.fixture(scope="module")
def battery():
    return battery_of(SPECS, seeds=2)


@pytest.fixture(scope="module")
def scorecard(battery):
    marked = NamedResolver("oracle", oracle, "a", note="gold mentions")
    others = {"my.py:literal_one": literal, "fastcoref:biu-nlp/f-coref": resolve_by_rule}
    return make_scorecard(battery, {"oracle": marked, **others, "twelve-wide!": resolve_by_rule})


def test_means_are_over_the_perturbations_that_changed_something(scorecard):
    card = scorecard.resolvers["twelve-wide!"]
    changes = [card.perturbations[spec].change for spec in SPECS[:3]]
    assert (card.mean.change, card.mean.perturbations) == (pytest.approx(fmean(changes)), SPECS[:3])
    assert card.mean.relative.change == pytest.approx(100 * fmean(changes) / card.clean["conll_f1"])
    families = {family: mean.change for family, mean in card.families.items()}
    assert families == pytest.approx({"noise": fmean(changes[:2]), "speech": changes[2]})


def test_each_pair_is_compared(scorecard):
    first, *_, twins = scorecard.comparisons
    assert (len(scorecard.comparisons), first.a, first.b) == (6, "oracle", "my.py:literal_one")
    assert first.mean.change == pytest.approx(scorecard.resolvers[first.b].mean.change)
    assert first.mean.interval[1] < 0 and first.mean.p < first.mean.p_corrected < 0.05
    assert (first.clean.change, first.perturbations["no-speakers"].p_corrected) == (0, 1)
    assert (twins.mean.change, twins.mean.p_corrected) == (0, 1)
    assert re.search("oracle[^.]*more robust[^.]*my.py", to_markdown(scorecard_blocks(scorecard)))


def test_touched_chains_show_what_the_whole_text_hides(scorecard):
    costs = scorecard.resolvers["my.py:literal_one"].perturbations
    assert -50 < costs["typos"].change < 0 < costs["typos"].touched.chains < 50
    assert (costs["typos"].touched.change, costs["typos"].touched.conll_f1) == (pytest.approx(-100), 0)
    assert costs["no-speakers"].touched is None
    assert scorecard.resolvers["oracle"].perturbations["typos"].touched.change == 0


def test_touched_chains_follow_joined_and_lengthened_texts():
    tests = battery_of(["concatenate+disfluencies+typos"], seeds=2)
    ((test,),) = tests.perturbed.values()
    gold = {text.doc_key: text.clusters for text in (*GOLD.values(), *test.benchmark.texts)}
    card = make_scorecard(tests, {"r": lambda texts: [gold[text.doc_key] for text in texts]}).resolvers["r"]
    (cost,) = card.perturbations.values()
    assert (cost.touched.change, cost.touched.conll_f1) == pytest.approx((0, 100))


def test_seeds_repeat_only_the_random_perturbations(battery, scorecard):
    assert [name for name, _ in battery.inputs()] == ["clean", *SPECS[:2], "typos (seed 1)", *SPECS[2:]]
    typos = scorecard.resolvers["my.py:literal_one"].perturbations["typos"]
    alone = (
        make_scorecard(battery_of(["typos"], seed=1), {"r": literal}).resolvers["r"].perturbations["typos"]
    )
    assert typos.by_seed[0] != typos.by_seed[1] == alone.change
    assert typos.change == pytest.approx(fmean(typos.by_seed))


@pytest.mark.parametrize("count", [1, 2, 3, 4, 6])
def test_no_cell_is_cut_or_folded_at_80_columns(scorecard, count, capsys, monkeypatch):
    card = scorecard.resolvers["my.py:literal_one"]
    card = card.model_copy(update={"perturbations": {"names-by-origin": card.perturbations["upper-case"]}})
    names = [*scorecard.resolvers, "cmd:a b", "cmd:python some/long/path.py"][:count]
    pairs = [pair for pair in scorecard.comparisons if pair.b in names]
    shown = scorecard.model_copy(update={"resolvers": dict.fromkeys(names, card), "comparisons": pairs})
    tables = [block for block in scorecard_blocks(shown) if not isinstance(block, str)]

    def printed(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        console.cache_clear()
        show(tables)
        return capsys.readouterr().out.split()

    assert printed(80) == printed(200)
    console.cache_clear()


def test_the_exports(scorecard, tmp_path):
    formula = scorecard.model_copy(deep=True)
    formula.resolvers["=1+1"] = formula.resolvers["oracle"]
    write_scorecard(formula, tmp_path)
    assert read_file(tmp_path / "scorecard.json", Scorecard) == formula
    with (tmp_path / "scorecard.csv").open(encoding="utf-8", newline="") as stream:
        rows = {(r["resolver"], r["versus"], r["kind"], r["test"]): r for r in csv.DictReader(stream)}
    pair = rows["my.py:literal_one", "oracle", "mean", "all"]
    assert float(pair["p_corrected"]) == scorecard.comparisons[0].mean.p_corrected
    assert rows["'=1+1", "", "clean", "clean"]["note"] == "gold mentions"
    assert (tmp_path / "scorecard.pdf").read_bytes().startswith(b"%PDF")
    for ending in ("html", "md", "tex"):
        text = (tmp_path / f"scorecard.{ending}").read_text("utf-8")
        assert "gold mentions" in text and "biu-nlp/f-coref" in text


def test_failures_are_counted_stop_nobody_and_fail_the_gate(battery):
    def exits(documents):
        raise SystemExit(3)

    kept = []
    resolvers = {"exits": exits, "fragile": NamedResolver("fragile", fragile, "a"), "oracle": oracle}
    scorecard = make_scorecard(battery, resolvers, on_result=lambda name, _: kept.append(name))
    assert list(scorecard.resolvers["exits"].failures) == ["clean"]
    assert scorecard.resolvers["fragile"].failed_documents["upper-case"] == 2
    assert scorecard.resolvers["fragile"].perturbations["upper-case"].change < 0
    assert [(pair.a, pair.b) for pair in scorecard.comparisons] == [("fragile", "oracle")]
    reasons = " ".join(objections(scorecard, 100))
    assert [name in reasons for name in resolvers] == [True, True, False]
    assert "upper-case (2)" in to_markdown(scorecard_blocks(scorecard))


def test_a_resolver_that_failed_a_whole_test_has_no_mean_to_flatter_it(battery):
    def quiet(documents):
        if all(document.words[0].isupper() for document in documents):
            raise AdvcorefError("No file has these answers.")
        return oracle(documents)

    scorecard = make_scorecard(battery, {"quiet": NamedResolver("quiet", quiet, None), "literal": literal})
    assert scorecard.resolvers["quiet"].mean is scorecard.comparisons[0].mean is None
    assert list(scorecard.comparisons[0].families) == ["speech"]
    assert "more robust" not in to_markdown(scorecard_blocks(scorecard))


def test_a_resolver_that_cannot_be_loaded_stops_nobody(cli):
    arguments = ("--data=starter", "--no-challenges", "--perturbation=upper-case", "--json")
    outcome = cli("stress", "absent.py:resolve", "rules", *arguments)
    absent, rules = json.loads(outcome.stdout)["resolvers"].values()
    assert (outcome.status, "absent.py" in absent["failures"]["clean"]) == (2, True)
    assert rules["perturbations"]["upper-case"]["change"] < 0
    twins = cli("stress", "twin=rules", "twin=predictions:.", *arguments)
    assert (twins.status, twins.stdout, "twin" in twins.stderr) == (2, "", True)


def test_stress_sweeps_rates_as_attack_does(cli):
    arguments = ("rules", "--data=starter", "--perturbation=upper-case", "--rate=0.5,0.2", "--json")
    stored = cli("stress", *arguments, "--perturbation=no-speakers", "--no-challenges").json
    assert stored["rates"] == {"upper-case": {"upper-case:rate=0.2": 0.2, "upper-case:rate=0.5": 0.5}}
    *rated, _ = (cost["change"] for cost in stored["resolvers"]["rules"]["perturbations"].values())
    assert [point["change"] for point in cli("attack", *arguments).json["attacks"][0]["curve"]] == [0, *rated]


def test_a_run_corrects_its_stars_for_the_tests_of_earlier_calls(tmp_path):
    run = Run(shutil.copytree(FIXTURES / "version-1" / "finished", tmp_path / "run"))
    for specs in (["upper-case"], ["typos"], []):
        tests = battery_of(specs)
        store_scorecard(run, make_scorecard(tests, {"r": literal}), "r", tests)
    (card,) = read_results(run, Scorecard)["scorecard-starter-test"].resolvers.values()
    assert (list(card.perturbations), card.mean) == (["upper-case", "typos"], None)
    clearest = min(card.perturbations.values(), key=lambda cost: cost.p)
    assert clearest.p_corrected == 2 * clearest.p < 0.05


@pytest.mark.parametrize(
    "folder", [*READY_FOLDER.glob("en-*"), *FIXTURES.glob("scorecard-*")], ids=lambda path: path.name
)
def test_every_stored_result_opens_whole(folder):
    run = Run(folder)
    opened = {
        name: result
        for kind in (Result, Curve, Scorecard)
        for name, result in read_results(run, kind).items()
    }
    assert {
        name: {"format_version": 1, **result.to_json()} for name, result in opened.items()
    } == run.read_results()
    for path in folder.glob("card/scorecard.json"):
        assert read_file(path, Scorecard).to_json() == json.loads(path.read_bytes())


def test_version_2_gives_the_tables_that_it_gave():
    folder = FIXTURES / "scorecard-2" / "card"
    tables = to_markdown(scorecard_blocks(read_file(folder / "scorecard.json", Scorecard)))
    assert tables == (folder / "scorecard.md").read_text("utf-8")
