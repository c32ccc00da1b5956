import re

import pytest

from advcoref import Document, Span
from advcoref.core.document import Entity, Syntax
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.data.formats.gap import read_gap
from advcoref.perturbations.sets import parse_perturbation
from advcoref.perturbations.shared import word_lists
from advcoref.text.pipelines import load_pipeline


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
        ("I spoke with [her] briefly -- of course .", "I spoke with them briefly -- of course ."),
        ("[She] sings and dances .", "They sing and dance ."),
        ("[She] 's won before . | [She] 's tired .", "They 've won before . | They 're tired ."),
        ("How old is [he] ? | What 's [he] doing ?", "How old are they ? | What 're they doing ?"),
    ],
)
def test_singular_they_has_verbs_that_agree(before, after):
    if "tries" in before and not load_pipeline("en"):
        pytest.skip('needs en_core_web_sm, to tell the verb "tries" from the noun')
    assert changed("singular-they", before) == after


def test_singular_they_reads_its_verbs_off_a_tree_where_there_is_one():
    """No rule could tell that `leaves` goes with `says`, and `falls` does not."""
    rows = "She/PRP/1/nsubj says/VBZ/-1/root that/IN/4/mark rain/NN/4/nsubj falls/VBZ/1/ccomp and/CC/6/cc"
    cells = [row.split("/") for row in f"{rows} leaves/VBZ/1/conj".split()]
    syntax = tuple(Syntax(xpos=tag, head=int(head), relation=relation) for _, tag, head, relation in cells)
    document = Document("d", (tuple(cell[0] for cell in cells),), ((Span(0, 0),),), syntax=syntax)
    words = parse_perturbation("singular-they").apply([document])[0].document.words
    assert " ".join(words) == "They say that rain falls and leave"


@pytest.mark.parametrize(
    "text",
    [
        "The doctors saw [Tom] . | They told [him] that [he] was ill . | Rain fell . | [He] left .",
        "The doctors saw [Tom] . | [He] was ill .",
        "[Tom] lost [his] way . | The doctors found [his] hat .",
    ],
)
def test_singular_they_leaves_a_whole_chain_alone_beside_a_plural(text):
    assert changed("singular-they", text) == re.sub(r"[][]", "", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The fault was his alone . | A friend of his called .", "hers hers"),
        ("That cousin of his owns a farm . | We took mine and left his there .", "hers hers"),
        ("A copy of his collected works pleased his in - laws .", "her her"),
        ("We met at his Applied Cognition Lab .", "her"),
        ("Everyone did his best , against his will .", "her her"),
    ],
)
def test_his_becomes_hers_only_where_it_stands_alone(corpora, before, after):
    assert re.findall(r"\bhers?\b", changed("gender-swap", before)) == after.split()


@pytest.mark.parametrize(
    "text",
    [
        "We sailed to the Isle of Man . | Isle of Man ferries are slow .",
        "We studied at King 's College , near Queen Creek , and saw The Good Wife .",
        "We read Songs My Mother Taught Me .",
        "Roman roads are man - made , and my mother tongue is Welsh .",
    ],
)
def test_gender_swap_leaves_names_of_things_and_idioms(corpora, text):
    assert changed("gender-swap", text) == text


def test_gender_swap_changes_pronouns_titles_nouns_and_first_names(corpora):
    text = "Mr. Smith told [his] sister that the book was his . | We saw her with her sons ."
    swapped = "Ms. Smith told her brother that the book was hers . | We saw him with his daughters ."
    assert changed("gender-swap", text) == swapped
    assert changed("gender-swap", "We fought Queen Metaria .") == "We fought King Metaria ."
    name, *rest = changed("gender-swap", "[Mary] said [she] would come .").split()
    assert name.lower() in word_lists.usual_names("evaluation")["male"]
    assert rest == ["said", "he", "would", "come", "."]


