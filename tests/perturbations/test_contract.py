from dataclasses import dataclass, replace
from pathlib import Path
from random import Random, random

import pytest

from advcoref import AdvcorefError, Document, Edit, Perturbation, Span
from advcoref.core.document import sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.perturbations import builtin
from advcoref.perturbations.sets import PERTURBATIONS, map_back, measure_change, parse_perturbation
from advcoref.testing import check_perturbation
from advcoref.text.pipelines import load_pipeline

NEED_LISTS = {"misspellings", "names-by-origin", "gender-swap"}
WORDS = """Mary John Smith Robert Anna Lee Mr. he she her his him herself they it is has 's sings woman king
    the a receive because London , . ( ) " - I É 😀 % #""".split()  # noqa: SIM905


@pytest.fixture(params=PERTURBATIONS.names())
def name(request):
    if request.param in NEED_LISTS:
        request.getfixturevalue("corpora")
    return request.param


def random_document(draw, key):
    """Mentions nest, cross, span sentences and consist of punctuation."""
    sentences = tuple(tuple(draw.choices(WORDS, k=draw.randint(1, 12))) for _ in range(draw.randint(1, 5)))
    size = sum(map(len, sentences))
    spans = list(
        {Span(at, min(at + draw.choice([0, 0, 1, 3]), size - 1)) for at in draw.choices(range(size), k=8)}
    )
    speakers = tuple(draw.choice(["A", "Mary", None]) for sentence in sentences for _ in sentence)
    chains = sort_clusters(spans[n::3] for n in range(3))
    return Document(key, sentences, chains, speakers=draw.choice([speakers, None]))


def assert_labels_survive(originals, changed):
    assert sorted(number for change in changed for number in change.word_maps) == list(range(len(originals)))
    for change in changed:
        document, given = change.document, [originals[number] for number in change.word_maps]
        assert list(map(len, document.clusters)) == [
            len(chain) for original in given for chain in original.clusters
        ]
        assert len(document.mentions) == sum(len(original.mentions) for original in given)
        assert all(0 <= start <= end < len(document.words) for start, end in document.mentions)
        assert len(document.speakers or document.words) == len(document.words)
        assert all(document.sentences)
    restored = map_back(originals, changed, [change.document.clusters for change in changed])
    assert restored == [original.clusters for original in originals]


def test_every_built_in_file_is_installed():
    files = {path.stem for path in Path(builtin.__file__).parent.glob("[a-z]*.py")}
    assert {name.replace("-", "_") for name in PERTURBATIONS.names()} == files


def test_each_keeps_the_contract(name):
    accented = [Document("a", (("Un", '"', "café", '"'),))]  # the starter corpus has no accents
    check_perturbation(name, accented if name == "no-diacritics" else None)


def test_every_mention_and_chain_survives_alone_and_in_combination(name):
    if name == "rename" and not load_pipeline("en"):
        pytest.skip("needs en_core_web_sm, to find the names in documents that label none")
    draw = Random(name)
    documents = [random_document(draw, str(number)) for number in range(40)]
    others = ("transcript", "disfluencies:rate=0.5", "distractor", "concatenate:size=3")
    for spec in (name, f"{name}+{draw.choice(others)}", f"{draw.choice(others)}+{name}"):
        assert_labels_survive(documents, parse_perturbation(spec).apply(documents, seed=draw.randrange(9)))


def test_a_document_changes_alike_in_any_company_and_otherwise_under_another_seed():
    documents, typos = open_corpus("starter").documents("dev"), parse_perturbation("typos")
    together = typos.apply(documents)[3].document
    assert together == typos.apply(documents[3:4])[0].document != typos.apply(documents, seed=1)[3].document


def test_a_higher_rate_only_adds_edits():
    documents = open_corpus("starter").documents("dev")[:1]
    none, low, high = (
        set(parse_perturbation(f"typos:rate={r}").apply(documents)[0].edits) for r in (0, 0.1, 0.3)
    )
    assert set() == none < low < high


def test_the_extent_counts_replaced_deleted_and_inserted_words():
    documents = [
        Document("a", (("Ann", "left", "early", "."),)),
        Document("b", (("so", "be", "it", "then"),)),
    ]
    extent = measure_change(documents, parse_perturbation("transcript").apply(documents))
    assert extent == {"changed_words": 25, "changed_documents": 50}
    extent = measure_change(documents, parse_perturbation("disfluencies:rate=1").apply(documents))
    assert extent == {"changed_words": 100 * 5 / 8, "changed_documents": 100}


class DeletesEverything(Perturbation):
    def edits(self, document, random):
        return (Edit.replace(n) for n in range(len(document.words)))


class Unseeded(Perturbation):
    def edits(self, document, _):
        return [Edit.insert(0, str(random()))]


class Overlaps(Perturbation):
    def edits(self, document, random):
        return [Edit(0, 2, ["a", "b"]), Edit(1, 3, ["c", "d"])]


class NeedsAWord(Perturbation):
    def edits(self, document, random):
        return [Edit.replace(0, document.words[0] + "!")]


@dataclass(frozen=True)
class ForgetsChains(Perturbation):
    def apply(self, documents, seed):
        return super().apply([replace(document, clusters=()) for document in documents], seed)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (DeletesEverything, "mention"),
        (ForgetsChains, "mention"),
        (Unseeded, "random"),
        (Overlaps, "overlap"),
        (NeedsAWord, "IndexError"),
        (Perturbation, "nothing"),
    ],
)
def test_the_check_names_what_is_wrong(kind, message):
    with pytest.raises(AssertionError, match=message):
        check_perturbation(kind())


@pytest.mark.parametrize(
    ("spec", "message"),
    [("typo", "'typos'"), ("typos:rate=2", "rate"), ("typos:size=1", "size")],
)
def test_mistakes_in_a_spec(spec, message):
    with pytest.raises(AdvcorefError, match=message):
        parse_perturbation(spec)


def test_the_manual_s_example_keeps_the_contract(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "perturbations.md").read_text("utf-8")
    (tmp_path / "shout.py").write_text(manual.split("```python\n")[-1].partition("```")[0], "utf-8")
    check_perturbation(f"{tmp_path}/shout.py:Shout:marks=2,rate=0.5")
    assert all(f"`{name}`" in manual for name in PERTURBATIONS.names())
