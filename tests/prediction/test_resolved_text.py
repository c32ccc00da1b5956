import pytest
from marked import predict

from advcoref import AdvcorefError
from advcoref.core.document import Span
from advcoref.data.corpus import open_corpus
from advcoref.text.pipelines import load_pipeline
from advcoref.text.tags import find_tags


@pytest.fixture(autouse=True, params=["tagger", "rules"])
def tags_by(request, monkeypatch):
    if request.param == "rules":
        monkeypatch.setattr("advcoref.text.tags.load_pipeline", lambda language: None)
    elif not load_pipeline("en"):
        pytest.skip("en_core_web_sm is not installed")
    return request.param


def resolve(marked, language="en", **options):
    return predict(marked, language).resolved_text(min_probability=0, **options)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ann]1  left.\r\n[She]1 ran.", "Ann  left.\r\nAnn ran."),
        ("[Bob]1 lost [his]1 keys.", "Bob lost Bob's keys."),
        ("[Ann]1 lost [her]1 keys. I saw [her]1.", "Ann lost Ann's keys. I saw Ann."),
        ("[Ann]1 sat. I gave [her]1 a pen. It is [hers]1.", "Ann sat. I gave Ann a pen. It is Ann's."),
        ("[Ann]1 took [[her]1 then boss]2 and [him]2.", "Ann took Ann's then boss and Ann's then boss."),
        ("[Ann's]1 dog bit [her]1.", "Ann's dog bit Ann."),
        ("[The dogs]1 ate [their]1 food.", "The dogs ate the dogs' food."),
        ("I saw [the dogs]1. [They]1’re big.", "I saw the dogs. The dogs are big."),
        ("[Ann]1 met [[her]1 son]2. [His]2 dog ran.", "Ann met Ann's son. Ann's son's dog ran."),
        ("[A man and [his]1 dog]1 left.", "A man and his dog left."),
        ("When [she]1 came, [the nurse]1, [Ann\nLee]1, sat.", "When Ann Lee came, the nurse, Ann\nLee, sat."),
        ("[Ann]1 said: [I]1 am [myself]1.", "Ann said: I am myself."),
        ("[Ann]1 hurt [herself]1.", "Ann hurt herself."),
        ("[This]1 is odd. [It]1 is.", "This is odd. It is."),
        ("[The team]1 is [IT]1.", "The team is IT."),
        ("[THE TEAM]1 WON. [IT]1 LEFT.", "THE TEAM WON. THE TEAM LEFT."),
        (
            "They [bought]1 Acme. [It]1 shocked us. [The deal]1 closed.",
            "They bought Acme. The deal shocked us. The deal closed.",
        ),
        ("They [bought]1 Acme. [It]1 shocked us.", "They bought Acme. It shocked us."),
        ("[Dogs]1 bark. We like [them]1.", "Dogs bark. We like dogs."),
        ("[James]1 barks. We like [him]1.", "James barks. We like James."),
        ("[James]1 quickly left. We like [him]1.", "James quickly left. We like James."),
        ("[Siemens]1 hired. We like [them]1.", "Siemens hired. We like Siemens."),
        ("[WHO]1 met. [It]1 voted.", "WHO met. WHO voted."),
        ("[US]1 won. We saw [it]1.", "US won. We saw US."),
        (
            "[McDonald's]1 grew. [It]1 hired [its]1 staff.",
            "McDonald's grew. McDonald's hired McDonald's staff.",
        ),
        ("[Acme's]1 profits rose. [It]1 hired.", "Acme's profits rose. Acme hired."),
        ("It is [Ann's]1. [She]1 left.", "It is Ann's. Ann left."),
        (
            "[[His]1 dog]2 ran. [Tom]1 shouted. [It]2 stopped.",
            "Tom's dog ran. Tom shouted. Tom's dog stopped.",
        ),
        (
            "[[His]1 dog]2 ran. I saw [it]2 and [the man]1.",
            "The man's dog ran. I saw the man's dog and the man.",
        ),
        ("[Mira]1 came. We let [her]1 go.", "Mira came. We let Mira go."),
        ("[Mira]1 came. We met [her]1 last week.", "Mira came. We met Mira last week."),
        ("[Mira]1 came in [her]1 last week.", "Mira came in Mira's last week."),
        (
            "I saw [the dogs]1. [They]1're in [their]1 beds.",
            "I saw the dogs. The dogs are in the dogs' beds.",
        ),
        ("[A man]1 came. [He]1 sat.", "A man came. The man sat."),
        ("[The man who sold it]1 came. I saw [him]1.", "The man who sold it came. I saw the man."),
        (
            "[Acme Ltd. (the Buyer)]1 won. [Its]1 staff sang.",
            "Acme Ltd. (the Buyer) won. Acme Ltd.'s staff sang.",
        ),
        ("[Ann, who lost [her]1 keys]1, sat.", "Ann, who lost Ann's keys, sat."),
        ("I met [Ann, Bob and Cy]1. [They]1 sat.", "I met Ann, Bob and Cy. Ann, Bob and Cy sat."),
        ("I met [a tall, dark man]1. [He]1 sat.", "I met a tall, dark man. The tall, dark man sat."),
        ("I met [my manager, Dave]1. [He]1 sat.", "I met my manager, Dave. Dave sat."),
        ("I met [the young surgeon Ann Lee]1. [She]1 sat.", "I met the young surgeon Ann Lee. Ann Lee sat."),
        ("[A nurse at Mercy]1 lost [her]1 keys.", "A nurse at Mercy lost the nurse's keys."),
        ("[Ann]1 came. [The nurse]1 sat. [She]1 ate.", "Ann came. The nurse sat. Ann ate."),
        ("I like [the U.S.]1 a lot. We left [it]1.", "I like the U.S. a lot. We left the U.S."),
        ("I like [the U.S.]1 a lot. Is [it]1... big?", "I like the U.S. a lot. Is the U.S.... big?"),
        ("[The boss]1 lost [his]1 keys.", "The boss lost the boss's keys."),
        ("[James]1 lost [his]1 keys.", "James lost James's keys."),
        ("[The children]1 lost [their]1 keys.", "The children lost the children's keys."),
        ("I use [eBay]1. [It]1 works.", "I use eBay. eBay works."),
        ("[Tom]1 can’t find [his]1 key.", "Tom can’t find Tom’s key."),
        ("[Tom]1 sat. [He]1'd seen us. [He]1'd go.", "Tom sat. Tom had seen us. Tom would go."),
        ("[Tom]1 sat. [He]1's lost [his]1 keys.", "Tom sat. Tom has lost Tom's keys."),
        ("[Tom]1 sat. [He]1’s upset, and [he]1's been ill.", "Tom sat. Tom is upset, and Tom has been ill."),
        (
            "[Tom]1 sat. [He]1's a cook, and [he]1's not eating.",
            "Tom sat. Tom is a cook, and Tom is not eating.",
        ),
        ("[Tom]1 sat. [He]1's called Ace, and [he]1's gone.", "Tom sat. Tom is called Ace, and Tom's gone."),
        ("[Every party]1 pays [its]1 costs.", "Every party pays its costs."),
        ("[Tom]1 is a [he]1-man.", "Tom is a he-man."),
        ('[My wife]1 sat. "Is [she]1 ill?" he said.', 'My wife sat. "Is she ill?" he said.'),
        (
            "Al: [My wife]1 sat and [she]1 ate.\nBo: Is [she]1 ill?",
            "Al: My wife sat and my wife ate.\nBo: Is she ill?",
        ),
    ],
)
def test_pronouns_are_replaced(marked, expected):
    assert resolve(marked) == expected


