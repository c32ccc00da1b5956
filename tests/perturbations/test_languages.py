from dataclasses import replace
from pathlib import Path

import pytest

from advcoref import AdvcorefError, Document, Span
from advcoref.adversarial.sets import parse_adversary
from advcoref.core.document import Syntax
from advcoref.leakage.pools import part_of
from advcoref.perturbations.sets import measure_change, parse_perturbation, perturbation_names
from advcoref.text.languages import find_language
from advcoref.training.config import make_config

LISTED = ["es", "fr", "de", "nb", "ru"]


def changed(spec, text, language, **fields):
    document = Document("a", (tuple(text.split()),), **fields)
    return " ".join(parse_perturbation(spec).apply([document], 0, language)[0].document.words)


def suited(language):
    return [name for name in perturbation_names() if not parse_perturbation(name).unsuited(language)]


@pytest.mark.parametrize("code", LISTED)
def test_a_listed_language_has_twelve_and_lists_for_training_and_for_tests(code):
    language = find_language(code)
    assert len(suited(code)) >= 12
    assert "gender-swap" not in suited(code)
    assert ("rename" in suited(code)) == (code != "ru")
    sentences = language.unrelated_sentences
    assert {part_of(" ".join(words)) for words in sentences} == {"training", "evaluation"}
    assert language.pronouns_of_things.isdisjoint(word.lower() for words in sentences for word in words)
    assert not language.names or set(language.names.female).isdisjoint(language.names.male)


def test_ten_change_a_language_that_has_no_lists_and_no_capitals():
    def tagged(key, *sentences):
        words, syntax = [], []
        for sentence in sentences:
            rows = [row.split("/") for row in sentence.split()]
            root = len(syntax) + [relation for *_, relation in rows].index("root")
            syntax += [
                Syntax(None, tag, None, None, -1 if kind == "root" else root, kind) for _, tag, kind in rows
            ]
            words.append(tuple(word for word, *_ in rows))
        speakers = ("क",) * len(syntax)
        return Document(key, tuple(words), ((Span(0, 0),),), speakers=speakers, syntax=tuple(syntax))

    hindi = [
        tagged(
            "a",
            'किसान/NOUN/nsubj खेत/NOUN/obl में/ADP/case "/PUNCT/punct गेहूँ/NOUN/obj "/PUNCT/punct उगाता/VERB/root',
            "बारिश/NOUN/nsubj बहुत/ADV/advmod देर/NOUN/obl से/ADP/case आई/VERB/root ।/PUNCT/punct",
        ),
        tagged("b", "बच्चे/NOUN/nsubj मैदान/NOUN/obl में/ADP/case खेलते/VERB/root हैं/AUX/aux ।/PUNCT/punct"),
        tagged("c", "कल/ADV/advmod पुरानी/ADJ/amod लाल/ADJ/amod गाड़ी/NOUN/nsubj रुकी/VERB/root"),
    ]
    effective = [
        name
        for name in suited("hi")
        if measure_change(hindi, parse_perturbation(name, rate=1).apply(hindi, 0, "hi"))["changed_documents"]
    ]
    assert len(effective) >= 10, " ".join(effective)
    assert "no-diacritics" not in effective  # its vowel signs are no accents


@pytest.mark.parametrize(
    ("language", "text", "plain"),
    [
        ("es", "Él añadió pingüinos", "El anadio pinguinos"),
        ("fr", "Çà e\u0301te\u0301", "Ca ete"),
        ("de", "Über GRÜN Straße", "Ueber GRUEN Strasse"),
        ("nb", "Øl være på", "Ol vaere pa"),
        ("ru", "Ёлка ещё мой", "Елка еще мой"),
        ("pl", "Łódź żółć", "Lodz zolc"),
        ("ko", "한국어 が", "한국어 が"),
    ],
)
def test_no_diacritics_types_as_people_do(language, text, plain):
    assert changed("no-diacritics", text, language) == plain


