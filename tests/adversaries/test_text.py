import re

import pytest
import tiny
import torch
from safetensors.torch import load_file

from advcoref import AdvcorefError, Document
from advcoref.adversarial.sets import parse_adversary
from advcoref.data.corpus import open_corpus
from advcoref.hub.provenance import without_folders
from advcoref.network.batch import Spans
from advcoref.training.consistency import consistency_loss
from advcoref.training.variants import WindowVariants
from advcoref.training.windows import Window, window_batch

SHOUT = """
import advcoref

class Shout(advcoref.Perturbation):
    def edits(self, document, random):
        return [advcoref.Edit.replace(0, document.words[0].upper() + "!")]
"""


@pytest.fixture(scope="module")
def train():
    return open_corpus("starter").documents("train")


def test_all_seeds_and_epochs_share_a_few_copies(train):
    adversaries = parse_adversary("typos+disfluencies:variants=2,share=0.25")
    epochs = [adversaries.rewrite(train, seed=seed, epoch=epoch) for seed in range(3) for epoch in range(20)]
    assert len({document.sentences for epoch in epochs for document in epoch}) == 3 * len(train)
    changed = sum(new != old for epoch in epochs for new, old in zip(epoch, train, strict=True))
    assert 0.22 < changed / (60 * len(train)) < 0.28


@pytest.mark.parametrize("spec", ["typos", "neopronouns:variants=0", "relatives", "robust"])
def test_a_text_adversary_s_own_rewrite_gives_what_training_gets(train, spec, request):
    if spec == "robust":
        request.getfixturevalue("corpora")
    adversaries, few = parse_adversary(spec), train[:6]
    ((_, alone),) = adversaries.members
    for epoch in range(2):
        assert few != alone.rewrite(few, seed=1, epoch=epoch) == adversaries.rewrite(few, seed=1, epoch=epoch)


def test_one_that_needs_a_model_does_not_return_the_text_unchanged(train):
    ((_, worst),) = parse_adversary("worst-of:typos").members
    with pytest.raises(AdvcorefError, match="worst-of"):
        worst.rewrite(train, seed=0, epoch=0)


def test_training_draws_on_words_that_tests_never_use(train):
    adversaries = parse_adversary("neopronouns:share=1")
    words = {
        word.lower() for document in adversaries.rewrite(train, seed=0, epoch=0) for word in document.words
    }
    assert {"ey", "fae", "ve"} <= words
    assert not {"xe", "ze", "he", "she"} & words


def test_with_one_each_a_document_s_copies_take_the_perturbations_in_turn(train):
    copies = parse_adversary("upper-case+lower-case:one_each=true,variants=2").augmentation.variants(train)
    for first, second in zip(*copies, strict=True):
        texts = {" ".join(changed.document.words) for changed in (first, second)}
        assert texts == {min(texts).upper(), min(texts).lower()}


def test_robust_s_three_copies_hold_its_changes_and_no_word_of_the_tests(train, corpora):
    copies = parse_adversary("robust").augmentation.variants(train)
    texts = [[" ".join(copy.document.words) for copy in changed] for changed in zip(*copies, strict=True)]
    for three in texts:
        assert any(map(str.islower, three))
        assert any(not text.islower() and not text.isupper() for text in three)
    assert 0 < sum(text.isupper() for three in texts for text in three) < len(train) / 2
    assert all("." in text and " uh " not in text for three in texts for text in three)  # nothing of speech
    assert any(re.search(r"Mr\. (\w+) .* Mrs\. \1 ", text) for three in texts for text in three)
    words = {word.lower() for copy in copies for changed in copy for word in changed.document.words}
    assert words & {"ey", "fae", "ve"} and not words & {"xe", "ze"}
    alone = parse_adversary("robust").augmentation.variants(train[5:6])
    assert [copy[0].document for copy in alone] == [
        copy[5].document for copy in copies
    ]  # so folds share them


