import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from marked import predict

from advcoref.prediction.inputs import locate

CLEAN = "Staff news\n\nAnn Marshall left the office. She said that he was fine, and he thanked her."
SAVED = {
    "html": "<h2>Staff news</h2><p><b>Ann Marshall</b> left <a href='/it'>the office</a>. She said that "
    "<i>he</i> was fine,<script>if (it < he) {}</script> and he thanked&nbsp;her.</p><!-- she -->",
    "indented html": "<!DOCTYPE html>\n<h2>\n Staff news\n</h2>\n<p>\n <b>\n  Ann Marshall\n </b>\n left the "
    "office. She said that he was fine, and he thanked her.\n</p>\n<pre>it\n\n<b>he</b></pre>",
    "markdown": "## Staff news\r\n**Ann Marshall** left [the office](https://a.org/it 'she'). She said "
    "that\r\n_he_ was fine, ![her](a.png) and he thanked her.\r\n\r\n```\r\nfor it in them:\r\n```\r\n",
    "quoted list": "> - Staff news\n> - Ann Marshall left the [office][1]. She said `a = it` that he\n"
    ">   was fine, and he thanked her.\n\n[1]: https://a.org/it",
    "table": "| Staff news | Ann Marshall left the office. She said that he was fine, and he thanked her. |"
    "\n|--|--|",
    "front matter": f"---\ntitle: It\n---\n# {CLEAN}",
    "review": CLEAN.replace("\n", "<br />"),
    "pdf": "Staff news\n\nAnn Mar-\nshall left the of-\r\n  ﬁce. She said that\n\n12\n\n\fhe was ﬁne, and he "
    "than\xadked her.",
}


def sentences(text, **options):
    return [" ".join(words) for words in locate(text, "en", **options).document.sentences]


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_text_gives_the_chains_of_its_clean_form(model, text):
    prediction, clean = model.predict(text, threshold=-99), model.predict(CLEAN, threshold=-99)
    assert prediction.document == clean.document and clean.clusters
    assert prediction.text == text
    assert [[" ".join(name.split()) for name in chain] for chain in prediction.strings] == clean.strings
    assert prediction.entities() == clean.entities()
    for word, (start, end) in zip(prediction.document.words, prediction.offsets, strict=True):
        assert text[start:end] == word or word in ("Marshall", "office", "fine", "thanked")
    assert all(text[m.start : m.end] == m.text for cluster in prediction.clusters for m in cluster)


@pytest.mark.parametrize(
    "prose",
    [
        "If a<b and c>d, then 2*3*4 < 5 * 6, f**k, s**t.",
        "Write to <name> or snake_case_word & co.",
        "``Hi,'' he said, ``bye.'' `Don't,' she said, `go.'",
        "He [sic](really) left.\n\n    An indented paragraph.\n\n~~~\n\nA new scene.",
        "[Ann]: Hello.\n\n[Bob]: Hi.",
    ],
)
def test_prose_that_only_looks_like_markup_is_read_whole_even_beside_real_markup(prose):
    expected = sentences(prose, markup="none")
    assert sentences(prose) == expected
    assert sentences(f"*Sigh*\n\n{prose}") == ["Sigh", *expected]


def test_a_tag_that_is_never_closed_hides_nothing():
    assert sentences("Use the <script> tag. It works.")[-1] == "It works ."


def test_markup_can_be_named():
    assert sentences("A\n\n    b = c", markup="markdown") == ["A"]
    assert sentences("<x-y>A</x-y> *b*", markup="html") == ["A * b *"]
    assert sentences("**A**", markup="none") == ["* * A * *"]


def test_a_mention_that_the_caller_put_in_code_comes_back(model):
    assert model.predict("Run `a b` now.", mentions=[(5, 8)]).strings == [["a b"]]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("a well-\nknown so-\nlution", "a well-known solution"),
        ("Lee-\nOrtiz and Mc-\nDonald of UNES-\nCO", "Lee-Ortiz and McDonald of UNESCO"),
        ("a mother-\nin-law, 1990-\n1995", "a mother-in-law, 1990-1995"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("a data-\nset, and a data-set", "a data-set, and a data-set"),
    ],
)
def test_a_compound_keeps_its_hyphen(broken, whole):
    assert locate(broken, "en").prose.text == whole


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("<p>[Lena <b>Fischer]1</b> sat. <i>[She]1</i>'ll go.</p>", "<i>Lena Fischer</i> will go.</p>"),
        ("<p>[AT&amp;T]1 grew. We like [it]1.</p>", "We like AT&amp;T.</p>"),
        ("**[Lena** Fischer]1 sat. See ⟦[her]1 page⟧(/a).", "See [Lena Fischer's page](/a)."),
        ("# A\n[The `__init__` hook]1 ran. [It]1 ended.", r"The \_\_init\_\_ hook ended."),
        ("We heard [Thomas Mar-\nshall]1. [He]1 sat.", "shall. Thomas Marshall sat."),
        ("[Ann]1 came. We paid [the **surgeon]1** today.", "We paid the **surgeon** today."),
        ("[Ann]1 came. See ⟦[her]1⟧.\n\n⟦her⟧: https://a.org", "See [her].\n\n[her]: https://a.org"),
    ],
)
def test_a_name_holds_no_markup_and_breaks_none(marked, expected):
    prediction = predict(marked)
    resolved = prediction.resolved_text(min_probability=0, noun_phrases=True)
    assert resolved.endswith(expected)
    before, after = (MarkdownIt().render(text).count("<") for text in (prediction.text, resolved))
    assert before == after


PIECES = [*"*_`[]()<>|#-\\&;\n\r\f\0 ab.ﬁ\xad", "\n\n", "-\n", "```", "](/a)", "&lt;"]
PIECES += ["<b>", "</b>", "<code>", "</code>", "<!["]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["auto", "html", "markdown"]))
def test_offsets_are_in_order_whatever_the_text(pieces, markup):
    located = locate(text := "".join(pieces), "en", markup=markup)
    bounds = [0, *(bound for word in located.offsets for bound in word), len(text)]
    assert bounds == sorted(bounds)
    for word, (start, end) in zip(located.document.words, located.offsets, strict=True):
        letters = iter(text[start:end].replace("ﬁ", "fi").replace("&lt;", "<"))
        assert all(letter in letters for letter in word) or text[start:end] == "ﬁ"


@pytest.mark.parametrize("piece", ["<a ", "<!-- > ", "[a](", "*a ", "<code>a "])
def test_unfinished_markup_takes_no_quadratic_time(piece):
    locate("", "en")
    started = time.process_time()
    for markup in ("auto", "html"):
        locate(f"**A** {piece * 10_000}", "en", markup=markup)
    assert time.process_time() - started < 10
