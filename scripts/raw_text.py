"""What a model loses on raw text, against OntoGUM's own words: python scripts/raw_text.py MODEL [SPLIT]"""

import argparse
import re
from dataclasses import replace

from advcoref.core.document import Document
from advcoref.data.corpus import open_corpus
from advcoref.data.offsets import on_common_words
from advcoref.evaluation import evaluate_documents
from advcoref.model.placement import load_model
from advcoref.scoring.clusters import score_documents


def raw_text(document: Document) -> str:
    """Its sentences as they were written, with a blank line before each paragraph or new speaker."""
    assert document.conllu
    text, speaker = "", None
    for sentence in document.conllu.text.strip().split("\n\n"):
        comments = dict(re.findall(r"^# (\w+)(?: = (.*))?$", sentence, re.MULTILINE))
        is_new = "newpar" in comments or comments.get("speaker") != speaker
        text, speaker = text + ("\n\n" if is_new else " ") + comments["text"], comments.get("speaker")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("split", nargs="?", default="test")
    options = parser.parse_args()
    model, gold = load_model(options.model), open_corpus("ontogum").documents(options.split)
    bare = [replace(document, genre=None, speakers=None) for document in gold]
    for title, documents in (("words, speakers and genre", gold), ("words alone", bare)):
        print(f"{evaluate_documents(model.resolve, documents).scores['conll_f1']:.2f}  {title}")
    found = [
        replace(model.predict(raw_text(document)).document, doc_key=document.doc_key) for document in gold
    ]
    print(f"{score_documents(*on_common_words(gold, found)).scores()['conll_f1']:.2f}  raw text")


main()
