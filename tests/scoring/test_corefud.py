import csv
from itertools import groupby

import pytest

from advcoref.data.formats import read_documents
from advcoref.scoring.clusters import score_documents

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
