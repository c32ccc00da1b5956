import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
import tiny
import torch

from advcoref.model import feature_cache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path))
    return lambda: sorted(tmp_path.rglob("*.npy"))


def cached_model(encoder, **settings):
    model = tiny.model(encoder=encoder, **settings)
    model.cache_features()
    return model


def test_caching_changes_no_prediction_and_serves_other_runs(tiny_encoder, cache):
    expected = tiny.model(encoder=tiny_encoder).link(tiny.documents())
    assert cached_model(tiny_encoder).link(tiny.documents()) == expected
    other = cached_model(tiny_encoder)
    other.encoder.transformer.register_forward_hook(lambda *_: pytest.fail("the encoder ran again"))
    assert other.link([replace(document, doc_key="renamed") for document in tiny.documents()]) == expected


def test_other_weights_layers_or_text_get_their_own_entries(tiny_encoder, cache):
    document = tiny.documents(1)[0]
    changed = cached_model(tiny_encoder)
    with torch.no_grad():
        changed.encoder.transformer.encoder.layer[0].output.dense.weight[0, 0] += 1
    for model in (cached_model(tiny_encoder), changed, cached_model(tiny_encoder, mixed_layers=1)):
        model.link([document])
    changed.link([replace(document, sentences=(("Someone", *document.words[1:]),))])
    assert len(cache()) == 4


@pytest.mark.parametrize("keep", [0, 20, -1])
def test_a_truncated_entry_is_made_again(tiny_encoder, cache, keep):
    model, documents = cached_model(tiny_encoder), tiny.documents(1)
    expected, (entry,) = model.link(documents), cache()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:keep])
    assert model.link(documents) == expected
    assert entry.read_bytes() == whole


def test_the_least_recently_used_go_when_the_limit_is_reached(tiny_encoder, cache, monkeypatch, cli):
    first, second, third = tiny.documents(3)
    for age, document in enumerate((first, second)):
        known = set(cache())
        cached_model(tiny_encoder).link([document])
        (entry,) = set(cache()) - known
        os.utime(entry, (age, age))
    cached_model(tiny_encoder).link([first])
    monkeypatch.setenv("ADVCOREF_CACHE_GB", str(2.5 * entry.stat().st_size / 1e9))
    (model := cached_model(tiny_encoder)).link([third])
    assert model.feature_cache.missing([first, second, third]) == [second]
    assert cli("cache", "--clear").status == 0
    assert not cache()


def test_two_runs_that_start_together_encode_once(tiny_encoder, cache):
    models, encoded, ready = [cached_model(tiny_encoder) for _ in range(2)], [], Barrier(2)

    def fill(model):
        encode = model.feature_cache._encode
        model.feature_cache._encode = lambda documents: (
            encoded.extend(documents),
            time.sleep(0.2),
            encode(documents),
        )
        ready.wait()
        model.feature_cache.fill(tiny.documents(3))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill, models))
    assert encoded == tiny.documents(3)


def test_two_runs_share_the_encoding_and_neither_waits(tiny_encoder, cache, monkeypatch):
    monkeypatch.setattr(
        feature_cache, "PIECE_WORDS", max(len(document.words) for document in tiny.documents(2))
    )
    models, encoded, both = [cached_model(tiny_encoder) for _ in range(2)], [], Barrier(2, timeout=20)

    def fill(model):
        encode = model.feature_cache._encode
        model.feature_cache._encode = lambda documents: (
            encoded.extend(documents),
            both.wait(),
            encode(documents),
        )
        model.feature_cache.fill(tiny.documents(2))
        return model.feature_cache.missing(tiny.documents(2))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fill, models)) == [[], []]
    assert sorted(document.doc_key for document in encoded) == [
        document.doc_key for document in tiny.documents(2)
    ]
