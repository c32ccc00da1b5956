import re
from dataclasses import replace

import pytest
from udapi.core.document import Document as UdapiDocument

from advcoref import Document, Span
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


def test_the_official_reader_takes_keys_with_slashes(tmp_path):
    story = Document("nw/wire/00/a", (("Ann", "left"), ("She", "ran")), ((Span(0, 0), Span(2, 2)),), "nw")
    documents, path = [story, replace(story, doc_key="nw/wire/00_a")], tmp_path / "a.conllu"
    write_documents(documents, path)
    written = path.read_text("utf-8")
    official = UdapiDocument(str(path))
    assert len({bundle.bundle_id for bundle in official.bundles}) == len(official.coref_mentions) == 4
    assert not any(tree.zone for tree in official.trees)
    assert [(read.doc_key, read.clusters) for read in read_documents(path)] == [
        (document.doc_key, story.clusters) for document in documents
    ]
    path.write_text(written.replace("~2F~", "/"), "utf-8")  # as release 0.4 wrote it
    write_documents(read_documents(path), path)
    assert path.read_text("utf-8") == written


def unreachable_nodes(path):
    count = 0
    for sentence in path.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n") if re.match(r"[\d.]+\t", line)]
        parents = {row[0]: {edge.partition(":")[0] for edge in row[8].split("|")} for row in rows}
        reached = {"0"}
        while new := {node for node in parents.keys() - reached if parents[node] & reached}:
            reached |= new
        count += len(parents.keys() - reached)
    return count


def test_joined_sentences_keep_one_enhanced_graph(tmp_path):
    rows = [
        "1 Look _ VERB _ _ 0 root 0:root _",
        "",
        "1 People _ NOUN _ _ 0 root 0:root|3:nsubj _",
        "2 who _ PRON _ _ 3 nsubj 1:ref _",
        "3 sing _ VERB _ _ 1 acl:relcl 1:acl:relcl _",
    ]
    (path := tmp_path / "a.conllu").write_text("\n".join(rows).replace(" ", "\t"), "utf-8")
    (changed,) = parse_perturbation("no-sentences").apply(originals := read_documents(path))
    write_documents([changed.whole(originals)], path)
    assert not unreachable_nodes(path) and "\t1:parataxis|4:nsubj\t" in path.read_text("utf-8")


@pytest.mark.parametrize(
    "spec", ["no-sentences", "transcript+joined-words:rate=0.3+split-words+disfluencies"]
)
def test_real_enhanced_graphs_stay_connected(gold, tmp_path, spec):
    changed = parse_perturbation(spec).apply(originals := read_documents(gold)[:6])
    write_documents([text.whole(originals) for text in changed], tmp_path / "a.conllu")
    assert not unreachable_nodes(tmp_path / "a.conllu")