@pytest.mark.parametrize("spec", ["rename", "names-by-origin", "similar-names", "gender-swap"])
def test_a_word_that_is_spelt_like_a_name_stays(corpora, spec):
    text = """Will Brown left Brown University . | Will he return ?
        | May Stone asked in May , and she waited . | Stone walls stood by May 5 . | Later Will wept ."""
    document = Document(
        "d",
        tuple(tuple(part.split()) for part in text.split("|")),
        ((Span(0, 1), Span(7, 7)), (Span(10, 11), Span(17, 17))),
        entities=(Entity(0, 1, "PERSON"), Entity(10, 11, "PERSON")),
    )
    words = parse_perturbation(spec).apply([document])[0].document.words
    differing = {at for at, word in enumerate(words) if word != document.words[at]}
    assert differing == ({0, 7, 10, 17, 28} if spec == "gender-swap" else {0, 1, 10, 11, 28})
    assert words[28] == words[0]


def test_an_office_that_is_labelled_as_a_person_keeps_its_words():
    words = "Ann Lee is Dean for Education and Protector of Mexico"
    names = tuple(Entity(*span, "PERSON") for span in ((0, 1), (3, 3), (7, 7)))
    document = Document("d", (tuple(words.split()),), tuple((Span(*n[:2]),) for n in names), entities=names)
    renamed = parse_perturbation("rename").apply([document])[0].document.words
    assert renamed[:2] != document.words[:2]
    assert renamed[2:] == document.words[2:]


def test_articles_and_possessives_fit_a_new_word(corpora):
    assert changed("gender-swap", "We found the ladies ' coats .") == "We found the gentlemen 's coats ."
    assert changed("gender-swap", "We said ' hello ladies ' .") == "We said ' hello gentlemen ' ."
    for seed in range(8):
        article, name = changed("gender-swap", "Such an [Anna] idea , [she] said .", seed).split()[1:3]
        assert article == ("an" if name[0] in "AEIOU" and name[:2] != "Eu" else "a")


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


@pytest.mark.parametrize(
    ("language", "pronouns"),
    [
        ("es", "Ella ellos nosotros les sus"),
        ("ru", "Она его ему себя они"),
        ("de", "Sie ihn ihm ihre seinen"),
    ],
)
def test_noise_spares_the_pronouns_of_the_text_s_language(language, pronouns):
    document = Document("d", ((*pronouns.split(), "Barcelona"),))
    for seed in range(10):
        (result,) = parse_perturbation("ocr:rate=1+typos:rate=1").apply([document], seed, language)
        assert result.document.words[:-1] == document.words[:-1]
        assert result.document.words[-1] != "Barcelona"


@pytest.mark.parametrize("language", ["es", None])
def test_noise_spares_what_a_file_tags_as_a_pronoun(language):
    syntax = (Syntax(upos="PRON"), Syntax(upos="DET", morphology="Poss=Yes"), Syntax(upos="NOUN"))
    document = Document("d", (("vusted", "vuesa", "merced"),), syntax=syntax)
    (result,) = parse_perturbation("typos:rate=1").apply([document], 0, language)
    assert [edit.start for edit in result.edits] == [2]


def test_noise_spares_short_mentions_in_a_language_with_no_list():
    document = Document("d", (("Sipho", "uthe", "yena"),), ((Span(0, 0), Span(2, 2)),))
    (result,) = parse_perturbation("typos:rate=1").apply([document], 0, "zu")
    assert [edit.start for edit in result.edits] == [0, 1]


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
        return {word for pool in pools for names in pool.values() for word in names}

    training, evaluation = words("training"), words("evaluation")
    assert min(len(training), len(evaluation)) > 10_000
    assert training.isdisjoint(evaluation)


def test_the_command_writes_what_stress_tests(cli, tmp_path):
    out, spec = tmp_path / "changed.jsonl", "transcript+typos:rate=0.3"
    report = cli("perturb", "--data=starter", "--perturbation", spec, "--seed=4", "--out", out, "--json").json
    expected = parse_perturbation(spec).apply(open_corpus("starter").documents("test"), 4)
    assert read_documents(out) == [change.document for change in expected]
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
    listed = {entry["name"]: entry for entry in cli("perturbations", "--json").json}
    assert (listed["typos"]["family"], listed["typos"]["settings"]) == ("noise", {"rate": 0.1})
    assert all(name in cli("perturbations").stdout for name in ("typos", "noise", "rate"))
