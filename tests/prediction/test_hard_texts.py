"""Ten texts that once came out wrong. Where the fault was in the wording, the links are written out."""

import json
from pathlib import Path

import pytest
from marked import link

from advcoref.core.runs import READY_FOLDER
from advcoref.prediction.inputs import locate
from advcoref.prediction.prediction import Decoding, make_prediction

TEXTS = {path.stem: path.read_text("utf-8") for path in Path(__file__).with_name("texts").glob("*.txt")}
# For each third-person pronoun in turn, the names that are right. None is for one that must stay.
OKAFOR, BROTHER, POOL = "Mr. Okafor|Pt|the patient", "your brother", "the Pool class"
CUSTOMER, SUPPLIER = "the Customer|Borealis GmbH", "the Supplier|Acme Holdings Ltd."
RIGHT = {
    "chat": [
        *("my router", "my router", "the extender", "my wife", None),
        *("the replacement", "the old one|the router", "the old one|the router"),
    ],
    "clinical": [
        *(OKAFOR, OKAFOR, OKAFOR, "his daughter|Pt's daughter|Mr. Okafor's daughter", OKAFOR, OKAFOR),
        *("lisinopril", "the left pleural effusion", "Dr. Lindqvist"),
    ],
    "contract": [SUPPLIER, CUSTOMER, "the claim", "the claim", CUSTOMER, CUSTOMER, CUSTOMER, "the other"],
    "email": ["Maria", "the invoice", "your bank", "the invoice", "Maria", None, "Dave", None],
    "fiction": [
        *("Marguerite", "Marguerite", "Tobias", BROTHER, BROTHER, BROTHER, "Tobias", "Marguerite", BROTHER),
        *("Marguerite", "the ledger", "Tobias", None, "Tobias", "Marguerite"),
    ],
    "markdown": [
        *(POOL, "database connections", "database connections", "acquire()"),
        *("the scheduler", "failed jobs", "workers", None),
    ],
}


def resolve(name, *mentions):
    """The text with `mentions` in one chain. Each is searched for after the one before it."""
    text, spans, end = TEXTS[name], [], 0
    for mention in mentions:
        start = text.index(mention, end)
        spans.append((start, end := start + len(mention), 1, 1.0))
    located = locate(text, "en")
    return make_prediction(located, link(located, spans), Decoding(0.0)).resolved_text()


def test_an_appositive_is_not_pasted():
    resolved = resolve("appositive", "Dr. Lena Ortiz, 54, a surgeon at Mercy Hospital", "She", "her")
    assert resolved.strip().endswith("first. Dr. Lena Ortiz thanked Dr. Lena Ortiz's staff.")


def test_a_name_that_opens_a_sentence_keeps_its_capital():
    assert resolve("lowercased-name", "Ann", "her").strip() == "Ann typed fast, and Ann's editor froze."


@pytest.mark.parametrize("name", ["Martin Hale Jr.", "Martin Hale Jr"])
def test_a_sentence_ends_in_one_stop(name):
    assert resolve("double-stop", name, "him").strip().endswith("likes Martin Hale Jr.")


def test_a_plural_takes_only_an_apostrophe():
    resolved = resolve("plural-possessive", "The board of directors", "It", "its")
    assert resolved.strip().endswith("The board of directors chose the board of directors' chair.")


def test_code_and_urls_stay_however_sure_the_links():
    resolved = resolve("markdown", "The `Pool` class", "It", " it ", "(it)", "/it/")
    assert resolved == TEXTS["markdown"].replace("It opens", "The Pool class opens")


def test_en_base_pastes_the_right_name_or_none():
    from advcoref import CorefModel
    from advcoref.model.locating import cached_folder

    pinned = json.loads((READY_FOLDER / "en-base" / "encoder.json").read_bytes())
    if not cached_folder("FacebookAI/roberta-base", revision=pinned["revision"]):
        pytest.skip("run `advcoref predict en-base` once, to fetch its encoder")
    predictions = CorefModel.from_pretrained("en-base").predict([TEXTS[name] for name in RIGHT])
    third_person = {"he", "him", "his", "she", "her", "it", "its", "they", "them", "their"}
    replaced = 0
    for (name, answers), prediction in zip(RIGHT.items(), predictions, strict=True):
        words = zip(prediction.offsets, prediction.document.words, strict=True)
        starts = [start for (start, _), word in words if word.lower() in third_person]
        right = dict(zip(starts, answers, strict=True))
        edits = [edit for edit in prediction.resolved().edits if edit.source_start in right]
        assert prediction.calibrated
        replaced += len(edits)
        for edit in edits:
            pasted = edit.new.lower().removesuffix("'s").removesuffix("’s")
            assert pasted in (right[edit.source_start] or "").lower().split("|"), (name, edit)
    assert replaced >= 8  # in the contract it is sure of none
