import gzip
import time

import pytest

from advcoref.core.document import Document, sort_clusters
from advcoref.core.errors import DataError
from advcoref.data import limits, textfile
from advcoref.data.formats import read_documents, write_documents
from advcoref.data.formats.gap import GapExample, read_gap, write_gap
from advcoref.data.textfile import read_lines, read_text

TEXT = "Zoë’s café\n\nsecond line\n"
DOCUMENT = Document("d_0", (("Zoë", "’s", "café"), ("She", "won")), sort_clusters([[(0, 1), (3, 3)]]))
EXAMPLE = GapExample("t-1", "Zoë met Ann. She won.", "She", 13, "Zoë", 0, True, "Ann", 8, False)
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode("utf-8-sig")),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_format_reads_however_it_was_saved(tmp_path, how, caplog):
    def resaved(path):
        path.write_bytes(SAVED[how](path.read_text("utf-8")))
        return path

    for name in ("a.conll", "a.conllu", "a.jsonl"):
        write_documents([DOCUMENT], tmp_path / name)
        assert read_documents(resaved(tmp_path / name)) == [DOCUMENT]
    write_gap([EXAMPLE], tmp_path / "a.tsv")
    assert read_gap(resaved(tmp_path / "a.tsv")) == [EXAMPLE]
    assert caplog.text.count("read as Windows-1252") == (4 if how == "windows" else 0)


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("block", [5, 6, 11, 12, 13, 400])
def test_lines_stream_across_blocks(tmp_path, monkeypatch, how, block):
    monkeypatch.setattr(textfile, "BLOCK_BYTES", block)
    (tmp_path / "a").write_bytes(SAVED[how](TEXT))
    assert list(read_lines(tmp_path / "a")) == ["Zoë’s café", "", "second line"]


def test_line_ends_can_stay_for_offsets(tmp_path):
    (tmp_path / "a").write_bytes("a\r\nb".encode("utf-8-sig"))
    assert read_text(tmp_path / "a", keep_line_ends=True) == "a\r\nb"


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ("é\n".encode() + b"caf\xe9", "a:2: .*UTF-8"),
        (b"ok\n\x81", "a:2: is neither"),
        (b"text text\ntext\0", "a:2: .*zero"),
        ("“Zoë”".encode("utf-16-le"), "a:1: .*zero.*UTF-8"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "incomplete gzip"),
        (b"PK\x03\x04", "Office file"),
    ],
    ids=["mixed", "unknown", "binary", "unmarked", "truncated", "xlsx"],
)
@pytest.mark.parametrize("read", [read_text, lambda path: list(read_lines(path))])
def test_what_is_not_text_is_named(tmp_path, raw, message, read):
    (tmp_path / "a").write_bytes(raw)
    with pytest.raises(DataError, match=message):
        read(tmp_path / "a")


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(DataError, match="cannot be read"):
            read_text(path)


def test_a_gzip_bomb_is_refused_quickly(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"\n" * 2**20) * 2048)
    start = time.process_time()
    for read in (read_text, lambda path: sum(1 for _ in read_lines(path))):
        with pytest.raises(DataError, match="expands more than"):
            read(tmp_path / "a.gz")
    assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("FILE_BYTES", "3 bytes"),
        ("LINE_CHARACTERS", ":1: .*line.* 3"),
        ("DOCUMENT_WORDS", "5 words.* 3"),
        ("WORD_CHARACTERS", " 4 .*'café'"),
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.jsonl"])
def test_limits(tmp_path, monkeypatch, limit, message, name):
    write_documents([DOCUMENT], tmp_path / name)
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(DataError, match=message):
        read_documents(tmp_path / name)


def test_a_book_passes(tmp_path):
    book = Document(
        "book", (("word",) * 20,) * 15_000, sort_clusters([[(at, at) for at in range(0, 300_000, 9)]])
    )
    write_documents([book], tmp_path / "book.conll")
    assert read_documents(tmp_path / "book.conll") == [book]