@pytest.mark.parametrize(
    "code",
    [
        "Run `for [it]1 in x` now.",
        "Run ``a ` [it]1 b`` now.",
        "\n\n```\nfor [it]1 in x:\n```\n",
        "\n\n~~~py\nfor [it]1 in x:\n",
        "\n\n    for [it]1 in x:\n        f(x)\n",
        "Run <code>for [it]1 in x</code> now.",
        'See <a title="try [it]1 now">us</a>.',
        "See https://example.com/a?b=[it]1 now.",
        "See docs/[it]1/index now.",
    ],
)
def test_code_and_urls_are_never_touched(code):
    text = resolve(f"[The pool]1 is new and [it]1 works. {code}")
    assert text == "The pool is new and the pool works. " + code.replace("[it]1", "it")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ann]1 came. We paid [the surgeon]1 today.", "Ann came. We paid Ann today."),
        ("[Ann]1 came. [The surgeon's]1 dog sat.", "Ann came. Ann's dog sat."),
        ("[Ann]1 met [Bo]2. We paid [[her]1 son]2 today.", "Ann met Bo. We paid Bo today."),
        ("We know [Ann]1 is [the surgeon]1.", "We know Ann is the surgeon."),
        ("We met [Ann]1, [the surgeon]1, today.", "We met Ann, the surgeon, today."),
        ("[A nurse]1 came. We paid [the woman]1.", "A nurse came. We paid the woman."),
    ],
)
def test_noun_phrases_take_a_proper_name_on_request(marked, expected):
    assert resolve(marked, noun_phrases=True) == expected
    assert resolve(marked).count("surgeon") == marked.count("surgeon")


