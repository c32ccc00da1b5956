import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
from huggingface_hub import ModelCard

from advcoref import CorefModel
from advcoref.core.document import Markable
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation.tasks.winobias import SUBSETS
from advcoref.evaluation.training_data import TrainingText
from advcoref.hub.card import install_line
from advcoref.hub.names import CorpusNames
from advcoref.hub.provenance import without_folders

MODEL_FILES = {"config.json", "model.safetensors", "modeling_advcoref.py", "README.md", "training.json"}
PLUGIN = """
from dataclasses import dataclass
from advcoref import Adversary

@dataclass(frozen=True)
class Mine(Adversary):
    table: str = ""
"""


@pytest.fixture
def export(cli, tmp_path):
    def call(run, *options):
        folder = tmp_path / f"export-{len(list(tmp_path.glob('export-*')))}"
        outcome = cli("push-to-hub", run, "--dry-run", "--out", folder, *options)
        assert outcome.status == 0, outcome.stderr
        return folder, ModelCard.load(folder / "README.md")

    return call


@pytest.fixture
def in_house(tmp_path, tiny_encoder):
    """`train`'s options for data, vectors and a plugin whose every private part says SECRET."""
    folder = tmp_path / "SECRET folder"
    documents = [
        replace(
            document,
            doc_key=f"SECRETunit{n % 2}/SECRET§key-{n}",
            sentences=(*document.sentences, ("SECRETword", "SECRETword")),
            speakers=("SECRET§speaker",) * (len(document.words) + 2),
            genre=(None, "SECRET notes", "news")[n % 3],
            markables=(Markable(0, 0, 0, "SECRET type", "SECRET status"),),
            turns=None,
        )
        for n, document in enumerate(tiny.documents(10))
    ]
    write_documents(documents, folder / "SECRET-wards.jsonl")
    others = [replace(document, genre="SECRET genre") for document in tiny.documents(12)[10:]]
    write_documents(others, folder / "SECRET-clinics.jsonl")
    (folder / "plugin.py").write_text(PLUGIN, encoding="utf-8")
    (folder / "SECRET-wards.vec").write_text("he 1 2\nshe 3 4\nthe 5 6\n", encoding="utf-8")
    return folder, [
        *tiny.flags(tiny_encoder),
        *(
            "--data",
            folder / "SECRET-wards.jsonl",
            "--word-vectors",
            folder / "SECRET-wards.vec",
            "--max-steps",
            1,
        ),
        *("--adversary", f"{folder}/plugin.py:Mine:table={folder}/table.txt"),
    ]


def leaks(folder, tmp_path):
    """The files whose name or bytes hold a marker. Only keys and speakers have a section sign."""
    secrets = (b"secret", rb"\u00a7", tmp_path.parent.name.lower().encode())
    files = filter(Path.is_file, folder.rglob("*"))
    return [
        f.name for f in files if any(s in f.name.lower().encode() + f.read_bytes().lower() for s in secrets)
    ]


def test_the_card_reports_what_was_measured(cli, export, run):
    assert cli("evaluate", run, "--data", "starter-gap", "--gap-rule", "containment").status == 0
    _, card = export(run)
    stored = {name: result["scores"] for name, result in Run(run).read_results().items()}
    reported = {
        (r.dataset_name, r.dataset_split, r.metric_type): r.metric_value for r in card.data.eval_results
    }
    assert {key[:2] for key in reported} == {("starter", "dev"), ("starter", "test"), ("starter-gap", "test")}
    assert reported["starter", "test", "conll_f1"] == round(stored["starter-test"]["conll_f1"], 2)
    gap = stored["starter-gap-test-rule-containment"]
    assert reported["starter-gap", "test", "feminine_f1"] == round(gap["feminine"]["f1"], 2)
    assert f"| starter, dev | {stored['starter-dev']['conll_f1']:.2f} |" in card.text
    assert (card.data.license, card.data.datasets, card.data.base_model) == ("apache-2.0", None, None)
    assert card.text.lstrip().startswith("> **This model is a demonstration.**")
    record = Run(run).read_record()
    for fact in (
        *record.caveats,
        record.data["credit"],
        "link threshold were chosen on the dev",
        "It is not GAP",
    ):
        assert fact in card.text
    assert "gender bias has not been measured" in card.text and "No Leakage" not in card.text


def test_stereotypes_and_renaming_have_their_tables(cli, export, run, monkeypatch):
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    subsets = zip(open_corpus("starter").documents("test")[:4], SUBSETS, strict=True)
    write_documents([replace(document, genre=subset) for document, subset in subsets], "wino.jsonl")
    types = cli("evaluate", run, "--data", "wino.jsonl", "--json").json
    change = cli("evaluate", run, "--no-leakage", "--seeds", 1, "--json").json["figures"]["conll_f1"]
    text = export(run)[1].text
    assert f"| wino, all | {types['type1']['pro']:.2f} | {types['type1']['anti']:.2f} |" in text
    assert f"| CoNLL F1 | {change['original']:.2f} | {change['mean']:.2f} |" in text
    assert "masculine and feminine pronouns only" in text


