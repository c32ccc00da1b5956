"""Tiny offline encoders and models, and the settings that train one in seconds."""

from dataclasses import replace

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from advcoref.adversarial.sets import parse_adversary
from advcoref.adversarial.step import open_probe
from advcoref.core.document import sort_clusters
from advcoref.core.edits import excerpt
from advcoref.data.corpus import open_corpus
from advcoref.model.creation import create_model
from advcoref.model.sites import cut_at
from advcoref.network.architecture import Architecture
from advcoref.network.batching import BATCHINGS
from advcoref.network.span.network import SpanNetwork

SIZES = {
    "segment_length": 48,
    "char_size": 4,
    "char_filters": 6,
    "lstm_size": 12,
    "max_width": 4,
    "antecedents": 8,
    "feature_size": 4,
    "ffnn_size": 16,
}
NO_DROPOUT = {"lexical_dropout": 0, "lstm_dropout": 0, "dropout": 0}


def save_encoder(folder, dropout=0.0):
    """A random two-layer BERT that knows the pronouns, and spells every other word out."""
    letters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
    common = "the he she it they i you we his her its their him them my me a of and to in was said"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters), *common.split()]
    vocabulary = {piece: n for n, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    specials = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=512,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


def documents(count=2, words=40):
    """The openings of some starter documents, one of each genre first."""
    by_genre = {}
    for document in open_corpus("starter").documents("train"):
        by_genre.setdefault(document.genre, []).append(document)
    mixed = [document for group in zip(*by_genre.values(), strict=False) for document in group]
    return [excerpt(document, 0, words + 7 * n) for n, document in enumerate(mixed[:count])]


def architectures(encoder):
    """Between them, every branch of the model. Each reads a test document as one segment."""
    base = {"residual": True, "head_values": "states", "coarse_scorer": "scaled", "string_match": True}
    shapes = {
        "lee2017": {"lstm_layers": 1, "head_values": "inputs", "coarse_scorer": "none", "refinements": 0},
        "lee2018": {"encoder": encoder},
        "base": {**base, "encoder": encoder, "lstm_layers": 1, "refinements": 0},
        "tuned": {**base, "encoder": encoder, "lstm_layers": 0, "tune_encoder": True, "refinements": 2},
        "lora": {**base, "encoder": encoder, "lstm_layers": 0, "tune_encoder": "lora:2", "lora_rank": 2},
    }
    return {name: {**shape, "segment_length": 500} for name, shape in shapes.items()}


def gradients(made, loss):
    """Each trainable parameter's gradient, by name."""
    made.zero_grad()
    loss.backward()
    return {name: p.grad.clone() for name, p in made.named_parameters() if p.requires_grad}


def model(word_vectors=None, train=None, **settings):
    """An untrained model in float64, with every weight random so that no term of it is idle."""
    torch.manual_seed(0)
    architecture = replace(Architecture(**SIZES, **NO_DROPOUT), **settings)
    made = create_model(architecture, train or documents(4), word_vectors)
    if made.encoder:
        made.encoder.start_tuning()
    made.double()
    with torch.no_grad():
        for parameter in made.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
        # Random scores favour one width, and one-word spans alone would leave head attention untested.
        if isinstance(made.network, SpanNetwork):
            made.network.span_encoder.widths.weight.mul_(0.05)
    return made


def head_first(encoder, /, **settings):
    """As `model`, with the network and the switches of the base preset."""
    return model(**architectures(encoder)["base"] | {"network": "head-first", "span_ratio": 0.3} | settings)


def linkable(made, document):
    """`document` with gold chains among the spans that `made` keeps, so that there are links to find."""
    kept = [link.mention for link in made.link([document])[0]]
    return replace(document, clusters=sort_clusters([kept[0::4], kept[1::4]]))


def shrink_blocks(monkeypatch, **sizes):
    monkeypatch.setitem(BATCHINGS, "blocks", BATCHINGS["blocks"]._replace(**sizes))


def whole(made, batch_documents):
    return made.make_batch([(document, 0, len(document.words)) for document in batch_documents])


def encoded(made, batch):
    return made.network.prepare(made.network.read_words(made.features(batch), batch))


def search(made, batch, spec, seed=0):
    """An adversary's probe of the batch, and its perturbation."""
    (adversary,) = parse_adversary(spec).perturbers
    probe = open_probe(cut_at(made, adversary.site, batch), adversary, torch.Generator().manual_seed(seed))
    return probe, probe.checked(adversary.perturb(probe))


def flags(encoder):
    """Arguments for `train` and `ablate`: the base preset on starter, shrunk."""
    sizes = [f"--set=model.{name}={value}" for name, value in SIZES.items() if name != "max_width"]
    # Short windows and float32, so that the few steps of a test learn something, and alike on any processor.
    others = ("schedule.learning_rate=0.01", "schedule.window_words=512", "schedule.weight_decay=0.01")
    settings = [f"--set={setting}" for setting in (*others, "model.encoder_precision=float32")]
    return ["--data", "starter", "--encoder", encoder, *settings, *sizes]
