import pytest
from renaming import rename_documents

from advcoref.data.corpus import open_corpus
from advcoref.leakage.pools import part_of
from advcoref.perturbations.sets import parse_perturbation
from advcoref_adversaries.name_swap import NameSwap, renamed_copies


@pytest.fixture(autouse=True)
def fresh_variants():
    renamed_copies.cache_clear()


@pytest.fixture
def starter():
    return open_corpus("starter").documents("train")[:12]


def added(before, after):
    return {word.lower() for text in after for word in text.words} - {
        w.lower() for d in before for w in d.words
    }


def test_its_names_and_no_leakages_lie_in_different_parts(starter):
    swapped = added(starter, NameSwap(share=1).rewrite(starter, seed=0, epoch=0))
    evaluated = added(starter, rename_documents(starter, starter).documents)
    assert {part_of(word) for word in swapped} == {"training"}
    assert {part_of(word) for word in evaluated} == {"evaluation"}


def test_every_run_draws_from_the_same_few_variants(starter):
    swap = NameSwap(variants=2)
    epochs = [swap.rewrite(starter, seed=seed, epoch=epoch) for seed in range(4) for epoch in range(8)]
    assert len({epoch[0] for epoch in epochs}) == 3  # the original and two copies
    assert all([text.clusters for text in epoch] == [text.clusters for text in starter] for epoch in epochs)
    renamed_copies.cache_clear()
    assert swap.rewrite(starter, seed=3, epoch=7) == epochs[-1]
    assert NameSwap(share=0).rewrite(starter, seed=0, epoch=0) == starter


def test_its_copies_are_the_rename_perturbation_s(starter):
    changed = parse_perturbation("rename:part=training").apply(starter, seed=0)
    swapped = NameSwap(variants=1, share=1).rewrite(starter, seed=5, epoch=1)
    assert swapped == [change.document for change in changed] != starter


def test_it_says_when_gap_is_missing(starter, caplog):
    NameSwap().rewrite(starter, seed=0, epoch=0)
    assert "GAP is not available" in caplog.text


def test_it_avoids_gaps_names(corpora, starter):
    gap = open_corpus("gap")
    rows = [row for split in gap.splits for row in gap.gap_examples(split)]
    names = {word.lower() for row in rows for word in f"{row.a} {row.b}".split()}
    drawn = set().union(*(added(starter, copy) for copy in renamed_copies(tuple(starter), 20)))
    assert len(drawn) > 500 and drawn.isdisjoint(names)


@pytest.mark.parametrize("settings", [{"variants": 0}, {"share": 1.5}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        NameSwap(**settings)
