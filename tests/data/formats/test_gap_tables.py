import unicodedata

import pytest

from advcoref.core.errors import DataError
from advcoref.data.formats.delimited import whole_number
from advcoref.data.formats.gap import COLUMNS, GapExample, read_gap
from advcoref.data.formats.gap_answers import read_gap_answers

TEXT = '"Go", Zoë told Ann; she went.'
EXAMPLE = GapExample("t-1", TEXT, "she", 20, "Zoë", 6, False, "Ann", 15, True, "url")
ROW = ("t-1", TEXT, "she", "20", "Zoë", "6", "FALSE", "Ann", "15", "TRUE", "url")
CLEAN = "\t".join(COLUMNS) + "\n" + "\t".join(ROW) + "\n"


def spreadsheet(delimiter, order=range(11)):
    return "".join(
        delimiter.join('"' + row[at].replace('"', '""') + '"' for at in order) + "\r\n"
        for row in (COLUMNS, ROW)
    )


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "a.tsv").write_bytes(text.encode())
        return tmp_path / "a.tsv"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        spreadsheet("\t"),
        spreadsheet(","),
        "sep=;\n" + spreadsheet(";"),
        spreadsheet(",", range(10, -1, -1)),
        "My sample,,\n\n" + spreadsheet(",") + ",,,,\n",
        CLEAN.replace("FALSE", "0").replace("TRUE", "True"),
        CLEAN.replace("\t20\t", "\t20.0\t"),
        CLEAN.replace("A-offset", "a_offset").replace("\n", "\tnote\n"),
        CLEAN.partition("\n")[2],
        CLEAN.replace("\t", "\t "),
        unicodedata.normalize("NFD", CLEAN),
    ],
    ids=range(12),
)
def test_as_spreadsheets_save_it(saved, text):
    assert read_gap(saved(text)) == [EXAMPLE]


def test_no_labels(saved):
    (example,) = read_gap(saved(spreadsheet(",", [0, 1, 2, 3, 4, 5, 7, 8])))
    assert (example.a_coref, example.b_coref, example.gender) == (None, None, "feminine")


def test_numbers():
    assert {
        whole_number(cell) for cell in ("1218", "1,218", "1.218", "1\xa0218", "1218,00", "1.218E+03")
    } == {1218}
    assert {whole_number(cell) for cell in ("", "1.5", "-1", "nan", "inf", "ten")} == {None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN.replace("\t15\t", "\t14\t"),
            ":2: B-offset 14 .*' An'.*'Ann'.* 15",
        ),
        (CLEAN.replace("FALSE", "maybe"), ":2: A-coref is 'maybe'"),
        (CLEAN.replace("she", "one"), ":2: Pronoun is 'one'"),
        (CLEAN.replace("\tA-offset", "\tstart"), ":1: .*A-offset"),
        (CLEAN + "\t".join(ROW), ":3: .*'t-1'.* 2"),
        (CLEAN.replace("\t", ","), ":2: .*12 cells"),
        ("", "holds no examples"),
    ],
    ids=range(7),
)
def test_faults_name_their_line(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_gap(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "t-1\tFALSE\tTRUE\n",
        "t-1;0;1;sure",
        "Results\t\t\nt-1\tfalse\ttrue\n",
        "B,ID,A\nTrue,t-1,False\n",
        "t-1\tFALSE\tTRUE\nt-1\tTRUE\tTRUE\n",
        CLEAN,
    ],
    ids=range(6),
)
def test_answers(saved, text):
    assert read_gap_answers(saved(text)) == {"t-1": (False, True)}


@pytest.mark.parametrize("text", ["ID,A,B\nt-1,0.9,0.1\n", "t-0\tTRUE\tTRUE\nt-1\tTRUE\n"])
def test_bad_answers_name_their_line(saved, text):
    with pytest.raises(DataError, match=r"a\.tsv:2: "):
        read_gap_answers(saved(text))


@pytest.mark.parametrize(
    "text", ["t-1 FALSE TRUE\n", " t-1   FALSE  TRUE \n", "t-1\tFALSE TRUE\n", "ID B A\nt-1 TRUE FALSE\n"]
)
def test_answers_parted_by_spaces(saved, text):
    assert read_gap_answers(saved(text)) == {"t-1": (False, True)}