def test_a_perturbation_in_a_file_is_an_adversary_with_no_more_code(tmp_path, train):
    (tmp_path / "shout.py").write_text(SHOUT, "utf-8")
    adversaries = parse_adversary(f"{tmp_path}/shout.py:Shout:share=1+fgsm-span")
    assert all(document.words[0].endswith("!") for document in adversaries.rewrite(train, seed=0, epoch=0))
    worst = parse_adversary(f"worst-of:{tmp_path}/shout.py:Shout")
    assert worst.name == "worst-of:Shout"
    assert without_folders(worst.spec).startswith("worst-of:shout.py:Shout:variants=3")
    before = worst.source_hash
    (tmp_path / "shout.py").write_text(SHOUT + "# changed", "utf-8")
    assert parse_adversary(worst.spec).source_hash != before


def windows_of(model, spec):
    documents = [tiny.linkable(model, document) for document in tiny.documents(3)]
    variants = WindowVariants(model, parse_adversary(spec).augmentation, documents)
    return variants, [
        Window(document, 5, len(document.words) - 3, False, False, n) for n, document in enumerate(documents)
    ]


def test_worst_of_takes_the_copy_with_the_highest_loss():
    model = tiny.model()
    variants, windows = windows_of(model, "worst-of:typos:rate=0.5,share=1,variants=4")
    for window, chosen in zip(windows, variants.choose(windows)[0], strict=True):
        copies = [
            window._replace(document=copy)
            for copy in variants.texts
            if copy.doc_key == window.document.doc_key
        ]
        losses = [model(window_batch(model, [copy])).loss.item() for copy in copies]
        assert len(set(losses)) == 4
        assert chosen == copies[losses.index(max(losses))]


def test_worst_of_robust_chooses_among_robust_s_own_copies(train, corpora):
    usual, worst = (parse_adversary(spec) for spec in ("robust", "worst-of:robust"))
    assert worst.augmentation.settings.worst and not usual.augmentation.settings.worst
    assert worst.augmentation.settings.share == usual.augmentation.settings.share
    assert worst.augmentation.variants(train) == usual.augmentation.variants(train)
    assert parse_adversary(worst.spec).members == worst.members


@pytest.mark.parametrize("spec", ["typos:share=1", "worst-of:typos", "typos:consistency=1"])
def test_an_ablation_can_encode_every_copy_ahead(train, spec):
    adversaries = parse_adversary(spec)
    ahead = {text for epoch in range(3) for text in adversaries.texts(train, seed=0, epoch=epoch)}
    assert ahead >= {
        changed.document for copy in adversaries.augmentation.variants(train) for changed in copy
    }


def changed_batch(model, spec):
    variants, windows = windows_of(model, spec)
    chosen, pairs = variants.choose(windows)
    batch = window_batch(model, chosen)
    return batch, tiny.encoded(model, batch), pairs


def test_consistency_compares_the_same_mentions_on_both_sides():
    model = tiny.model()
    batch, parts, pairs = changed_batch(model, "disfluencies:rate=0.5,share=1,consistency=2+transcript")
    kept = [
        (word, batch.words[image.start])
        for word, image in zip(pairs.clean.words, pairs.images, strict=True)
        if image
    ]
    assert len(kept) > 100
    assert all(old.lower() == new for old, new in kept)
    assert consistency_loss(model, batch, parts, pairs) > 1e-3
    same = changed_batch(model, "typos:rate=0,share=1,consistency=2")
    assert consistency_loss(model, *same).item() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("reach", [None, 12])
