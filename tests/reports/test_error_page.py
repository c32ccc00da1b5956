"""The page of errors, in a real browser. It skips without Chromium on the PATH."""

import os
import re
import shutil
from dataclasses import replace
from random import Random

import pytest

from advcoref import Document, Span
from advcoref.api.errors import errors
from advcoref.core.document import sort_clusters
from advcoref.reports.marking import Mark, marked_rows

MARKUP = '</script><!--<img src=x onerror="document.title=1">&amp;'
SENTENCES = (("Ann", "met", "the", "old", "cook", "."), ("She", "thanked", "him", MARKUP), ("It", "rained"))
ANN, COOK, SHE, HIM, IT = (0, 0), (2, 4), (6, 6), (8, 8), (10, 10)
GOLD = sort_clusters([[ANN, SHE], [COOK, HIM]])
ANSWERS = {
    "right": GOLD,
    "bounds": [[ANN, SHE], [(3, 4), HIM, IT]],
    MARKUP: [[ANN, HIM]],
}
STORIES = [
    Document(key, (*SENTENCES, (key,)), GOLD, genre)
    for key, genre in zip(ANSWERS, ("a", "a", MARKUP), strict=True)
]


def flawed(documents):
    by_word = {key.lower(): answer for key, answer in ANSWERS.items()}
    return [by_word[document.words[-1].lower()] for document in documents]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet, chromium_sandbox=not is_root)


@pytest.fixture
def opened(browser, tmp_path):
    page, complaints = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or complaints.append(request.url))

    def open_page(*resolvers, data=STORIES, **options):
        errors(*resolvers, data=data, out=tmp_path, **options)
        page.goto((tmp_path / "errors.html").as_uri())
        return page

    yield open_page
    page.close()
    assert not complaints


def listed(page):
    return page.locator("#documents label span:first-of-type").all_text_contents()


def lit(page, side):
    texts = page.locator(f"#text p:nth-child({side}) mark.lit").all_text_contents()
    return [re.sub(r"\d.*", "", text) for text in texts]


def test_crossing_marks_and_marks_across_rows_are_written_in_pieces():
    marks = [Mark(Span(0, 1), "a", 1), Mark(Span(1, 3), "b", 2)]
    assert marked_rows(["w", "<x>", "y", "."], marks, {2}, [0, 3]) == [
        "<mark a>w <mark b>&lt;x&gt;</mark><sub>1</sub></mark> <mark b><b>y</b></mark>",
        "<mark b>.<sub>2</sub></mark>",
    ]


def test_documents_come_by_cost_and_their_text_stays_text(opened):
    page = opened(flawed)
    assert listed(page) == [MARKUP, "bounds", "right"]
    assert page.text_content("#key") == MARKUP and page.text_content("#text").count(MARKUP) == 4
    assert not page.locator("img").count() and page.title() != "1"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_selecting_a_mention_lights_its_chain_on_both_sides_and_not_by_colour_alone(opened):
    page = opened(flawed)
    page.click("#documents label:has-text('bounds')")
    page.click("#text p:first-child mark:has-text('him')")
    assert (lit(page, 1), lit(page, 2)) == (["the old cook", "him"], ["old cook", "him", "It"])
    assert page.locator("#text small").all_text_contents() == ["bounds", "extra"]
    shadow = "mark => getComputedStyle(mark).boxShadow"
    assert page.eval_on_selector("mark.lit", shadow) != page.eval_on_selector("mark:not(.lit)", shadow)


@pytest.mark.parametrize(
    ("name", "value", "documents", "tags"),
    [
        ("cause", "extra", ["bounds"], ["extra"]),
        ("kind", "noun", [MARKUP, "bounds"], ["missed"]),
        ("genre", "a", ["bounds", "right"], ["bounds", "extra"]),
        ("distance", "1-10", [MARKUP, "bounds"], ["missed", "merged"]),
        ("cause", "split", [], []),
    ],
)
def test_errors_filter(opened, name, value, documents, tags):
    page = opened(flawed)
    page.select_option(f"[name={name}]", value)
    assert (listed(page), page.locator("#text small").all_text_contents()) == (documents, tags)
    page.check("[name=brief]")
    assert page.locator("#text .passage:visible").count() == page.locator("#text .passage:has(small)").count()


def test_the_keyboard_alone_reaches_everything(opened):
    page = opened(flawed)
    press = page.keyboard.press
    page.focus("#order")
    press("Tab")
    press("ArrowDown")
    assert page.text_content("#key") == "bounds"
    for _ in range(5):  # past the two buttons and the two menus
        press("Tab")
    assert lit(page, 1) == lit(page, 2) == ["Ann", "She"]
    press("ArrowDown")
    assert page.text_content("mark:focus").startswith("She")
    press("ArrowRight")
    assert lit(page, 1) == ["the old cook", "him"]
    press("Escape")
    assert not lit(page, 1)
    press("n")
    assert "old cook" in page.text_content("#status")
    press("p")
    assert page.text_content("#key") == MARKUP and "merged" in page.text_content("mark:focus")


def test_clean_stands_beside_changed_text_row_by_row(opened):
    page = opened(flawed, perturbation="upper-case+no-sentences")
    page.click("#documents label:has-text('right')")
    rows = page.locator("#text .passage").evaluate_all(
        "rows => rows.map(r => [...r.children].map(p => p.textContent))"
    )
    assert len(rows) == 4 and all(clean.upper() == changed for clean, changed in rows)
    page.click("#text p:last-child mark:has-text('SHE')")
    assert (lit(page, 1), lit(page, 2)) == (["Ann", "She"], ["ANN", "SHE"])


def test_two_systems_filter_by_who_erred_and_either_side_can_show_the_gold(opened):
    page = opened(lambda documents: [GOLD] * len(documents), flawed)
    page.select_option("[name=maker]", "0 only")
    assert not listed(page)
    page.select_option("[name=maker]", "1 only")
    page.select_option("#right", label="Gold")
    assert listed(page) == [MARKUP, "bounds"] and not page.locator("#text small").count()


def test_350_documents_put_only_one_in_the_page(opened):
    random, clusters = Random(0), [[(n, n) for n in range(first, 200, 40)] for first in range(0, 40, 5)]
    story = Document("", (("it",) * 20,) * 10, sort_clusters(clusters))
    stories = [replace(story, doc_key=f"story {n}") for n in range(350)]
    page = opened(lambda texts: [random.sample(clusters, 5) for _ in texts], data=stories)
    assert len(listed(page)) == 350 and page.locator("mark").count() == 80
