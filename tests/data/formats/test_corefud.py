import re
from dataclasses import replace

import pytest
from udapi.core.document import Document as UdapiDocument

from advcoref.core.edits import with_prediction
from advcoref.data.formats import read_documents, write_documents
from advcoref.perturbations.sets import parse_perturbation


@pytest.fixture(params=["es", "en"])
def gold(request, corpora):
    return next((corpora / "corefud" / "data" / request.param).glob("*/*.conllu"))


def without_coreference(path):
    text = re.sub(r"(?:Entity|Bridge|SplitAnte)=[^|\n]*\|?|# global.Entity.*", "", path.read_text("utf-8"))
    return re.sub(r"(\||(?<=\t)_)$", "", text, flags=re.MULTILINE)


def test_converted_gold_is_the_same_file(cli, gold, tmp_path):
    assert cli("data", "convert", gold, tmp_path / "copy.conllu").status == 0
    assert (tmp_path / "copy.conllu").read_bytes() == gold.read_bytes()


def test_predictions_change_only_the_coreference_and_get_corefud_s_own_heads(gold, tmp_path):
    out = tmp_path / "predicted.conllu"
    write_documents([with_prediction(document, document.clusters) for document in read_documents(gold)], out)
    assert without_coreference(out) == without_coreference(gold)
    ours, theirs = (
        {
            (mention.head.root.sent_id, mention.span): mention.head.ord
            for mention in UdapiDocument(str(path)).coref_mentions
        }
        for path in (out, gold)
    )
    assert not any("," in span for _, span in ours)  # an empty node inside a mention is part of it
    agreeing = sum(theirs.get(place) == head for place, head in ours.items())
    assert agreeing > 0.99 * len(ours) > 5000


def test_a_document_that_has_changed_is_not_written_from_its_old_lines(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text("# note\n# speaker = Bo\n1\tAnn\t_\t_\t_\t_\t0\troot\t_\tEntity=(1)|Own=1\n\n", "utf-8")
    (document,) = read_documents(path)
    changes = [replace(document, doc_key="b"), replace(document, clusters=())]
    changes += [
        parse_perturbation(name).apply([document])[0].document for name in ("upper-case", "no-speakers")
    ]
    for changed in changes:
        write_documents([changed], path)
        assert read_documents(path) == [changed]
        assert ("Own=1" in path.read_text("utf-8")) == (not changed.clusters)
