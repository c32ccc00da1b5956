"""`advcoref.perturb`, and the part of the word lists that it and `no-leakage` draw on."""

import json
from dataclasses import dataclass, replace
from random import Random

import pytest

import advcoref
from advcoref import AdvcorefError, Document, Edit, Perturbation, RatedPerturbation
from advcoref.adversarial.sets import parse_adversary
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents
from advcoref.leakage.orthography import key
from advcoref.leakage.pools import part_of
from advcoref.perturbations.builtin.neopronouns import Neopronouns
from advcoref.perturbations.builtin.typos import Typos
from advcoref.perturbations.sets import PERTURBATIONS
from advcoref_adversaries.name_swap import NameSwap
from advcoref_adversaries.relatives import Relatives

TRAIN = open_corpus("starter").documents("train")
FOR_TRAINING, FOR_TESTS = {"ey", "fae", "ve"}, {"xe", "ze"}


def subjects(documents):
    return {word.lower() for document in documents for word in document.words} & (FOR_TRAINING | FOR_TESTS)


@pytest.mark.parametrize(
    ("data", "flags", "expected"),
    [
        ("starter", ["--split=train"], FOR_TRAINING),
        ("starter", ["--split=training"], FOR_TRAINING),
        ("starter", ["--split=dev"], FOR_TESTS),
        ("starter", [], FOR_TESTS),
        ("notes.jsonl", ["--split=train"], FOR_TRAINING),
        ("notes.jsonl", [], FOR_TESTS),
        ("en_notes-train.jsonl", [], FOR_TRAINING),
        ("train.jsonl", ["--split=test"], FOR_TESTS),
        ("trains.jsonl", [], FOR_TESTS),
    ],
)
def test_text_to_train_on_never_gets_the_words_of_the_tests(cli, tmp_path, data, flags, expected):
    if data != "starter":
        write_documents(TRAIN, data := tmp_path / data)
    out = tmp_path / "out.jsonl"
    assert cli("perturb", "--data", data, "--perturbation=neopronouns", "--out", out, *flags).status == 0
    assert subjects(read_documents(out)) == expected


def test_that_holds_for_an_instance_and_a_spec_can_say_otherwise():
    assert subjects(advcoref.perturb(TRAIN, Neopronouns(), split="train").documents) == FOR_TRAINING
    assert (
        subjects(advcoref.perturb(TRAIN, "neopronouns:part=evaluation", split="train").documents) == FOR_TESTS
    )


@pytest.mark.parametrize(("split", "part"), [("train", "training"), ("test", "evaluation")])
def test_no_leakage_gives_a_training_split_the_names_for_training(cli, tmp_path, split, part):
    assert cli("no-leakage", "--data=starter", "--split", split, "--out", tmp_path / "a.jsonl").status == 0
    replacements = json.loads((tmp_path / "a.jsonl.log").read_bytes())["replacements"]
    people = (entry for entry in replacements if entry["type"] == "PERSON")
    new = {w for entry in people for w in set(entry["replacement"].split()) - set(entry["original"].split())}
    assert {part_of(key(word)) for word in new if not word.endswith("s")} == {
        part
    }  # a plural is another word


def test_the_changes_turn_each_original_into_its_document():
    result = advcoref.perturb(
        TRAIN[:5], [Typos(rate=0.2), "transcript+disfluencies", "split-words+joined-words"]
    )
    assert result.summary["perturbation"].startswith("typos:rate=0.2+transcript")
    table = result.to_pandas()
    assert (table.old == "").any() and (table.new == "").any() and (table.stop - table.start == 2).any()
    for original, document in zip(TRAIN, result.documents, strict=False):
        words = list(original.words)
        for change in reversed([change for change in result.changes if change.doc_key == original.doc_key]):
            assert words[change.start : change.stop] == change.old.split()
            words[change.start : change.stop] = change.new.split()
        assert tuple(words) == document.words
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize(
    ("adversary", "spec"),
    [
        ("neopronouns+typos+fgsm-span", "neopronouns+typos"),
        (Neopronouns(rate=0.9), "neopronouns:rate=0.9"),
        (NameSwap(variants=1), "name-swap:variants=1"),
    ],
)
def test_an_adversary_gives_the_documents_that_an_epoch_trains_on(adversary, spec):
    epochs = [advcoref.perturb("starter", adversary=adversary, seed=3, epoch=epoch) for epoch in range(2)]
    for epoch, result in enumerate(epochs):
        assert result.documents == list(parse_adversary(spec).rewrite(TRAIN, seed=3, epoch=epoch))
        assert result.changes and 0 < result.summary["changed_documents"] < 100
        assert subjects(result.documents) <= FOR_TRAINING
    assert epochs[0].documents != epochs[1].documents


def test_mentions_that_an_adversary_adds_are_written_in_conllu_too(tmp_path):
    write_documents(TRAIN[:8], source := tmp_path / "in.conllu")
    result = advcoref.perturb(source, adversary=Relatives(share=1), out=tmp_path / "out.conllu")
    written = [document.clusters for document in read_documents(tmp_path / "out.conllu")]
    assert written == [document.clusters for document in result.documents]
    assert sum(map(len, written)) > sum(len(document.clusters) for document in TRAIN[:8])


def test_an_adversary_s_own_rewrite_may_drop_add_and_lengthen_documents():
    class Mine(advcoref.Adversary):
        def rewrite(self, train, *, seed, epoch):
            longer = replace(train[0], sentences=(*train[0].sentences, ("Yes",)))
            return [longer, Document("new", (("Hello",),))]

    result = advcoref.perturb([Document("a", (("No",),)), Document("b", (("Oh",),))], adversary=Mine())
    assert [document.words for document in result.documents] == [("No", "Yes"), ("Hello",)]
    assert result.changes == [("a", 0, 1, "No", "No Yes"), ("new", 0, 0, "", "Hello")]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"perturbation": "typos", "adversary": "typos"},
        {"perturbation": "typos", "epoch": 1},
        {"perturbation": Typos},
        {"adversary": "fgsm-span"},
        {"adversary": "worst-of:typos"},
        {"adversary": "typos:consistency=1"},
        {"adversary": "neopronouns", "language": "de"},
    ],
)
def test_what_would_change_nothing_or_the_wrong_thing_is_refused(arguments):
    with pytest.raises(AdvcorefError):
        advcoref.perturb(TRAIN[:2], **arguments)


@pytest.mark.parametrize("name", ["rename", "distractor", "no-speakers", "no-sentences", "concatenate"])
def test_one_that_changes_whole_corpora_does_not_answer_with_no_edits(name):
    with pytest.raises(AdvcorefError, match="apply"):
        PERTURBATIONS.find(name)().edits(TRAIN[0], Random(0))


def test_a_perturbation_that_defines_the_wrong_method_is_told_so():
    @dataclass(frozen=True)
    class Unrated(Perturbation):
        def candidates(self, document, random):
            return [Edit.replace(0, "Hm")]

    with pytest.raises(AdvcorefError, match="edits"):
        advcoref.perturb(TRAIN[:1], Unrated())
    with pytest.raises(AdvcorefError, match="candidates"):
        advcoref.perturb(TRAIN[:1], type("Empty", (RatedPerturbation,), {})())
