"""Builds a tiny untrained model with another package, in that package's environment.

    python tiny_packages.py NAME FOLDER

It reads a document from FOLDER/text.json. It writes the model to FOLDER/model, and to FOLDER/expected.json
the chains that the package itself finds, as the words of each mention.
"""

import dataclasses
import json
import string
import sys
from pathlib import Path

import torch
import transformers

SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}


def save_encoder(folder, config_class=transformers.BertConfig, **options):
    """Its tokenizer spells every word out, so that subwords and words are numbered differently."""
    letters = string.ascii_lowercase + ".,'"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    config = config_class(vocab_size=len(pieces), pad_token_id=0, **SIZES, **options)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return config


def fastcoref(folder, text, is_lingmess=False):
    import spacy
    from fastcoref.modeling import FCoref, FCorefModel, LingMessCoref, LingMessModel

    if is_lingmess:
        LingMessModel._supports_sdpa = False
        config = save_encoder(folder / "model", transformers.LongformerConfig, attention_window=[16])
    else:
        config = save_encoder(folder / "model")
    config.coref_head = {"max_span_length": 8, "top_lambda": 0.4, "ffnn_size": 16, "dropout_prob": 0}
    config.coref_head["max_segment_len"] = 512
    config.initializer_range = 0.5
    (LingMessModel if is_lingmess else FCorefModel)(config).save_pretrained(folder / "model")
    system = (LingMessCoref if is_lingmess else FCoref)(str(folder / "model"), "cpu", spacy.blank("en"))
    return system.predict(
        " ".join(word for sentence in text["sentences"] for word in sentence)
    ).get_clusters()


def lingmess(folder, text):
    return fastcoref(folder, text, is_lingmess=True)


def maverick(folder, text):
    import pytorch_lightning
    from maverick import Maverick
    from maverick.models.pl_modules import BasePLModule
    from omegaconf import OmegaConf

    save_encoder(folder / "encoder")
    settings = {"_target_": "maverick.Maverick_mes", "huggingface_model_name": str(folder / "encoder")}
    settings |= {"freeze_encoder": False, "span_representation": "concat_start_end"}
    module = BasePLModule(model=OmegaConf.create(settings))  # as its training script passes them
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(module)
    (folder / "model").mkdir()
    trainer.save_checkpoint(folder / "model" / "weights.ckpt", weights_only=True)
    system = Maverick.__new__(Maverick)
    system.device, system.model = "cpu", module.eval().model
    system.tokenizer = system.__get_model_tokenizer__()
    return system.predict(text["sentences"], speakers=text["speakers"], singletons=True)[
        "clusters_token_text"
    ]


def stanza(folder, text):
    import stanza
    from stanza.models.coref.config import Config
    from stanza.models.coref.model import CorefModel
    from stanza.pipeline.coref_processor import extract_text

    save_encoder(folder / "encoder")
    settings = {
        field.name: {int: 8, float: 0.0, bool: False, str: ""}.get(field.type, [])
        for field in dataclasses.fields(Config)
    }
    settings |= {"bert_model": str(folder / "encoder"), "bert_window_size": 512, "device": "cpu"}
    settings |= {"n_hidden_layers": 1, "sp_embedding_size": 64, "tokenizer_kwargs": {}, "full_pairwise": True}
    model = CorefModel(config=Config(**settings), build_optimizers=False)
    model.save_weights(str(folder / "model" / "en" / "coref" / "tiny.pt"), save_optimizers=False)
    processors = {"tokenize": "none", "coref": "tiny"}
    english = {name: {package: {}} for name, package in processors.items()}
    english |= {"lang_name": "English", "default_processors": processors, "packages": {"default": processors}}
    (folder / "model" / "resources.json").write_text(json.dumps({"en": english}), "utf-8")
    pipeline = stanza.Pipeline(
        "en",
        str(folder / "model"),
        processors="tokenize,coref",
        tokenize_pretokenized=True,
        download_method=None,
    )
    document = pipeline(text["sentences"], processors="tokenize")
    for sentence, speakers in zip(document.sentences, text["speakers"], strict=True):
        sentence.speaker = speakers[0]
    return [
        [extract_text(document, found.sentence, found.start_word, found.end_word) for found in chain.mentions]
        for chain in pipeline.processors["coref"].process(document).coref
    ]


if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    torch.manual_seed(0)
    chains = globals()[name](folder, json.loads((folder / "text.json").read_bytes()))
    (folder / "expected.json").write_text(json.dumps(chains), "utf-8")
