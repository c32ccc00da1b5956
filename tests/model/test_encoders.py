"""Each family of encoder works, or is refused at once by name. The models are tiny and random."""

import shutil
from pathlib import Path

import pytest
import sentencepiece
import tiny
import torch
import transformers

from advcoref import AdvcorefError, CorefModel
from advcoref.data.corpus import open_corpus

SMALL = {
    "vocab_size": 400,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
T5 = {"vocab_size": 400, "d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}
FAMILIES = {
    "longformer": {**SMALL, "attention_window": [8, 8], "pad_token_id": 0},
    "xlnet": {"vocab_size": 400, "d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 16},
    "modernbert": {
        **SMALL,
        "pad_token_id": 0,
        "bos_token_id": 2,
        "eos_token_id": 3,
        "cls_token_id": 2,
        "sep_token_id": 3,
    },
    "distilbert": {"vocab_size": 400, "dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 16},
    **dict.fromkeys(("roberta", "deberta-v2", "electra", "albert"), SMALL),
}


def save(folder, network, tokenizer_from=None):
    network.save_pretrained(folder)
    for file in Path(tokenizer_from).glob("tokenizer*") if tokenizer_from else ():
        shutil.copy(file, folder)
    return str(folder)


def family(name, **settings):
    torch.manual_seed(0)
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(name, **settings))


@pytest.mark.parametrize("tuned", [False, True])
@pytest.mark.parametrize("name", FAMILIES)
def test_it_trains_saves_and_ignores_padding(name, tuned, tiny_encoder, tmp_path):
    encoder = save(tmp_path / "encoder", family(name, **FAMILIES[name]), tiny_encoder)
    model = tiny.model(encoder=encoder, encoder_layers=1, tune_encoder=tuned, segment_length=500).float()
    documents = [tiny.documents(1, words)[0] for words in (40, 39)]
    model(tiny.whole(model, [tiny.linkable(model, documents[0])])).loss.backward()
    assert (model.encoder.transformer.get_input_embeddings().weight.grad is not None) == tuned
    model.save_pretrained(tmp_path / "model")
    loaded = CorefModel.from_pretrained(tmp_path / "model").encoder
    together, alone = loaded.features(documents)[40:], model.eval().encoder.features(documents[1:])
    torch.testing.assert_close(together, alone, atol=5e-3, rtol=0)


@pytest.mark.parametrize("name", FAMILIES)
def test_upper_layers_go_on_from_cached_states_or_the_family_is_refused(name, tiny_encoder, tmp_path):
    encoder = save(tmp_path / "encoder", family(name, **FAMILIES[name]), tiny_encoder)
    is_oldest = transformers.__version__.startswith("5.0.")
    if name in ("albert", "longformer", "xlnet") or (name == "modernbert" and is_oldest):
        with pytest.raises(AdvcorefError, match="--tune lora"):
            tiny.model(encoder=encoder, tune_encoder="lora:2")
        return
    model = tiny.model(encoder=encoder, tune_encoder="lora:2").float()
    documents = tiny.documents(2)
    expected = model.encoder(tiny.whole(model, documents))
    model.cache_features()
    torch.testing.assert_close(model.encoder(tiny.whole(model, documents)), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", [transformers.T5Model, transformers.T5EncoderModel])
def test_t5_is_refused_by_name(kind, tiny_encoder, tmp_path):
    with pytest.raises(AdvcorefError, match="is a t5 model, which cannot be the encoder"):
        tiny.model(encoder=save(tmp_path, kind(transformers.T5Config(**T5)), tiny_encoder))


def test_a_family_that_cannot_read_words_is_refused_by_name(tiny_encoder, tmp_path):
    with pytest.raises(AdvcorefError, match="is a vit model, which cannot be the encoder"):
        tiny.model(encoder=save(tmp_path, family("vit", **SMALL), tiny_encoder))


@pytest.mark.parametrize("name", ["roberta", "xlnet", "deberta-v2", "albert", "distilbert"])
def test_a_folder_with_no_tokenizer_is_refused(name, tmp_path):
    with pytest.raises(AdvcorefError, match="has no tokenizer files"):
        tiny.model(encoder=save(tmp_path, family(name, **FAMILIES[name])))


def test_a_tokenizer_stored_only_for_sentencepiece(tmp_path):
    encoder = save(tmp_path, family("albert", **SMALL))
    sentences = (
        " ".join(words).lower()
        for document in open_corpus("starter").documents("train")
        for words in document.sentences
    )
    with (tmp_path / "spiece.model").open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=sentences,
            model_writer=stream,
            vocab_size=300,
            minloglevel=2,
            control_symbols=["[CLS]", "[SEP]", "[MASK]", "<pad>"],
        )
    assert "▁the" in tiny.model(encoder=encoder).encoder.tokenizer.tokenize("the end")


def test_no_kernel_is_ever_fetched(trained_run, tiny_encoder, monkeypatch):
    asked = []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *rest: asked.append(use)
    )
    tiny.model(encoder=tiny_encoder)
    CorefModel.from_pretrained(trained_run, use_kernels=True)
    assert asked == [False, False]
