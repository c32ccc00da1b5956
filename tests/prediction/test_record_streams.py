import gzip
import io
import json
import tracemalloc
from collections import deque
from itertools import islice

import pytest

from advcoref.data import limits
from advcoref.prediction.input_files import Reader

RECORDS = [
    {"id": n, "text": text, "tags": [{"a": n}, {}]} for n, text in enumerate(["Zoë left.", "She\u2028ran."])
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def read(tmp_path, content, name="in.jsonl"):
    (tmp_path / name).write_bytes(content)
    errors = []
    inputs = list(Reader("en", errors.append).read(tmp_path / name))
    return [text.located.fields | {"text": text.located.text} for text in inputs], [
        error.line for error in errors
    ]


@pytest.mark.parametrize("name", ["in.jsonl", "in.txt"])
@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        LINES.replace("\n", "\r").encode(),
        LINES.replace("\n", "\n\ufeff", 1).encode(),
        LINES.replace("\u2028", "\\u2028").encode("cp1252"),
        gzip.compress(LINES.encode(), mtime=0),
        json.dumps(RECORDS, indent=0).encode(),
        "\n".join(json.dumps(record, indent=0) for record in RECORDS).encode(),
    ],
    ids=range(9),
)
def test_every_way_of_saving_gives_the_same_records(tmp_path, content, name):
    assert read(tmp_path, content, name) == (RECORDS, [])


@pytest.mark.parametrize(
    "bad",
    [b'{"text": "cut', b'{"text": "a",', b'{"text": "\xe9"}', b'{"text": "\0"}', b"nonsense", b"x" * 500],
)
def test_a_bad_line_is_named_and_costs_no_other(tmp_path, monkeypatch, bad):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    assert read(tmp_path, LINES.encode() + bad + b"\n" + LINES.encode()) == (RECORDS * 2, [3])


def test_a_bad_first_line_costs_no_other(tmp_path):
    assert read(tmp_path, b"id,text\n" + LINES.encode()) == (RECORDS, [1])


class Endless(io.RawIOBase):
    LINE = b'{"text": "Hi", "genre": "news"}\n'

    def readable(self):
        return True

    def readinto(self, buffer):
        buffer[: len(self.LINE)] = self.LINE
        return len(self.LINE)


def test_an_endless_stream_is_read_in_constant_memory():
    inputs = Reader("en", pytest.fail).read_stdin(io.BufferedReader(Endless()))
    deque(islice(inputs, 300), maxlen=0)
    tracemalloc.start()
    deque(islice(inputs, 300), maxlen=0)
    before = tracemalloc.get_traced_memory()[0]
    deque(islice(inputs, 1000), maxlen=0)
    grown = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    assert grown < 30_000  # keeping even the lines would take 80,000 bytes
