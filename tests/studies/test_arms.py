import pytest

from advcoref import AdvcorefError
from advcoref.studies.design.arms import make_arms
from advcoref_cli.checks import read_numbers


def names(*arguments, layers=()):
    return [[candidate.name for candidate in arm] for arm in make_arms(layers, *arguments)]


def test_the_baseline_and_the_paper_s_method_come_once():
    assert names(["fgsm-char", "none", "fgsm-span:eps=1"]) == [["none"], ["fgsm-span"], ["fgsm-char"]]


def test_a_sweep_touches_only_what_has_the_setting_and_leaves_it_open():
    assert names(["name-swap", "noise:eps=3"], [0.5, 1], [0.6, 0.8]) == [
        ["none"],
        ["fgsm-span:eps=0.5", "fgsm-span:eps=0.5 alpha=0.8", "fgsm-span", "fgsm-span alpha=0.8"],
        ["name-swap"],
        ["noise:eps=3", "noise:eps=3 alpha=0.8"],
    ]


def test_a_config_file_stands_in_for_the_flags(caplog):
    layers = [{"adversary": "vat", "eps": 2, "alpha": 0.5, "norm": "sign"}]
    changed = ":eps=2,norm=sign alpha=0.5"
    assert names(layers=layers) == [["none"], [f"fgsm-span{changed}"], [f"vat{changed}"]]
    assert not caplog.records


def test_classes_of_one_name_stay_apart_and_show_no_folders(tmp_path):
    code = (
        "import advcoref, dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Mine(advcoref.Adversary):\n"
    )
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"{code} words: str = ''", "utf-8")
    specs = [f"{tmp_path / name}.py:Mine:words={tmp_path / 'list.txt'}" for name in "ab"]
    assert names(specs)[2:] == [["Mine:words=list.txt"], ["Mine:words=list.txt (2)"]]


def test_lists_of_numbers():
    assert read_numbers(["0.5, 1", "2", "1"], "--eps") == [0.5, 1, 2]
    with pytest.raises(AdvcorefError, match="--eps takes numbers"):
        read_numbers(["1;2"], "--eps")
    for eps, alpha in (([float("nan")], []), ([], [1.5])):
        with pytest.raises(AdvcorefError, match="eps" if eps else "alpha"):
            make_arms([], [], eps, alpha)
