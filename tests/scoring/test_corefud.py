import csv
from itertools import groupby

import pytest

from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.evaluation import prepare_corpus
from advcoref.scoring.clusters import score_documents
from advcoref.scoring.corefud import lacks_heads

KEY = """# newdoc id = d
# global.Entity = eid-etype-head-other
# sent_id = 1
1\tEl\t_\tDET\t_\t_\t2\tdet\t2:det\tEntity=(e1--2
2\tperro\t_\tNOUN\t_\t_\t3\tnsubj\t3:nsubj\tEntity=e1)
3\tdice\t_\tVERB\t_\t_\t0\troot\t0:root\t_
3.1\t_\t_\tPRON\t_\t_\t_\t_\t5:nsubj\tEntity=(e1--1)
4\tse\t_\tPRON\t_\t_\t5\tobj\t5:obj\tEntity=(e1--1)
5\tlava\t_\tVERB\t_\t_\t3\tccomp\t3:ccomp\t_

"""


def test_every_case_of_the_official_scorer(corpora):
    folder = corpora / "corefud-scorer-tests"
    rows = list(csv.DictReader((folder / "observed.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert len(rows) == 2400
    for (*files, match, singletons), group in groupby(rows, lambda row: list(row.values())[:4]):
        key, response = (read_documents(folder / file, repair=False) for file in files)
        assert not lacks_heads(key, "en")
        scores = score_documents(key, response, singletons=singletons == "kept", match=match).scores()
        for row in group:
            assert scores[row["metric"]] == pytest.approx(
                {name: float(row[name]) for name in scores["muc"]}, abs=1e-4
            ), row


@pytest.mark.parametrize(("match", "recall"), [([], 0), (["--match=exact"], 0), (["--match=head"], 50)])
def test_a_response_of_words_gets_heads_from_the_key_s_tree_and_misses_the_zero(cli, tmp_path, match, recall):
    (tmp_path / "key.conllu").write_text(KEY, "utf-8")
    response = (
        '{"doc_key": "d", "tokens": ["El", "perro", "dice", "se", "lava"], "clusters": [[[1, 1], [3, 3]]]}'
    )
    (tmp_path / "response.jsonl").write_text(response, "utf-8")
    assert (
        cli("score", tmp_path / "key.conllu", tmp_path / "response.jsonl", *match, "--json").json["muc"][
            "recall"
        ]
        == recall
    )


def test_evaluate_agrees_with_score_and_writes_no_gold(cli, tmp_path):
    key, out = tmp_path / "key.conllu", tmp_path / "out.conllu"
    key.write_text(KEY, "utf-8")
    (tmp_path / "m.py").write_text("def resolve(documents): return [[[(0, 1), (3, 3)]]]", "utf-8")
    result = cli(
        "evaluate", f"{tmp_path}/m.py:resolve", "--data", f"{key}:es", "--match=head", "--out", out, "--json"
    ).json
    assert (result["muc"]["recall"], result["settings"]) == (50, {"match": "head"})
    assert cli("score", key, out, "--match=head", "--json").json["conll_f1"] == result["conll_f1"]
    assert out.read_text("utf-8") == KEY.replace("5:nsubj\tEntity=(e1--1)", "5:nsubj\t_")


@pytest.mark.parametrize("head", ["--1", ""])
@pytest.mark.parametrize("first_mention", [(0, 1), (1, 1)])
def test_a_key_that_gives_no_heads_gets_them_from_its_trees(cli, tmp_path, head, first_mention):
    key, out = tmp_path / "key.conllu", tmp_path / "out.conllu"
    key.write_text(KEY.replace("(e1--2", f"(e1{head}").replace("5:nsubj\tEntity=(e1--1)", "5:nsubj\t_"))
    (tmp_path / "m.py").write_text(f"def resolve(documents): return [[[{first_mention}, (3, 3)]]]")
    options = ("--match=head", "--json")
    result = cli("evaluate", f"{tmp_path}/m.py:resolve", "--data", f"{key}:es", "--out", out, *options)
    assert result.json["conll_f1"] == 100
    assert cli("score", key, out, *options).json["conll_f1"] == 100
    assert cli("score", key, key, *options).json["conll_f1"] == 100


def test_a_key_s_own_heads_stand_where_its_trees_differ(cli, tmp_path):
    key, response = tmp_path / "key.conllu", tmp_path / "response.conllu"
    key.write_text(KEY)
    response.write_text(KEY.replace("(e1--2", "(e1--1"))
    assert cli("score", key, response, "--match=head", "--json").json["muc"]["recall"] == 50


@pytest.mark.parametrize("name", ["narc", "ontogum"])
def test_a_corpus_s_own_spans_match_it_by_heads(corpora, name):
    corpus = open_corpus(name)
    clusters = {document.doc_key: document.clusters for document in corpus.documents("dev")}
    result = prepare_corpus(corpus, "dev", match="head")(lambda asked: [clusters[d.doc_key] for d in asked])
    assert result.scores["conll_f1"] > 99.5  # a few mentions have gaps, or stand in two chains
