import re

import pytest

from advcoref import Document, Span
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.data.formats.gap import read_gap
from advcoref.perturbations import word_lists
from advcoref.perturbed import parse_perturbation


def changed(spec, text, seed=0):
    """Sentences are parted by `|`, and the words in [brackets] are one chain."""
    sentences = tuple(tuple(re.sub(r"[][]", "", part).split()) for part in text.split("|"))
    chain = tuple(Span(n, n) for n, word in enumerate(text.replace("|", "").split()) if word[0] == "[")
    document = Document("d", sentences, (chain,) if chain else ())
    return " | ".join(map(" ".join, parse_perturbation(spec).apply([document], seed)[0].document.sentences))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[She] is late , and [she] has lost [her] keys .",
            "They are late , and they have lost their keys .",
        ),
        ("Was [he] glad ?", "Were they glad ?"),
        ("[She] never watches films and always tries hard .", "They never watch films and always try hard ."),
        ("[He] 's been ill , so we met [him] .", "They 've been ill , so we met them ."),
        ("The trouble was [she] left .", "The trouble was they left ."),
        ("[She] thanked him .", "They thanked him ."),
    ],
)
def test_singular_they_has_verbs_that_agree(before, after):
    assert changed("singular-they", before) == after


def test_gender_swap_changes_pronouns_titles_nouns_and_first_names(corpora):
    text = "Mr. Smith told [his] sister that the book was his . | We saw her with her sons ."
    swapped = "Ms. Smith told her brother that the book was hers . | We saw him with his daughters ."
    assert changed("gender-swap", text) == swapped
    name, *rest = changed("gender-swap", "[Mary] said [she] would come .").split()
    assert name.lower() in word_lists.usual_names("evaluation")["male"]
    assert rest == ["said", "he", "would", "come", "."]


def test_neopronouns_keep_two_people_apart():
    outcomes = {changed("neopronouns", "She gave him her pen .", seed) for seed in range(8)}
    assert outcomes == {"Xe gave hir xyr pen .", "Ze gave xem hir pen ."}


def test_speech_and_case():
    text = "Well , [Ann] 's dog ( a pug ) ate 5 % . | [She] wept !"
    assert changed("transcript", text) == "well ann 's dog a pug ate 5 % | she wept"
    assert changed("no-sentences+upper-case", text) == "WELL , ANN 'S DOG ( A PUG ) ATE 5 % . SHE WEPT !"


def test_noise_neither_damages_a_pronoun_nor_makes_one():
    for seed in range(30):
        words = changed("typos:rate=1+ocr:rate=1", "she saw them then the herd", seed).split()
        assert words[0:3:2] == ["she", "them"]
        assert {"them", "she", "her", "they"}.isdisjoint(words[3:])


def test_a_variant_comes_only_after_the_full_name():
    text = "Robert Miller won . | Robert Miller wept ."
    outcomes = {
        changed(f"name-variants:part={part}", text, n)
        for n in range(6)
        for part in ("evaluation", "training")
    }
    assert outcomes == {f"Robert Miller won . | {name} Miller wept ." for name in ("Bob", "R.")}


def test_similar_names_begin_alike_and_stay_distinct():
    first, _, second, _, third, *_ = changed("similar-names", "Mary met John and Mary left .").split()
    assert first == third != second
    assert first[:3] == second[:3]


def test_a_distractor_never_comes_before_a_pronoun_that_it_could_claim():
    sentences = changed("distractor:rate=1", "A [dog] ran . | [It] fell . | Ann laughed .").split(" | ")
    assert sentences[1:3] == ["A dog ran .", "It fell ."]
    assert (len(sentences), sentences[4]) == (5, "Ann laughed .")


def test_training_and_tests_share_no_names_and_no_misspellings(corpora):
    def words(part):
        pools = [
            word_lists.census_names(part),
            *word_lists.names_by_origin(part).values(),
            word_lists.misspellings(part),
        ]
        return {word for pool in pools for own in pool.values() for word in own}

    training, evaluation = words("training"), words("evaluation")
    assert min(len(training), len(evaluation)) > 10_000
    assert training.isdisjoint(evaluation)


def test_the_command_writes_what_stress_tests(cli, tmp_path):
    out, spec = tmp_path / "changed.jsonl", "transcript+typos:rate=0.3"
    report = cli("perturb", "--data=starter", "--perturbation", spec, "--seed=4", "--out", out, "--json").json
    expected = parse_perturbation(spec).apply(open_corpus("starter").documents("test"), 4)
    assert read_documents(out) == [own.document for own in expected]
    card = cli(
        "stress", "rules", "--data=starter", "--perturbation", spec, "--seed=4", "--no-challenges", "--json"
    )
    tested = card.json["resolvers"]["rules"]["perturbations"][spec]
    assert tested["changed_words"] == report["changed_words"] > 20
    assert tested["conll_f1"] == cli("evaluate", "rules", "--data", out, "--json").json["conll_f1"]


@pytest.mark.parametrize("spec", ["neopronouns", "transcript+disfluencies", "concatenate", "no-speakers"])
def test_rows_of_gap_keep_their_labels_offsets_and_genders(cli, tmp_path, spec):
    assert (
        cli("perturb", "--data=starter-gap", "--perturbation", spec, "--out", tmp_path / "a.tsv").status == 0
    )
    before, after = open_corpus("starter-gap").gap_examples("test"), read_gap(tmp_path / "a.tsv")
    for old, new in zip(before, after, strict=True):
        assert (new.id, new.gender, new.a_coref, new.b_coref) == (
            old.id,
            old.gender,
            old.a_coref,
            old.b_coref,
        )
        assert new.b.split()[-1].lower() == old.b.split()[-1].lower()
    assert (before == after) == (spec == "no-speakers")


def test_the_list_gives_families_and_settings(cli):
    listed = {own["name"]: own for own in cli("perturbations", "--json").json}
    assert (listed["typos"]["family"], listed["typos"]["settings"]) == ("noise", {"rate": 0.1})
    assert "A typing slip" in cli("perturbations").stdout