def test_a_run_with_no_results_claims_none(export, run):
    for result in run.glob("results/*"):
        result.unlink()
    _, card = export(run)
    assert card.data.eval_results is None and "F1" not in card.text


@pytest.mark.parametrize("preset", ["base", "lee2018"])
def test_the_command_gives_the_run_s_settings(cli, export, run, edit_json, monkeypatch, preset):
    edit_json(run / "run.json", lambda record: record["config"].update(preset=preset, seed=3, alpha=0.5))
    edit_json(run / "run.json", lambda record: record["config"]["model"].update(char_widths=[2, 3]))
    command = re.search(r"advcoref (train .*?)\n```", export(run)[1].text, re.DOTALL)[1]
    asked = []

    def note(config, *_, **__):
        asked.append(config)
        return Run(run).read_record()

    monkeypatch.setattr("advcoref.api.training.train_run", note)
    assert cli(*shlex.split(command.replace("\\\n", ""))).status == 0

    from advcoref.training.config import stored_form

    expected = Run(run).read_record().config
    expected["model"]["encoder"] = "tiny-bert"
    assert stored_form(asked[0]) == expected


@pytest.mark.parametrize("fold", ["", ":fold1of2"])
def test_nothing_private_goes_up(cli, export, in_house, tmp_path, fold):
    (folder, options), run = in_house, in_house[0] / "run"
    wards = folder / "SECRET-wards.jsonl"
    assert cli("train", *options, "--data", f"{wards}{fold}", "--out", run).status == 0
    assert cli("evaluate", run, "--data", folder / "SECRET-clinics.jsonl").status == 0
    renaming = ("--no-leakage", "--seeds=1", "--train-data", wards)
    assert cli("evaluate", run, "--data", wards, "--split=train", *renaming).status == 0
    assert cli("attack", run, "--eps", 1).status == 0
    for stray in ("checkpoint.safetensors", "predictions.jsonl", "vocab.txt", "results/notes.txt"):
        (run / stray).write_text("SECRET", encoding="utf-8")
    Run(run).write_result("unknown", {"words": "SECRET"})
    assert leaks(run, tmp_path)

    exported, card = export(run, "--dataset-name", "Ward notes", "--license", "Our own terms")
    assert not leaks(exported, tmp_path)
    assert {path.name for path in exported.iterdir()} == MODEL_FILES | {
        *("tokenizer.json", "tokenizer_config.json", "results", "fingerprints.json")
    }
    assert len(list(exported.glob("results/*"))) == 5
    assert TrainingText.read(Run(exported)) == TrainingText(is_complete=False)
    local, published = map(CorefModel.from_pretrained, (run, exported))
    text = " ".join(tiny.documents(1)[0].words) + " SECRETword left."
    assert published.predict(text, threshold=-50) == local.predict(text, threshold=-50)
    assert local.predict(text, threshold=-50).clusters
    assert (exported / "model.safetensors").read_bytes() == (run / "model.safetensors").read_bytes()
    # The character table has the letters of the words, each once, in an order that tells nothing.
    characters = published.config.characters
    assert list(characters) == sorted(set(characters)) and set("SECRT") <= set(characters)
    assert "news" in published.config.genres and "genres are private" in card.text
    assert (card.data.license, card.data.license_name) == ("other", "our-own-terms")
    assert {"Ward-notes", "Ward-notes-2"} <= {result.dataset_type for result in card.data.eval_results}
    assert "demonstration" not in card.text
    assert "--adversary plugin.py:Mine:table=table.txt" in card.text

    child = folder / "child"
    assert cli("train", "--data", "starter", "--init-from", run, "--max-steps", 1, "--out", child).status == 0
    exported, card = export(child)
    assert not leaks(exported, tmp_path)
    assert "| Parent model | run |" in card.text and (card.data.base_model, card.data.license) == (
        None,
        "unknown",
    )


@pytest.mark.parametrize(
    ("data", "name", "command"),
    [
        ("starter+{wards}", "starter+mine", "starter+YOUR_DATA"),
        (
            "{wards}+starter+{clinics}:fold1of2",
            "mine+starter+mine-2:fold1of2",
            "YOUR_DATA+starter+YOUR_DATA:",
        ),
    ],
)
def test_a_mixture_names_only_its_public_members(cli, export, in_house, tmp_path, data, name, command):
    folder, options = in_house
    data = data.format(wards=folder / "SECRET-wards.jsonl", clinics=folder / "SECRET-clinics.jsonl")
    outcome = cli("train", *options, "--data", data, "--out", folder / "run")
    assert outcome.status == 0, outcome.stderr
    exported, card = export(folder / "run", "--dataset-name", "mine")
    assert not leaks(exported, tmp_path)
    published = json.loads((exported / "training.json").read_bytes())["data"]
    assert published["name"] == name and f"--data {command}" in card.text
    assert [part["name"] for part in published["parts"] if part["credit"]] == ["starter"]