def test_brackets_keep_every_word():
    marked = "[Ann]1 lost [[her]1 keys]2. [She]1's sure [they]2 fell."
    expected = "Ann lost her [Ann's] keys. She's [Ann] sure they [Ann's keys] fell."
    assert resolve(marked, brackets=True) == expected


@pytest.mark.parametrize("options", [{}, {"brackets": True}, {"noun_phrases": True}])
def test_edits_have_offsets_in_both_texts(options):
    source = predict("😀 We saw [Zoë Lee]1.\r\n[She]1'll feed [[her]1 dogs]2. [The girl]1 loves [them]2.")
    resolved = source.resolved(min_probability=0, **options)
    undone = resolved.text
    for edit in reversed(resolved.edits):
        assert source.text[edit.source_start : edit.source_end] == edit.old
        assert resolved.text[edit.start : edit.end] == edit.new
        assert resolved.source_span(edit.start, edit.end) == (edit.source_start, edit.source_end)
        undone = undone[: edit.start] + edit.old + undone[edit.end :]
    assert undone == source.text != resolved.text
    for word in ("saw", "feed", "loves"):
        start = resolved.text.index(word)
        assert source.text[slice(*resolved.source_span(start, start + len(word)))] == word


def test_only_sure_pronouns_are_replaced():
    prediction = predict("[Ann]1 met [Bob]2. [She]1:99 waved. [He]2:60 sat. [He]2:99 ate.")
    assert prediction.resolved_text() == "Ann met Bob. Ann waved. He sat. He ate."
    assert prediction.resolved_text(min_probability=0.5) == "Ann met Bob. Ann waved. Bob sat. Bob ate."
    with pytest.raises(AdvcorefError, match="95"):
        prediction.resolved(min_probability=95)


def test_a_pronoun_takes_the_nearest_phrase_if_the_name_is_in_doubt():
    prediction = predict("We met [Ann]1. [The nurse]1:50 sat. [She]1 ate.")
    assert prediction.resolved_text() == "We met Ann. The nurse sat. The nurse ate."


@pytest.mark.parametrize(
    "marked",
    [
        "[Acme]1 shall repay [it]1 for that.",
        "[Tom]1 thanked [him]1.",
        "[He]1 is [Tom]1, [he]1 said to [her]1.",
    ],
)
def test_a_link_that_grammar_forbids_is_never_sure(marked):
    assert predict(marked).clusters[0][-1].entity_probability < 0.01


def test_names_made_of_names_stay_short():
    marked = "[Ann]0 left. " + " ".join(f"[[her]{n} cat and [her]{n} dog]{n + 1} left." for n in range(60))
    assert len(resolve(marked)) < 60 * 500


def test_another_language_is_refused():
    with pytest.raises(AdvcorefError, match="fr"):
        resolve("[Anne]1 dort.", "fr")


def test_names_that_hold_each_other_or_look_far_ahead_end():
    assert resolve("[[his]2 wife]1 met [[her]1 husband]2.").count("wife") <= 3
    marked = " ".join(f"[[its]{n + 1} cat]{n} left." for n in range(1500))
    assert len(resolve(marked)) < 1500 * 500


def test_her_against_ontogum_s_gold_tags(corpora, tags_by):
    right = []
    for document in open_corpus("ontogum").documents("dev"):
        hers = [n for n, word in enumerate(document.words) if word.lower() == "her"]
        tags = find_tags(document, [Span(n, n) for n in hers])
        right += [tags[n] == document.syntax[n].xpos for n in hers]
    print(f"{tags_by}: {sum(right)} of {len(right)}")
    assert sum(right) / len(right) >= {"tagger": 0.97, "rules": 0.8}[tags_by]
