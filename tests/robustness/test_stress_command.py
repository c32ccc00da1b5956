import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from advcoref.adversarial.sets import parse_adversary
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.evaluation.catalogue import challenge_names
from advcoref.resolvers.rules import resolve_by_rule
from advcoref.robustness import battery

MINE = """
from pathlib import Path
from advcoref.resolvers.rules import resolve_by_rule

def resolve(documents):
    print("a library's chatter")
    with open("asked.txt", "a") as log:
        log.writelines(f"{document.doc_key}\\n" for document in documents)
    assert not any(document.clusters or document.entities or document.syntax for document in documents)
    if Path("fragile").exists() and any(document.words[0].islower() for document in documents):
        raise ValueError("no capitals")
    return resolve_by_rule(documents)
"""
TWO = ["--perturbation=upper-case", "--perturbation=lower-case"]


@pytest.fixture
def stress(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.py").write_text(MINE, "utf-8")
    return lambda *arguments: cli("stress", "--data=starter", "--no-challenges", *arguments)


def asked():
    count = len(Path("asked.txt").read_text("utf-8").splitlines())
    Path("asked.txt").write_text("", "utf-8")
    return count


def test_the_json_has_evaluate_s_scores_and_paired_changes(stress, cli):
    cards = stress("my.py:resolve", "rules", "--perturbation=typos:rate=0.20", *TWO, "--json").json[
        "resolvers"
    ]
    assert cards["my.py:resolve"] == cards["rules"]
    card, clean = cards["rules"], cli("evaluate", "my.py:resolve", "--data=starter", "--json").json
    assert card["clean"] == clean
    assert list(card["perturbations"]) == ["typos:rate=0.20", "upper-case", "lower-case"]
    upper = card["perturbations"]["upper-case"]
    assert upper["change"] == pytest.approx(upper["conll_f1"] - clean["conll_f1"])
    assert upper["interval"][0] < upper["change"] < upper["interval"][1] < 0


def test_unchanged_documents_are_resolved_once_and_said_to_test_nothing(stress):
    outcome = stress("my.py:resolve", "--perturbation=typos:rate=0", "--perturbation=upper-case")
    assert asked() == 20
    assert outcome.stdout.count("typos:rate=0") == 2  # its row, and the warning that it tests nothing
    stress("my.py:resolve", "--no-perturbations")
    assert asked() == 10  # a finished call with no --out leaves no answers


@pytest.mark.parametrize("out", [[], ["--out=card"]])
def test_a_crash_is_named_and_a_second_call_does_only_what_is_left(stress, out):
    Path("fragile").touch()
    outcome, first = (
        stress("my.py:resolve", *TWO, "--json", *out),
        open_corpus("starter").documents("test")[0],
    )
    assert outcome.status == 2
    assert all(part in outcome.stderr for part in ("10", "lower-case", first.doc_key, "no capitals"))
    card = json.loads(outcome.stdout)["resolvers"]["my.py:resolve"]
    assert (card["failed_documents"], card["perturbations"]["lower-case"]["conll_f1"]) == (
        {"lower-case": 10},
        0,
    )
    Path("fragile").unlink(), asked()
    resumed = stress("my.py:resolve", *TWO, "--json", "--resume", *out).json
    assert asked() == 10
    assert resumed == stress("my.py:resolve", *TWO, "--json", "--fresh", *out).json
    assert asked() == 30


LINKER = """
import json, sys
from pathlib import Path

def resolve(documents):
    if Path("fragile").exists() and any(document.words[0].islower() for document in documents):
        raise ValueError("no capitals")
    return [json.loads(Path("links.json").read_bytes()) for _ in documents]

if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"clusters": json.loads(Path("links.json").read_bytes())}))
"""


@pytest.mark.parametrize(
    ("name", "out"),
    [
        ("linker.py:resolve", []),
        ("linker.py:resolve", ["--out=card"]),
        (f"cmd:{shlex.quote(sys.executable)} -m linker", ["--out=card"]),
    ],
    ids=["after a failure", "function", "command"],
)
def test_a_resolver_that_may_have_changed_is_asked_anew(stress, name, out):
    def chains(links, *flags):
        Path("links.json").write_text(json.dumps(links), "utf-8")
        card = json.loads(stress(name, TWO[1], "--json", *out, *flags).stdout)["resolvers"][name]
        return card["clean_score"]["chains"]

    Path("linker.py").write_text(LINKER, "utf-8")
    Path("fragile").touch()
    assert chains([[[0, 0], [1, 1]]]) == 10
    assert chains([]) == 0
    assert chains([[[0, 0], [1, 1]]], "--resume") == 0  # the latest answers, and none of the first


def test_our_own_model_s_answers_are_used_until_any_of_its_files_changes(stress, run, edit_json, monkeypatch):
    def documents_resolved(*flags):
        resolved = []
        monkeypatch.setattr(
            "advcoref.CorefModel.resolve", lambda _, texts, **__: resolved.extend(texts) or [[]] * len(texts)
        )
        assert stress(run, "--no-perturbations", "--out=card", *flags).status == 0
        return len(resolved)

    assert [documents_resolved(), documents_resolved(), documents_resolved("--fresh")] == [10, 0, 10]
    edit_json(run / "tokenizer_config.json", lambda settings: settings.update(padding_side="right", x=1))
    assert documents_resolved() == 10


def test_a_card_replaces_only_its_own_files(stress):
    Path("card").mkdir()
    Path("card/scorecard.md").write_text("my notes", "utf-8")
    arguments = ("my.py:resolve", "--no-perturbations", "--out=card")
    outcome = stress(*arguments)
    assert (outcome.status, "--overwrite" in outcome.stderr) == (2, True)
    assert Path("card/scorecard.md").read_text("utf-8") == "my notes"
    assert not Path("asked.txt").exists()
    assert stress(*arguments, "--overwrite").status == stress(*arguments).status == 0


def test_exported_tests_score_as_the_resolver_itself_does(stress, cli):
    tests = [*TWO, "--perturbation=concatenate+disfluencies"]
    for file in map(Path, stress("--export=sent", *tests, "--json").json["files"].values()):
        documents = read_documents(file)
        assert not any(document.clusters for document in documents)
        answered = [
            replace(text, clusters=found)
            for text, found in zip(documents, resolve_by_rule(documents), strict=True)
        ]
        write_documents(answered, Path("back", file.name))
    cards = stress("predictions:back", "rules", *tests, "--json").json["resolvers"]
    assert cards["predictions:back"] == cards["rules"]
    assert cli("evaluate", "predictions:back", "--data=starter", "--json").json == cards["rules"]["clean"]


def test_gold_answers_lose_nothing_and_a_link_between_joined_documents_is_wrong():
    tests = battery.prepare_battery(
        open_corpus("starter"), perturbations=["distractor+transcript", "concatenate"], challenges=[]
    )
    for (test,) in tests.perturbed.values():
        gold = [text.document.clusters for text in test.changed]
        assert test.benchmark(lambda _, gold=gold: gold).scores["conll_f1"] == pytest.approx(100)
    joined = [(first + last, *rest) for first, *rest, last in gold]
    assert test.benchmark(lambda _: joined).scores["muc"]["precision"] < 100


def test_pronoun_sets_are_perturbed_too(cli):
    tests = ["--perturbation=distractor", "--perturbation=neopronouns", "--no-challenges"]
    card = cli("stress", "rules", "--data=starter-gap", *tests, "--json").json["resolvers"]["rules"]
    moved, unknown = card["perturbations"].values()
    assert moved["changed_words"] > 5
    assert abs(moved["change"]) < 10
    assert unknown["overall"] == 0 < card["clean"]["overall"]["f1"]


def test_max_drop_sets_the_exit_status(stress):
    loss = -stress("rules", *TWO, "--json").json["resolvers"]["rules"]["perturbations"]["upper-case"][
        "change"
    ]
    assert stress("rules", TWO[0], f"--max-drop={loss + 0.01}").status == 0
    outcome = stress("rules", TWO[0], f"--max-drop={loss - 0.01}")
    assert outcome.status == 1
    assert all(part in outcome.stderr for part in ("rules", f"{loss:.2f}", "upper-case"))


@pytest.mark.parametrize(
    ("data", "answer"),
    [("starter", "[]"), ("starter", "[[span] for span in spans]"), ("starter-gap", "[[(0, 0), (1, 1)]]")],
)
def test_a_resolver_with_nothing_to_lose_fails_the_gate(stress, data, answer):
    code = f"spans = [(n, n) for n in range(60)]\ndef resolve(texts): return [{answer} for _ in texts]"
    Path("mute.py").write_text(code, "utf-8")
    outcome = stress("mute.py:resolve", f"--data={data}", TWO[0], "--max-drop=5")
    assert (outcome.status, "nothing to lose" in outcome.stderr) == (1, True)
    assert "cannot tell" in outcome.stdout and "loses nothing" not in outcome.stdout


def test_a_fault_in_the_answers_is_told_once_for_each_resolver_by_its_name(stress):
    code = "def resolve(texts): return [[[(0, 0), (n, n)] for n in (1, len(t.words) - 1)] for t in texts]"
    Path("twice.py").write_text(code, "utf-8")
    outcome = stress(
        "one=twice.py:resolve", "rules", "two=twice.py:resolve", *TWO, "--perturbation=transcript"
    )
    first, second = (line for line in outcome.stderr.splitlines() if "[0, 0]" in line)
    assert ("one," in first, "two," in second) == (True, True)


def test_a_run_that_lacks_a_test_fails_the_gate(stress, cli, monkeypatch):
    idle = "--perturbation=typos:rate=0"
    assert [stress("rules", *tests, "--max-drop=99").status for tests in ([idle], [idle, *TWO])] == [1, 1]
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    outcome = cli("stress", "rules", "--data=starter", TWO[0], "--max-drop=99")
    assert (outcome.status, "winobias" in outcome.stderr) == (1, True)


@pytest.mark.parametrize(
    ("documents", "test", "can_tell"),
    [(1, "upper-case", False), (5, "upper-case", False), (6, "upper-case", True), (10, "concatenate", False)],
)
def test_too_few_texts_earn_no_star(stress, documents, test, can_tell):
    write_documents(open_corpus("starter").documents("test")[:documents], "few.jsonl")
    shown = stress("rules", "--data=few.jsonl", f"--perturbation={test}").stdout
    assert ("*" in shown, "beyond noise" in shown, "cannot tell" not in shown) == (can_tell,) * 3


def test_the_files_are_self_contained_and_text_stays_text(stress, cli):
    marked = [
        replace(
            text, doc_key=f"<i>{n}\x1b[31m", sentences=tuple((*s[:-1], "<script>") for s in text.sentences)
        )
        for n, text in enumerate(open_corpus("starter").documents("test"))
    ]
    write_documents(marked, "a_b&c.jsonl")
    assert cli("stress", "rules", "--data=a_b&c.jsonl", *TWO, "--no-challenges", "--out=card").status == 0
    page = re.sub(r"base64,[\w+/=]+", "", Path("card/scorecard.html").read_text("utf-8"))
    assert all(part in page for part in ("&lt;script&gt;", "&lt;i&gt;", "<svg", '<mark class="anaphor">'))
    assert not any(part in page.lower() for part in ("<script", "<i>", "\x1b", "//"))
    assert r"a\_b\&c" in Path("card/scorecard.tex").read_text("utf-8")
    assert json.loads(Path("card/scorecard.json").read_bytes())["format_version"] == 2


def test_a_run_keeps_its_scorecard_for_the_card_without_any_text(cli, run):
    for test in TWO:
        assert cli("stress", run, test, "--no-challenges", "--search", "--budget=10").status == 0
    assert cli("attack", run, "--adversary=typos", "--rate=0.5").status == 0
    assert cli("push-to-hub", run, "--dry-run", "--out=export").status == 0
    card = ModelCard.load("export/README.md").text
    assert all(
        part in card for part in ("| upper-case |", "| lower-case |", "Searched edits", "typos on starter")
    )
    stored = Path("export/results/scorecard-starter-test.json").read_text("utf-8")
    assert not any(text.doc_key in stored for text in open_corpus("starter").documents("test"))
    assert str(run) not in stored


def test_the_card_s_scorecard_names_the_model_and_says_what_it_has_met(cli, run, edit_json):
    def card(out):
        assert cli("push-to-hub", run, "--dry-run", "--repo=lab/my-coref", "--out", out).status == 0
        return ModelCard.load(f"{out}/README.md").text

    assert cli("stress", run, TWO[0], "--no-challenges").status == 0
    plain = card("plain")
    assert "Errors of my-coref on clean text" in plain
    assert "not new to it" not in plain
    edit_json(
        run / "run.json", lambda record: record["config"].update(adversary=parse_adversary("typos").spec)
    )
    assert "not new to it" in card("changed")


def test_a_set_that_cannot_be_had_is_left_out_unless_it_was_asked_for(cli, monkeypatch):
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    card = cli("stress", "rules", "--data=starter", TWO[0], "--json").json
    assert card["left_out"] == ["gap", "winobias", "counter-gap", "knowref", "winogender", "gicoref"]
    assert cli("stress", "rules", "--data=starter", TWO[0], "--challenge=knowref").status == 2


def test_a_quick_card_samples_every_challenge_set_in_whole_items(cli, corpora, monkeypatch):
    monkeypatch.setattr(battery, "QUICK_WORDS", 1000)
    card = cli("stress", "rules", "--data=starter", "--quick", TWO[0], "--json").json
    challenges = card["resolvers"]["rules"]["challenges"]
    assert list(challenges) == challenge_names()
    assert 1 < challenges["counter-gap"]["quadruples"] < 9
    assert all(test["settings"]["sample_words"] == 1000 and test["headlines"] for test in challenges.values())


def test_attack_plots_loss_against_rate(stress, cli):
    arguments = ["rules", "--data=starter", "--perturbation=upper-case"]
    (attack,) = cli("attack", *arguments, "--rate=1,0.2", "--out=plot.html", "--json").json["attacks"]
    clean, some, whole = attack["curve"]
    assert clean["change"] == 0 > some["change"] > whole["change"]
    assert (
        whole["change"]
        == stress("rules", TWO[0], "--json").json["resolvers"]["rules"]["perturbations"]["upper-case"][
            "change"
        ]
    )
    assert "Change in CoNLL F1" in Path("plot.html").read_text("utf-8")
    assert "no rate to vary" in cli("attack", "rules", "--perturbation=no-speakers").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "resolver"),
        (["rules", "--budget=50"], "--budget"),
        (["rules", "--search", "--budget=2"], "10"),
        (["rules", "--challenge=gap"], "--no-challenges"),
        (["rules", "--perturbation=tpyos"], "'typos'"),
        (["rules", "--max-drop=nan"], "nan"),
        (["rules", "--resume", "--fresh"], "--fresh"),
        (["rules", "--int8"], "--int8"),
        (["rules", "--out=my.py"], "my.py"),
        (["predictions:.", "--search"], "predictions"),
        (["rules", "--search", "--perturbation=no-speakers"], "edits"),
    ],
)
def test_a_mistake_is_named(stress, arguments, message):
    outcome = stress(*arguments)
    assert outcome.status == 2
    assert message in outcome.stderr
