import csv
import gzip
import io
from functools import partial

import pandas as pd
import pytest
from datasets import Dataset, DatasetDict

from advcoref import AdvcorefError
from advcoref.integrations.pipeline import CorefPipeline
from advcoref.prediction.input_files import Reader

TEXTS = ['"Zoë," he said, "is here."\nShe waved to him.', "", "Bob returned it; he says it leaks."]
COLUMNS = {"id": ["1", "2", "3"], "review": TEXTS, "mentions": ["@a", "", "@b"]}
FIELDS = [{"id": "1", "mentions": "@a"}, {"id": "2", "mentions": ""}, {"id": "3", "mentions": "@b"}]


def saved(delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(
        [COLUMNS, *zip(*COLUMNS.values(), strict=True)]
    )
    return text.getvalue()


def read(tmp_path, content, name="a.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    errors = []
    rows = list(Reader("en", errors.append, **options).read(tmp_path / name))
    return [row.located.text for row in rows], [row.located.fields for row in rows], errors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", saved().encode("utf-8-sig")),
        ("a.csv", saved(";", quoting=csv.QUOTE_ALL).encode("cp1252")),
        ("a.CSV", f"Reviews,,\n\n{saved()},,\n"),
        ("a.csv", f"sep=;\n{saved(';')}"),
        ("a.csv", saved(lineterminator=",\n")),
        ("a.tsv", saved("\t").encode("utf-16")),
        ("a.csv.gz", gzip.compress(saved().encode())),
    ],
    ids=range(7),
)
def test_each_row_is_a_text_with_its_other_columns(tmp_path, name, content):
    assert read(tmp_path, content, name) == (TEXTS, FIELDS, [])
    assert read(tmp_path, content, name, text_column="Review") == (TEXTS, FIELDS, [])


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        (
            "a.tsv",
            'id\ttext\n1\t"Go," he said.\n2\t"Never closed\n3\tEnd',
            ['"Go," he said.', '"Never closed', "End"],
        ),
        ("a.csv", "text\nAnn, a nurse, left.\nHi.", ["Ann, a nurse, left.", "Hi."]),
        ("a.csv", "body\nAnn left, and ran.\nBo sat, and ate.", ["Ann left, and ran.", "Bo sat, and ate."]),
        (
            "a.csv",
            "1,Ann said that she left.\n2,Bo said that he ran.",
            ["Ann said that she left.", "Bo said that he ran."],
        ),
        ("a.txt", "id,text\n1,Hi", ["Hi"]),
        ("a.txt", "He read, text in hand.\nThen, he left.", ["He read, text in hand.\nThen, he left."]),
        ("a.csv", f"id,text\n1,{'word ' * 30_000}", ["word " * 30_000]),
    ],
    ids=range(7),
)
def test_tables_as_people_type_them(tmp_path, name, content, texts):
    assert read(tmp_path, content, name)[::2] == (texts, [])


def test_a_row_that_an_unquoted_comma_would_cut_short_is_named(tmp_path):
    texts, _, errors = read(tmp_path, "id,text\n1,Hi\n2,Ann, a nurse\n3,Bye\n")
    assert (texts, [error.line for error in errors]) == (["Hi", "Bye"], [3])


@pytest.mark.parametrize("wanted", [None, "txet"])
def test_an_unclear_column_is_asked_for(tmp_path, wanted):
    content = "question,answer\nWho is it that left?,It is Ann who left.\n"
    texts, _, (error,) = read(tmp_path, content, text_column=wanted)
    assert not texts and all(word in str(error) for word in ("--text-column", "question", "answer"))


def rows(columns):
    return pd.DataFrame(columns).to_dict("records")


def stream(columns):
    return Dataset.from_dict(columns).to_iterable_dataset()


@pytest.mark.parametrize(
    "table", [partial(pd.DataFrame, index=[7, 5, 3]), dict, Dataset.from_dict, rows, stream]
)
def test_python_s_tables_give_a_prediction_for_each_row(model, table):
    expected = model.predict(TEXTS)
    predictions = list(model.predict(table(COLUMNS | {"review": [text or None for text in TEXTS]})))
    assert predictions == expected and any(prediction.clusters for prediction in expected)
    assert [prediction.fields for prediction in predictions] == FIELDS
    answers = list(CorefPipeline(model, device="cpu")(table(COLUMNS), text_column="review"))
    assert answers == [fields | one.to_json() for fields, one in zip(FIELDS, expected, strict=True)]


def test_a_series_a_record_and_a_corpus(model):
    series = pd.Series([TEXTS[0], None], index=[3, 1])
    assert model.predict(series) == model.predict([TEXTS[0], ""])
    assert len(CorefPipeline(model, device="cpu")(series)) == 2
    assert model.predict({"text": TEXTS[0], "tags": ["a"]}) == model.predict(TEXTS[0])
    assert model.predict(Dataset.from_dict({"sentences": [[["He", "left"]]]}))[0].text == "He left"


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({"a": TEXTS, "b": TEXTS}, "text_column"),
        ({"first": TEXTS[0], "second": TEXTS[2]}, "values"),
        ({"text": TEXTS, "id": [1]}, "length"),
        (DatasetDict(train=Dataset.from_dict(COLUMNS)), "train"),
        ([{"text": "a"}, {"body": "b"}], "position 1"),
    ],
)
def test_a_table_without_a_clear_column_says_what_to_pass(model, table, advice):
    with pytest.raises(AdvcorefError, match=advice):
        model.predict(table)
