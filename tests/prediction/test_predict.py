import math
from itertools import count, islice, repeat

import numpy as np
import pytest
import spacy
import tiny
import torch

from advcoref import AdvcorefError, CorefModel, Document
from advcoref.data import limits
from advcoref.data.corpus import open_corpus
from advcoref.integrations.pipeline import CorefPipeline
from advcoref.text import tokens

TEXT = "  😀 Zoë said that she was late.\r\n\r\nHe  told\ther that he knew, and she thanked him.\n"
EVERY_LINK = -1e6


def pairs(prediction):
    return [[(mention.start, mention.end) for mention in cluster] for cluster in prediction.clusters]


def test_offsets_index_the_untouched_text(model):
    prediction = model.predict(TEXT)
    mentions = [mention for cluster in prediction.clusters for mention in cluster]
    assert prediction.text == TEXT
    assert max(mention.start for mention in mentions) > TEXT.index("\r\n")
    for mention in mentions:
        assert TEXT[mention.start : mention.end] == mention.text
        assert "".join(mention.text.split()) == prediction.document.text(mention.words).replace(" ", "")


def test_each_later_mention_has_the_model_s_link(model):
    prediction = model.predict(TEXT, threshold=EVERY_LINK)
    links = {link.mention: link for link in model.link([prediction.document])[0]}
    [cluster] = prediction.clusters
    assert (cluster[0].antecedent, cluster[0].probability) == (None, None)
    for mention in cluster[1:]:
        link = links[mention.words]
        assert (cluster[mention.antecedent].words, mention.probability) == (link.antecedent, link.probability)


def test_a_higher_threshold_keeps_fewer_links(model):
    def links(threshold):
        return sum(len(cluster) - 1 for cluster in model.predict(TEXT, threshold=threshold).clusters)

    assert links(EVERY_LINK) > links(None) == links(model.config.link_threshold) > links(1e6) == 0


def test_documents_give_what_evaluation_scores(model):
    documents = open_corpus("starter").documents("dev")[:3]
    assert [p.document.clusters for p in model.predict(documents)] == model.resolve(documents)


def test_a_list_equals_its_texts_one_by_one(model):
    texts = [TEXT, "", "He left.", "word", "🙂🙂", " \r\n", "\ud83d"]
    assert [pairs(p) for p in model.predict(iter(texts))] == [pairs(model.predict(text)) for text in texts]
    assert model.predict([]) == []
    assert model.predict("").resolved_text() == ""
    assert model.predict(words=[]).clusters == ()


def test_an_iterator_is_read_one_batch_ahead(model):
    read = []

    def endless():
        for number in count():
            read.append(number)
            yield f"He said {number} times that he left."

    predictions = model.predict(endless(), batch_size=3)
    assert not read
    first = list(islice(predictions, 4))
    assert len(read) == 6
    assert list(map(pairs, first)) == list(map(pairs, model.predict([p.text for p in first], batch_size=2)))


def test_a_bad_text_in_a_stream_loses_none_before_it(model):
    predictions = model.predict(iter(["He left.", "She came.", 3]), mentions=repeat([(0, 2)]))
    assert [prediction.strings for prediction in islice(predictions, 2)] == [[["He"]], [["Sh"]]]
    with pytest.raises(AdvcorefError, match="position 2"):
        next(predictions)


def test_a_long_stream_does_not_keep_its_words(model, monkeypatch):
    monkeypatch.setattr("advcoref.model.predicting.REMEMBERED_WORDS", 2)
    list(model.predict(iter(["Zyxwv left."]), batch_size=1))
    assert "Zyxwv" not in tokens._pipeline("en").vocab.strings


def test_nothing_is_truncated(model):
    text = " ".join(word for document in open_corpus("starter").documents("train") for word in document.words)
    text += "\n\nHe said that he left."
    assert max(m.end for cluster in model.predict(text).clusters for m in cluster) > len(text) - 25


def test_words_may_be_flat_or_in_sentences(model):
    sentences = [["He", "left", "."], ["Then", "he", "saw", "New York", "."]]
    speakers = [["A"] * 3, ["B"] * 4 + [None]]
    prediction = model.predict(words=sentences, speakers=speakers, mentions=[(0, 0), (6, 6)])
    assert prediction.text == "He left . Then he saw New York ."
    assert prediction.document.speakers == ("A", "A", "A", "B", "B", "B", "B", None)
    assert [mention.text for cluster in prediction.clusters for mention in cluster] == ["He", "New York"]
    assert model.predict(words=sentences[0]).document.sentences == (("He", "left", "."),)


def test_speakers_by_character_reach_the_model():
    model = tiny.model()  # in a trained one this small, the units that would tell may be dead
    text, mentions = "He left. He stayed.", [(0, 2), (9, 11)]
    same, other = (
        model.predict(text, speakers=[(0, 8, "A"), (9, 19, name)], mentions=mentions, threshold=EVERY_LINK)
        for name in "AB"
    )
    assert other.document.speakers == ("A",) * 3 + ("B",) * 3
    assert same.clusters[0][1].probability != other.clusters[0][1].probability


