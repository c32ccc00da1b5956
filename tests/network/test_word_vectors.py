import gzip

import pytest
import tiny
import torch

from advcoref import AdvcorefError, CorefModel
from advcoref.network.encoder.word_vectors import read_word_vectors

CLEAN = "the 3.0 4.0\ncafé 0 -2\n. . . 1e1 0\n"


@pytest.mark.parametrize(
    "raw",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),  # a timestamp would change the test's id between workers
        CLEAN.replace("\n", " \r\n\r\n").encode(),
        CLEAN.replace(" ", "\t").strip().encode(),
        f"3 2\n{CLEAN}".encode(),
        f"{CLEAN}the 1 1\n".encode(),
    ],
)
def test_ordinary_variants_read_alike(raw, tmp_path):
    (tmp_path / "v.txt").write_bytes(raw)
    table = read_word_vectors(tmp_path / "v.txt")
    assert bytes(table.spellings).decode().split("\n") == ["the", "café", ". . ."]
    assert torch.allclose(table.vectors, torch.tensor([[0.6, 0.8], [0, -1], [1, 0]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1.0 2.0\nb 1.0\n", r"v.txt:2: expected a word and 2 numbers"),
        ("a 1.0 2.0\nb 1.0 2.0 3.0\n", r"v.txt:2: expected a word and 2 numbers"),
        ("a 1,5 2,5\n", r"v.txt:1: expected a word"),
        ("a 1 nan\n", r"v.txt:1: has a number that is not finite"),
        ("5 2\na 1 2\n", r"promises 5 words and has 1"),
        ("\n", r"holds no word vectors"),
    ],
)
def test_faults_are_named(text, message, tmp_path):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(AdvcorefError, match=message):
        read_word_vectors(tmp_path / "v.txt")


def test_a_saved_model_carries_its_vectors(tmp_path):
    (tmp_path / "v.txt").write_text(CLEAN, "utf-8")
    tiny.model(tmp_path / "v.txt").float().save_pretrained(tmp_path / "model")
    (tmp_path / "v.txt").unlink()
    found = CorefModel.from_pretrained(tmp_path / "model").network.words.static(["café", "The", "unseen"])
    assert torch.allclose(found, torch.tensor([[0, -1], [0.6, 0.8], [0, 0]]))