def test_typos_use_the_language_s_keyboard():
    slips = set(changed("typos:rate=1", "дом " * 60, "ru").split())
    assert slips & {"дрм", "длм"}
    assert slips <= {"дрм", "длм", "дос", "дои", "дм", "до", "доом", "домм", "дмо"}


def test_a_new_name_keeps_its_gender_its_ending_and_the_word_before_it():
    first, surname, _, genitive = changed("rename", "Angela Merkel und Merkels", "de").split()[:4]
    names = find_language("de").names
    assert first in set(names.female) - {"Angela"}
    assert surname in names.surnames
    assert genitive == f"{surname}s"
    assert changed("rename", "José María Aznar", "es").split()[1] == "María"
    for number in range(20):
        document = Document(str(number), (("d'", "Alain", "et", "de", "Marie"),))
        words = parse_perturbation("rename").apply([document], 0, "fr")[0].document.words
        assert (words[1][0] in "AÉEHOY", words[4][0] in "AÉEHIOY") == (True, False)


def test_a_distractor_never_comes_before_a_sentence_with_no_subject():
    sentences = (("Ana", "llegó"), ("Sonrió", "mucho"), ("Luis", "salió"))
    tags = [(1, "nsubj"), (-1, "root"), (-1, "root"), (2, "advmod"), (5, "nsubj"), (-1, "root")]
    document = Document("a", sentences, syntax=tuple(Syntax(None, "NOUN", None, None, *tag) for tag in tags))
    distractor = parse_perturbation("distractor:rate=1")
    assert [edit.start for edit in distractor.apply([document], 0, "es")[0].edits] == [0, 4]
    assert [edit.start for edit in distractor.apply([replace(document, syntax=None)], 0, "es")[0].edits] == [
        0
    ]


def test_the_manual_s_language_is_used_and_a_mistake_in_it_is_named(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "languages.md").read_text("utf-8")
    lists = manual.split("```toml\n")[1].partition("```")[0]
    (tmp_path / "it.toml").write_text(lists, "utf-8-sig", newline="\r\n")
    (tmp_path / "pt.toml").write_text('filers = "hum"', "utf-8")
    assert changed("disfluencies:rate=1", "Giulia parte", "it") == "Giulia parte"
    monkeypatch.setenv("ADVCOREF_LANGUAGES", str(tmp_path))
    assert changed("disfluencies:rate=1", "Giulia parte", "it").split()[1] in find_language("it").fillers
    assert "Giulia" not in changed("rename", "Giulia parte", "it")
    with pytest.raises(AdvcorefError, match=r"pt\.toml.*fillers"):
        changed("typos", "ela parte", "pt")


@pytest.mark.parametrize("language", ["nb", "ru", "fi"])
def test_robust_chooses_its_parts_by_language(language):
    documents = [Document(str(n), (("Kari", "så", '"', "ёлка", '"', "ved", "sjøen"),)) for n in range(30)]
    augmentation = parse_adversary("robust").augmentation
    augmentation.use_language(language)
    words = {
        word.lower()
        for copy in augmentation.variants(documents)
        for text in copy
        for word in text.document.words
    }
    assert {"sjoen", find_language(language).quotation_marks[0]} <= words
    assert any(name.lower() in words for name in find_language("nb").names.female if len(name) > 5) == (
        language == "nb"
    )


@pytest.mark.parametrize(
    ("asked", "encoder"),
    [
        ({"data": "narc"}, "xlm-roberta-base"),
        ({"data": "narc:fold1of5", "preset": "accurate"}, "xlm-roberta-large"),
        ({"data": "narc", "model": {"encoder": "FacebookAI/roberta-base"}}, "roberta-base"),
        ({"data": "ontogum+litbank"}, "roberta-base"),
    ],
)
def test_other_languages_get_a_multilingual_encoder_unless_one_is_named(asked, encoder):
    assert make_config(asked).model.encoder == f"FacebookAI/{encoder}"
