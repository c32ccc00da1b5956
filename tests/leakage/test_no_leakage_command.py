import json
import os
import subprocess
import sys

import pytest

from advcoref.data.formats import read_documents, write_documents
from advcoref.data.formats.gap import read_gap

CONLL = """\
#begin document (nw/x/00/x_0001); part 000
nw/x/00/x_0001   0   0      Ann   NNP  (TOP(S(NP*     -   -   -   Ann_Rudd  (PERSON*   (ARG0*   (0
nw/x/00/x_0001   0   1     Rudd   NNP           *)    -   -   -   Ann_Rudd         *)       *)   0)
nw/x/00/x_0001   0   2     left   VBD        (VP*  leave  01  2   Ann_Rudd         *      (V*)   -
nw/x/00/x_0001   0   3      her  PRP$        (NP*     -   -   -   Ann_Rudd         *   (ARG1*   (0)
nw/x/00/x_0001   0   4      job    NN        *))))    -   -   -   Ann_Rudd         *        *)   -

#end document
"""


@pytest.fixture
def conll(tmp_path):
    path = tmp_path / "in.v4_gold_conll"
    path.write_text(CONLL, encoding="utf-8")
    return path


def test_it_writes_the_split_and_a_log(cli, tmp_path):
    out = tmp_path / "renamed.jsonl"
    report = cli("no-leakage", "--data", "starter", "--out", out, "--json").json
    log = json.loads((tmp_path / "renamed.jsonl.log").read_bytes())
    assert log["format_version"] == 1 and log["report"] == report
    assert (report["train_corpus"], report["heads"]) == ("starter", "a head rule")
    documents = {document.doc_key: document for document in read_documents(tmp_path)}
    assert len(log["replacements"]) == report["replacements"] > 0
    for entry in log["replacements"]:
        assert documents[entry["doc_key"]].text((entry["start"], entry["end"])) == entry["replacement"]


@pytest.mark.parametrize(("scope", "changed"), [("mentions", {3}), ("all", {3, 9})])
def test_conll_keeps_its_other_columns(cli, conll, tmp_path, scope, changed):
    out = tmp_path / "out.conll"
    outcome = cli("no-leakage", "--data", conll, "--train-data", "starter", "--scope", scope, "--out", out)
    report = json.loads((tmp_path / "out.conll.log").read_bytes())["report"]
    assert (outcome.status, report["replacements"], report["renamed_chains"]) == (0, 1, 1)
    rows = zip(CONLL.splitlines(), out.read_text(encoding="utf-8").splitlines(), strict=True)
    cells = (enumerate(zip(old.split(), new.split(), strict=True)) for old, new in rows)
    assert {column for row in cells for column, (old, new) in row if old != new} == changed


def test_gap_is_written_as_gap(cli, tmp_path):
    outcome = cli("no-leakage", "--data", "starter-gap", "--out", tmp_path / "gap.tsv")
    assert len(read_gap(tmp_path / "gap.tsv")) == 60 and " 60 " in outcome.stdout


def test_without_training_data_no_rate_is_claimed(cli, conll, tmp_path):
    outcome = cli("no-leakage", "--data", conll, "--out", tmp_path / "out.jsonl", "--json")
    assert outcome.json["leakage"]["before"] is None and "--train-data" in outcome.stderr


@pytest.mark.parametrize("out", ["in.v4_gold_conll", "out.docx", "."])
def test_a_bad_output_is_refused_and_nothing_is_written(cli, conll, tmp_path, out):
    outcome = cli("no-leakage", "--data", conll, "--out", tmp_path / out)
    assert outcome.status == 2 and (tmp_path / out).name in outcome.stderr
    assert list(tmp_path.iterdir()) == [conll] and conll.read_text(encoding="utf-8") == CONLL


def test_the_same_seed_gives_the_same_bytes_in_another_process(document, tmp_path):
    markup = "[1 P:Ann_Rudd ] and [2 P:Tom_Cole ] took [3 P:Eve ] from [4 G:Denver ] to [5 G:Texas ]"
    write_documents([document(markup, key) for key in "abc"], tmp_path / "in.jsonl")
    written = []
    for hashing in "12":
        command = ["no-leakage", "--data", "in.jsonl", "--train-data", "starter", "--out", f"{hashing}.jsonl"]
        environment = os.environ | {"PYTHONHASHSEED": hashing}
        subprocess.run(
            [sys.executable, "-m", "advcoref_cli", *command], cwd=tmp_path, env=environment, check=True
        )
        written.append([path.read_bytes() for path in sorted(tmp_path.glob(f"{hashing}.jsonl*"))])
    assert written[0] == written[1] and len(written[0]) == 2