def test_consistency_is_the_divergence_over_the_links_that_both_texts_allow(reach):
    model = tiny.model(refinements=0)
    model.config.antecedent_reach = reach
    batch, parts, pairs = changed_batch(model, "disfluencies:rate=0.5,share=0.8,consistency=1+typos:rate=1")
    clean, images, widest = pairs.clean, pairs.images, model.config.architecture.max_width
    assert 0 < len(clean.documents) < len(batch.documents)  # a window that stays clean adds nothing

    spans = torch.stack(model(clean).links.spans[:2], 1).tolist()
    moved = {(start, end): (images[start][0], images[end][-1]) for start, end in spans}
    moved = {old: new for old, new in moved.items() if new[1] - new[0] < widest}
    old, new = (Spans(*torch.tensor(list(side)).T) for side in (moved, moved.values()))
    target = model.network.score_links(tiny.encoded(model, clean).vectors(old), old, clean)
    every_link = torch.arange(len(moved)).minimum(torch.arange(len(moved))[:, None])
    changed = model.network.score_links(parts.vectors(new), new, batch, every_link).scores[:, 1:]
    expected, out_of_reach = 0, 0
    for row, antecedents in enumerate(target.antecedents):
        scores = torch.stack([target.scores[row, 1:], changed[row, antecedents]])
        out_of_reach += (scores[0].isfinite() & ~scores[1].isfinite()).sum()
        p, q = torch.cat([torch.zeros(2, 1), scores[:, scores.isfinite().all(0)]], 1).softmax(1)
        expected += (p * (p / q).log()).sum().item()
    assert expected > 1e-3 and bool(out_of_reach) == bool(reach)
    assert consistency_loss(model, batch, parts, pairs).item() == pytest.approx(expected, rel=1e-3)


def test_each_way_trains_other_weights_and_a_share_of_zero_trains_the_baseline_s(cli, tiny_encoder, tmp_path):
    def weights(spec):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        assert (
            cli("train", *tiny.flags(tiny_encoder), "--max-steps=4", "--adversary", spec, "--out", out).status
            == 0
        )
        return tuple(
            torch.cat([weight.flatten() for weight in load_file(out / "model.safetensors").values()]).tolist()
        )

    specs = ("none", "typos:share=1", "worst-of:typos:share=1", "worst-of:typos:share=1,consistency=1")
    specs += ("worst-of:typos:share=1+fgsm-span", "worst-of:typos:share=1,consistency=1+fgsm-span")
    trained = list(map(weights, specs))
    assert len(set(trained)) == len(specs)
    assert weights("worst-of:typos:share=0") == trained[0]


@pytest.mark.parametrize(
    ("spec", "share"),
    [
        ("typos+ocr", 0.5),
        ("typos+ocr:share=0.2", 0.2),
        ("disfluencies+robust", 0.75),
        ("robust+disfluencies:share=0.5", 0.5),
        ("robust+disfluencies:share=0.3", 0.3),
        ("robust:share=0.5+disfluencies", 0.5),
    ],
)
def test_a_written_setting_holds_for_every_perturbation(spec, share):
    adversaries = parse_adversary(spec)
    assert adversaries.augmentation.settings.share == share
    assert parse_adversary(adversaries.spec) == adversaries


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("typos:share=0.1+ocr:share=0.2", "share"),
        ("typos:share=0.5+ocr:share=0.2", "share"),
        ("typos+name-swap", "rename"),
        ("worst-of:fgsm-span", "fgsm-span"),
        ("worst-of:typoss", "typoss"),
        ("typoss", "'typos'"),
        ("typos:variants=-1", "variants"),
    ],
)
def test_mistakes(spec, message):
    with pytest.raises(AdvcorefError, match=message):
        parse_adversary(spec)


@pytest.mark.parametrize("spec", ["typos:rate=1", "typos:rate=1,one_each=true"])
def test_training_noise_spares_the_pronouns_of_the_corpuss_language(spec):
    augmentation = parse_adversary(spec).augmentation
    augmentation.use_language("es")
    for (changed,) in augmentation.variants([Document("a", (("nosotros", "cantamos"),))]):
        assert changed.document.words[0] == "nosotros"
        assert changed.document.words[1] != "cantamos"
