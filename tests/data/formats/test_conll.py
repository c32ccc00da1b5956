import re
from dataclasses import replace

import pytest

from advcoref.core.errors import AdvcorefError, DataError
from advcoref.data.formats import read_documents
from advcoref.data.formats.conll import rewrite_words

ONTONOTES = """\
#begin document (bc/show/00/show_0001); part 002
bc/show/00/show_0001   2   0      Ada   NNP  (TOP(S(NP(NP*     -    -   -   Mia_Roy  (PERSON*  (ARG0*  (4|(0
bc/show/00/show_0001   2   1     Byrd   NNP              *     -    -   -   Mia_Roy         *)      *     -
bc/show/00/show_0001   2   2       's   POS              *)    -    -   -   Mia_Roy         *       *     0)
bc/show/00/show_0001   2   3     band    NN              *)    -    -   -   Mia_Roy         *       *)    4)
bc/show/00/show_0001   2   4   toured   VBD          (VP*)  tour   01   -   Mia_Roy         *     (V*)    -
bc/show/00/show_0001   2   5       /.     .             *))    -    -   -   Mia_Roy         *       *     -

bc/show/00/show_0001   2   0      She   PRP   (TOP(FRAG*   -   -   -   -       *   (0)
bc/show/00/show_0001   2   1     Peru   NNP            *   -   -   -   -    (GPE)    -

bc/show/00/show_0001   2   0        #   SYM      (TOP*)   -   -   -   -    *   -

#end document
"""
SENTENCES = (("Ada", "Byrd", "'s", "band", "toured", "."), ("She", "Peru"), ("#",))
CLUSTERS = (((0, 2), (6, 6)), ((0, 3),))
TABS = re.sub(r"(?m)^bc.*", lambda row: "\t".join(row[0].split()), ONTONOTES)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.conll").write_text(text, "utf-8")
        return read_documents(tmp_path / "a.conll", **options)

    return read


def only_columns(*columns, separator="\t"):
    return re.sub(r"(?m)^bc.*", lambda row: separator.join(row[0].split()[at] for at in columns), TABS)


def test_the_shared_tasks_layout(read):
    (document,) = read(ONTONOTES)
    assert (document.doc_key, document.genre) == ("bc/show/00/show_0001_2", "bc")
    assert (document.sentences, document.clusters) == (SENTENCES, CLUSTERS)
    assert document.speakers == ("Mia_Roy",) * 6 + (None,) * 3
    assert document.entities == ((0, 1, "PERSON"), (7, 7, "GPE"))
    assert (document.syntax[4].lemma, document.syntax[4].xpos) == ("tour", "VBD")


@pytest.mark.parametrize(
    "text",
    [
        TABS,
        TABS.replace("\t-\n", "\t_\n"),
        TABS.replace("\t-\n", "\t\n"),
        TABS.replace("\t-\n", "\n"),
        TABS.replace("\n", "\t\n"),
        TABS.replace("\t", " \t"),
        TABS.replace("|", ""),
        re.sub(r" +-\n", "\n", ONTONOTES),
        re.sub(r"(?m)^(bc.*) +(\S+)$", r"\1\t\2", ONTONOTES),
        "\n# a comment\n" + ONTONOTES.replace("\n\n", "\n  \n\n# another one\n"),
        ONTONOTES.replace(
            "#begin document (bc/show/00/show_0001); part 002", "# begin document bc/show/00/show_0001 part 2"
        ),
    ],
    ids=range(11),
)
def test_ordinary_variants_give_the_same_document(read, text, caplog):
    assert read(text) == read(ONTONOTES)
    assert not caplog.text


@pytest.mark.parametrize(
    "columns", [(3, -1), (2, 3, -1), (0, 3, -1), (0, 2, 3, -1), (0, 1, 2, 3, -1), (3, 4, -1)]
)
@pytest.mark.parametrize("separator", ["\t", " "])
def test_narrow_layouts(read, columns, separator):
    (document,) = read(only_columns(*columns, separator=separator))
    assert (document.sentences, document.clusters) == (SENTENCES, CLUSTERS)


@pytest.mark.parametrize("empty", ["\t\n", "\n"])
def test_narrow_layout_with_empty_cells(read, empty):
    (document,) = read(only_columns(2, 3, -1).replace("\t-\n", empty))
    assert (document.sentences, document.clusters) == (SENTENCES, CLUSTERS)


def test_a_narrow_document_with_no_mentions_at_all(read):
    assert read("#begin document (d)\n0\tNo\t\n1\tone\t\n#end document\n")[0].words == ("No", "one")


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("(x); part 000", ["x_0"]),
        ("(x); ", ["x"]),
        ("x", ["x"]),
        ("", ["a", "a-2"]),
        ("(); part 1", ["a", "a-2"]),
    ],
)
def test_headers(read, header, keys):
    text = f"#begin document {header}\n0\tHi\t-\n#end document\n" * len(keys)
    assert [document.doc_key for document in read(text)] == keys


def test_a_file_with_no_header_is_one_document(read):
    assert [(document.doc_key, document.words) for document in read("0\tHi\t(1)\n")] == [("a", ("Hi",))]


def test_repeats_are_repaired_and_shown_unless_the_scorer_asks(read, caplog):
    text = "a\t(7|(3)\nb\t7)\nc\t(3)|(7)|(7)\n"
    assert read(text, repair=False)[0].clusters == (((0, 0), (2, 2)), ((0, 1), (2, 2), (2, 2)))
    assert not caplog.text
    assert read(text)[0].clusters == (((0, 0), (2, 2)), ((0, 1),))
    assert "'c', words 2 to 2 of a. (2 times" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABS.replace("\t0)", "\t-"), r"a.conll:2: .*'\(0'"),
        (TABS.replace("(4|", ""), r"a.conll:5: the bracket '4\)' closes nothing"),
        (TABS.replace("(0)", "zero"), "a.conll:9: .*'zero'"),
        (ONTONOTES.replace("Peru", "New York"), "a.conll:9: .* 12 .* 13"),
        (ONTONOTES[: ONTONOTES.index("VBD")], "a.conll:6: .* 4 columns"),
        (TABS * 2, "a.conll:15: .*a.conll:1"),
        (TABS + "d\t0\t0\tlost\t-\n", "a.conll:15: .*outside"),
        (re.sub(r"(?m)^(bc\S+\t\d\t\d\t)\S+", r"\1[WORD]", TABS), "skeleton2conll.sh"),
        ("\n", "holds no documents"),
    ],
    ids=range(9),
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_a_missing_end_is_shown(read, caplog):
    assert read(TABS.replace("#end document\n", ""))[0].sentences == SENTENCES
    assert "cut short" in caplog.text


@pytest.mark.parametrize("text", [ONTONOTES, TABS], ids=["spaces", "tabs"])
def test_rewriting_changes_words_and_speakers_alone(read, tmp_path, text):
    document, _ = read(text + text.replace("part 002", "part 003"))
    renamed = replace(
        document,
        sentences=(("Ada", "Okafor", *SENTENCES[0][2:]), *SENTENCES[1:]),
        speakers=("Lu_Wen",) * 6 + (None,) * 3,
    )
    rewrite_words([tmp_path / "a.conll"], [renamed], tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text("utf-8") == text.replace("Byrd", "Okafor").replace(
        "Mia_Roy", "Lu_Wen"
    )
    with pytest.raises(AdvcorefError, match="none of the CoNLL files"):
        rewrite_words([tmp_path / "a.conll"], [replace(document, doc_key="other")], tmp_path / "out.conll")
