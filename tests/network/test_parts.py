import random
from itertools import accumulate

import pytest
import tiny
import torch
from transformers import AutoTokenizer

from advcoref import AdvcorefError, Document
from advcoref.model.creation import create_model
from advcoref.network.dropout import QuickDropout, dropout_mask
from advcoref.network.encoder.subwords import split_words
from advcoref.network.linking.pair_features import distance_buckets
from advcoref.network.packing import even_ranges
from advcoref.training.config import make_config


def test_dropout_drops_at_its_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    mask = dropout_mask(torch.empty(1001, 999), 0.2)
    assert mask.unique().tolist() == pytest.approx([0, 1.25], abs=1e-4)
    for lane in range(4):  # each quarter of a 64-bit draw
        assert (mask.flatten()[lane::4] == 0).float().mean() == pytest.approx(0.2, abs=0.004)


def test_quick_attention_is_torchs_with_other_masks():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 1, 2, 6, 4).expand(-1, 20000, -1, -1, -1)
    attend = torch.nn.functional.scaled_dot_product_attention
    for mask in (None, torch.arange(6)[None] < 4, torch.randn(6, 6)):
        expected = attend(query, key, value, attn_mask=mask, dropout_p=0.3, scale=0.7)
        with QuickDropout():
            found = attend(query, key, value, attn_mask=mask, dropout_p=0.3, scale=0.7)
        torch.testing.assert_close(torch.std_mean(found, 0), torch.std_mean(expected, 0), atol=0.05, rtol=0)


def test_distance_buckets_are_the_published_ones():
    distances = torch.tensor([0, 1, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 9999])
    assert distance_buckets(distances).tolist() == [0, 1, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]


def test_ranges_cover_everything_and_cut_only_overlong_sentences():
    rng = random.Random(0)
    for _ in range(200):
        lengths = [rng.choice([0, 3, 9, 17, 45]) for _ in range(rng.randrange(12))]
        ranges, ends = even_ranges(lengths, 20), list(accumulate(lengths))
        assert [n for start, stop in ranges for n in range(start, stop)] == list(range(sum(lengths)))
        for start, stop in ranges:
            assert 0 < stop - start <= 20
            assert stop in ends or next(n for n, end in zip(lengths, ends, strict=True) if end > stop) > 20


def test_the_tokenizer_sees_running_text_and_no_word_is_lost(tiny_encoder):
    tokenizer, seen = AutoTokenizer.from_pretrained(tiny_encoder), []

    def spy(texts, **options):
        seen.append(texts)
        return tokenizer(texts, **options)

    spy.unk_token_id = tokenizer.unk_token_id
    words = ("-LRB-", "Jo", "'s", "-RRB-", "\u200b", "[SEP]")
    subwords = split_words([Document("d", (words,))], spy, 50)
    assert seen[0] == [" (", "Jo", "'s", ")", " \u200b", " [SEP]"]
    assert sorted(set(subwords.words[1:-1])) == list(range(len(words)))
    assert (
        subwords.ids.index(tokenizer.sep_token_id) == len(subwords.ids) - 1
    )  # the segment's own, and no word's


def test_encoder_layers_keeps_the_lower_ones(tiny_encoder):
    assert len(tiny.model(encoder=tiny_encoder, encoder_layers=1).encoder.transformer.encoder.layer) == 1


def test_a_frozen_encoder_has_no_dropout_and_a_tuned_one_has(tiny_encoder):
    for tuned in (False, True):
        model = tiny.model(encoder=tiny_encoder, tune_encoder=tuned)
        assert model.encoder.transformer.training == tuned


def test_an_encoder_that_cannot_be_found_is_named():
    with pytest.raises(AdvcorefError, match="Could not load the encoder 'nobody/nothing'"):
        tiny.model(encoder="nobody/nothing")


@pytest.mark.parametrize(
    ("preset", "vectors", "lstm_input", "span"), [("lee2018", 300, 450, 1270), ("lee2017", 350, 500, 1320)]
)
def test_published_sizes(preset, vectors, lstm_input, span, tmp_path):
    """Without ELMo's substitute. 2017's two tables of word vectors are one here."""
    (tmp_path / "glove.txt").write_text("the" + " 0.1" * vectors)
    architecture = make_config({"preset": preset, "model": {"encoder": "none"}}).model
    model = create_model(architecture, tiny.documents(), tmp_path / "glove.txt")
    assert model.network.words.lstm.first.from_input.shape[1] == lstm_input
    assert model.network.mention_scorer.first.weight.shape == (150, span)
    assert model.network.antecedent_scorer.scorer.first.weight.shape == (150, 3 * span + 60)
