from dataclasses import replace

import pytest
import tiny
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from advcoref.core.document import Document
from advcoref.network.encoder.casing import recase


@pytest.fixture(scope="module")
def tokenizer():
    """Its vocabulary runs from the commonest word down. Any other word is its rarest."""
    words = ["the", "I", "met", "in", "and", "Oslo", "NASA", "she", "left", *map(str, range(200)), "[UNK]"]
    made = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    made.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=made)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SHE AND I MET NASA IN OSLO .|SHE LEFT", "She and I met NASA in Oslo .|She left"),
        ("she and i met nasa in oslo", "She and I met NASA in Oslo"),
        ("THE ZORK MET IN OSLO|she left in Oslo", "The zork met in Oslo|she left in Oslo"),
        ("NASA IN OSLO|Then she left", "NASA IN OSLO|Then she left"),
        ("1 2 3 4 5|東京 に 行く よ", "1 2 3 4 5|東京 に 行く よ"),
    ],
)
def test_caseless_text_gets_its_usual_case_and_other_text_stays(tokenizer, text, expected):
    document, wanted = (
        Document("d", tuple(tuple(s.split()) for s in t.split("|"))) for t in (text, expected)
    )
    assert recase(document, tokenizer) == wanted == recase(wanted, tokenizer)


@pytest.mark.parametrize("cached", [False, True])
def test_capitals_and_lower_case_are_read_alike_and_come_back_as_they_were(tiny_encoder, cached):
    model, (document,) = tiny.head_first(tiny_encoder, recase=True).float(), tiny.documents(1)
    if cached:
        model.cache_features()
    upper, lower = (
        replace(document, sentences=tuple(tuple(map(case, words)) for words in document.sentences))
        for case in (str.upper, str.lower)
    )
    assert model.link([upper]) == model.link([lower])
    text = " ".join(upper.words)
    mentions = [mention for cluster in model.predict(text, threshold=-50).clusters for mention in cluster]
    assert mentions and all(mention.text == text[mention.start : mention.end] for mention in mentions)