def test_every_given_mention_comes_back_as_it_was_given(model):
    text = "The very old man from the hills met Annabel, and he left."
    spans = [(49, 51), (0, 31), (36, 39)]  # out of order, wider than the model's spans, and part of a word
    assert model.predict(text, mentions=spans, threshold=1e6).strings == [[text[:31]], ["Ann"], ["he"]]
    assert pairs(model.predict(text, mentions=spans, threshold=EVERY_LINK)) == [sorted(spans)]
    free, empty = model.predict([TEXT, TEXT], mentions=[None, []])
    assert (pairs(free), pairs(empty)) == (pairs(model.predict(TEXT)), [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "words="),
        ({"text": "a", "words": ["a"]}, "words="),
        ({"text": b"bytes"}, "bytes"),
        ({"text": ["fine", ["split", "words"]]}, "position 1.*words="),
        ({"words": "a b"}, "'a b'"),
        ({"words": ["a", 1]}, "1"),
        ({"words": ["a"], "speakers": ["A", "B"]}, "2 speakers"),
        ({"words": ["a"], "mentions": [(0, 1)]}, r"\(0, 1\)"),
        ({"text": "a b", "mentions": [(2, 9)]}, r"\(2, 9\)"),
        ({"text": "a b", "mentions": [(1, 2)]}, "1-2"),
        ({"text": "abc", "mentions": [(0, 1), (0, 2)]}, r"\(0, 2\)"),
        ({"text": "a b", "mentions": ["a"]}, r"\(start, end\)"),
        ({"text": "a b", "speakers": ["Ann", "Bob"]}, r"\(start, end, name\)"),
        ({"text": ["a", "b"], "mentions": [[]]}, "mentions"),
        ({"text": "a", "threshold": math.nan}, "nan"),
        ({"text": ["a"], "batch_size": 0}, "batch_size"),
    ],
)
def test_a_mistake_is_named(model, arguments, message):
    with pytest.raises(AdvcorefError, match=message):
        model.predict(**arguments)


@pytest.mark.parametrize("text", ["a b c d", "a, b, c", Document("d", (tuple("abcd"),))])
def test_a_text_beyond_the_limit_is_refused(model, monkeypatch, text):
    monkeypatch.setattr(limits, "DOCUMENT_WORDS", 3)
    with pytest.raises(AdvcorefError, match="3"):
        model.predict(text)


def test_the_pipeline_gives_predict_s_json(model):
    resolver, expected = CorefPipeline(model=model, device="cpu"), model.predict(TEXT).to_json()
    assert resolver(TEXT) == expected
    assert resolver([TEXT, ""], batch_size=2) == [expected, {"text": "", "clusters": [], "calibrated": True}]
    assert list(resolver(text for text in [TEXT])) == [expected]
    assert resolver(TEXT, threshold=1e6)["clusters"] == []
    with pytest.raises(AdvcorefError, match="threshold"):
        resolver(TEXT, treshold=1)


@pytest.mark.parametrize("with_sentences", [False, True])
def test_the_spacy_component_fills_spans(model, trained_run, tmp_path, with_sentences):
    nlp = spacy.blank("en")
    if with_sentences:
        nlp.add_pipe("sentencizer")
    nlp.add_pipe("advcoref", config={"model": str(trained_run)})
    nlp.to_disk(tmp_path)
    stale = nlp.make_doc(TEXT)
    stale.spans.update({"coref_clusters_99": [], "sc": []})
    doc, empty = spacy.load(tmp_path).pipe([stale, ""])
    groups = [doc.spans[f"coref_clusters_{n}"] for n in range(1, len(doc.spans))]
    assert [[(s.start_char, s.end_char) for s in group] for group in groups] == pairs(model.predict(TEXT))
    assert groups and "sc" in doc.spans and not empty.spans
    assert doc.has_annotation("SENT_START") == with_sentences


def test_words_may_be_numpy_arrays(model):
    sentences = [["He", "said", "that"], ["he", "left", "."]]
    expected = model.predict(words=sentences)
    for words in (np.array(sentences), list(map(np.array, sentences))):
        assert repr(model.predict(words=words).document) == repr(expected.document)
    assert model.predict(words=np.array(sentences[0])).text == "He said that"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_predicts_nearly_alike(model, trained_run, dtype):
    converted = CorefModel.from_pretrained(trained_run)
    converted.half() if dtype == "float16" else converted.to(torch.bfloat16)
    mentions = [(m.start, m.end) for cluster in model.predict(TEXT).clusters for m in cluster]

    def probabilities(predictor):
        return [
            m.probability
            for m in predictor.predict(TEXT, mentions=mentions, threshold=EVERY_LINK).clusters[0][1:]
        ]

    for half in (converted, CorefModel.from_pretrained(trained_run, dtype=dtype)):
        assert half.encoder.transformer.dtype == getattr(torch, dtype)
        assert probabilities(half) == pytest.approx(probabilities(model), abs=0.05)
