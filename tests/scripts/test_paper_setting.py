import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tiny

from advcoref.core.runs import Run
from advcoref.data.corpora.entry import SHIPPED
from advcoref.data.corpora.gap import GAP_SPLITS
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents

SCRIPT = Path(__file__).parents[2] / "scripts" / "paper.sh"


@pytest.mark.skipif(not shutil.which("bash"), reason="the script needs bash")
def test_every_row_of_the_papers_tables_from_a_miniature_tree(tiny_encoder, tmp_path):
    for split, folder in [("train", "train"), ("dev", "development"), ("test", "test")]:
        path = tmp_path / "conll 2012/v4/data" / folder / "data/english/annotations/nw/00/x.v4_gold_conll"
        write_documents(open_corpus("starter").documents(split)[:3], path)
    (tmp_path / "vectors.txt").write_text("the 0.1 0.2\nshe 0.3 0.1\n")
    (tmp_path / "gap").mkdir()
    for (name,) in GAP_SPLITS.values():
        (tmp_path / "gap" / name).write_bytes(
            b"".join((SHIPPED / "gap.tsv").read_bytes().splitlines(True)[:9])
        )

    names = tmp_path / "names" / "adv_coref"  # or the list of first names would be downloaded
    names.mkdir(parents=True)
    (names / "firstname-gender-score.txt").write_text(
        "".join(
            f"{a}{b}{end}\t{male}\n"
            for a in "BDKLMNRT"
            for b in "aeiou"
            for end, male in [("lia", 0), ("rek", 1)]
        )
    )

    small = [flag for flag in tiny.flags(tiny_encoder) if flag.startswith("--set")]
    process = subprocess.run(
        ["bash", SCRIPT, "conll 2012", "vectors.txt", *small, "--encoder", tiny_encoder, "--max-steps=4"],
        cwd=tmp_path,
        env={
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "ADVCOREF_DATA": str(tmp_path),
            "STEPS": "4",
        },
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr

    out = tmp_path / "runs" / "paper"
    summary = json.loads((out / "lee2018" / "ablation.json").read_bytes())
    assert [arm["name"] for arm in summary["arms"]] == ["none", "fgsm-span", "fgsm-span:norm=global"]
    assert list(summary["test_sets"]) == ["original", "no_leakage", "gap", "gap_renamed"]
    for arm in summary["arms"]:
        assert [row["step"] for row in Run(out / "lee2018" / arm["runs"][0]).read_history()] == [4]
    assert Run(out / "lee2017").read_record().config["preset"] == "lee2017"
    assert "gap-test" in Run(out / "lee2017").read_results()