def test_an_ablation_s_tables_go_up_on_request(cli, export, in_house, tmp_path, monkeypatch):
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    folder, options = in_house
    outcome = cli("ablate", *options, "--seeds", 1, "--jobs", 1, "--out", folder / "ablation")
    assert outcome.status == 0, outcome.stderr
    run = next(folder.glob("ablation/Mine*/run.json")).parent
    assert not (export(run)[0] / "ablation").exists()
    exported, card = export(run, "--ablation", folder / "ablation", "--dataset-name", "wards")
    tables = (folder / "ablation" / "tables.md").read_text("utf-8").replace("SECRET-wards", "wards")
    assert (exported / "ablation" / "tables.md").read_text("utf-8") == tables and tables in card.text
    assert not leaks(exported, tmp_path)


def test_a_study_with_folds_and_other_test_sets_names_no_private_corpus(
    cli, export, in_house, tmp_path, monkeypatch
):
    monkeypatch.delenv("ADVCOREF_DATA", raising=False)
    folder, options = in_house
    contrast = '[[study.contrasts]]\nname = "Transfer"\narms = ["noise", "none"]\ntests = ["SECRET-clinics"]'
    (folder / "study.toml").write_text(f'[study]\narms = ["none"]\n{contrast}', "utf-8")
    study = ("--config", folder / "study.toml", "--test-on", folder / "SECRET-clinics.jsonl", "--folds", 2)
    outcome = cli(
        "ablate", *options[:-1], "noise", *study, "--seeds=1", "--renamings=1", "--out", folder / "study"
    )
    assert outcome.status == 0, outcome.stderr
    run = next(folder.glob("study/noise*/run.json")).parent
    exported, card = export(run, "--ablation", folder / "study", "--dataset-name", "wards")
    assert not leaks(exported, tmp_path)
    tables = (folder / "study" / "tables.md").read_text("utf-8")
    assert tables.replace("SECRET-wards", "wards").replace("SECRET-clinics", "wards-2") in card.text


@pytest.mark.parametrize(
    ("trained_on", "corpus", "expected"),
    [
        (["c++ notes:fold1of2"], "c++ notes:fold2of2:seed1", "mine:fold2of2:seed1"),
        (["litbank"], "litbank", "mine"),  # a folder that is named like a public corpus
        (["a"], "litbank:3", "litbank:3"),
        (["a"], "gap:mine", "mine-2"),
        (["a", "b"], "b+ontogum+a:fold1of5", "mine-2+ontogum+mine:fold1of5"),
    ],
)
def test_only_private_names_are_replaced(trained_on, corpus, expected):
    names = CorpusNames(trained_on, "mine")
    assert (names.rename(corpus), names.is_private(corpus)) == (expected, expected != corpus)
    assert CorpusNames(trained_on, None).rename(corpus) == corpus


def test_models_on_the_hub_are_named_as_the_base(cli, export, hub, run, edit_json):
    edit_json(run / "config.json", lambda config: config["settings"].update(encoder="lab/encoder"))
    assert export(run)[1].data.base_model == "lab/encoder"
    assert cli("push-to-hub", "--repo", "lab/parent").status == 0
    options = ("--data", "starter", "--init-from", "lab/parent", "--max-steps", 1, "--out", "child")
    assert cli("train", *options).status == 0
    card = export("child")[1]
    assert card.data.base_model == "lab/parent" and "--init-from lab/parent" in card.text


@pytest.mark.parametrize("name", ["no", "a: b # c", "--- {{ 7*7 }}", "<b>[x](y)|*z*", "病棟"])
def test_a_name_stays_text(export, run, edit_json, name):
    edit_json(run / "run.json", lambda record: record["data"].update(credit=None))
    _, card = export(run, "--dataset-name", name)
    assert {result.dataset_name for result in card.data.eval_results} == {name}
    assert re.fullmatch(r"\w[\w.-]*", card.data.eval_results[0].dataset_type, re.ASCII)
    shown = re.search(r"^\| Data \| (.*): 40 documents", card.text, re.MULTILINE)[1]
    assert re.sub(r"\\(.)", r"\1", shown) == name
    assert not re.search(r"(?<!\\)[<\[|*]", shown)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("name-swap:rate=0.5+fgsm-span:eps=1e+16", "name-swap:rate=0.5+fgsm-span:eps=1e+16"),
        ("/a b,c=d/my.py:Mine:list=../x/names.txt,n=2+none", "my.py:Mine:list=names.txt,n=2+none"),
        (r"name-swap+C:\Users\me\my.py:Mine", "name-swap+my.py:Mine"),
    ],
)
def test_an_adversary_loses_its_folders(spec, expected):
    assert without_folders(spec) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/a/b.git", "pip install git+https://github.com/a/b.git@1234"),
        ("https://me:password@github.com/a/b.git", "pip install . "),
        ("https://git.internal.example/a/b.git", "pip install . "),
        ("ssh://git@github.com/a/b.git", "pip install . "),
        ("file:///home/me/advcoref", "pip install . "),
    ],
)
def test_the_install_line_names_only_a_public_address(url, expected):
    assert install_line(json.dumps({"url": url, "vcs_info": {"commit_id": "1234"}})).startswith(expected)
