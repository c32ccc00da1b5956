import pytest

from advcoref import AdvcorefError
from advcoref.studies.design.arms import make_arms
from advcoref.studies.design.study import make_study
from advcoref_cli.ablate import read_sweep
from advcoref_cli.checks import read_numbers


def names(*arguments, layers=()):
    return [[candidate.name for candidate in arm] for arm in make_arms(layers, *arguments)]


def test_the_baseline_and_the_paper_s_method_come_once():
    assert names(["fgsm-char", "none", "fgsm-span:eps=1"]) == [["none"], ["fgsm-span"], ["fgsm-char"]]


def test_a_sweep_touches_only_what_has_the_setting_and_its_labels_keep_the_defaults():
    assert names(["name-swap", "noise:eps=3"], {"eps": [0.5, 1], "alpha": [0.6, 0.8]}) == [
        ["none"],
        [f"fgsm-span:eps={eps} alpha={alpha}" for eps in (0.5, 1) for alpha in (0.6, 0.8)],
        ["name-swap"],
        ["noise:eps=3 alpha=0.6", "noise:eps=3 alpha=0.8"],
    ]


def test_any_setting_of_an_adversary_the_model_or_the_schedule_is_swept():
    vary = {"steps": [3, 5], "schedule.learning_rate": [0.002], "dropout": [0.2, 0]}
    none, pgd = make_arms([], ["pgd-span:eps=2"], vary, ["none"])
    assert [setting.name for setting in none] == ["none dropout=0.2", "none dropout=0"]
    assert pgd[-1].name == "pgd-span:eps=2,steps=5 dropout=0"
    tried = [(setting.adversaries.perturbers[0].steps, setting.config.model.dropout) for setting in pgd]
    assert tried == [(3, 0.2), (3, 0), (5, 0.2), (5, 0)]
    assert {setting.config.schedule.learning_rate for setting in (*none, *pgd)} == {0.002}


def test_a_sweep_over_epochs_overrides_a_number_of_steps():
    (arm,) = make_arms([{"schedule": {"max_steps": 9}}], [], {"epochs": [1, 2]}, ["none"])
    assert [(tried.config.schedule.epochs, tried.config.schedule.max_steps) for tried in arm] == [
        (1, 0),
        (2, 0),
    ]


def test_a_name_that_two_settings_share_must_be_written_in_full(tmp_path):
    code = (
        "import advcoref, dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Mine(advcoref.Adversary):"
    )
    (tmp_path / "mine.py").write_text(f"{code}\n dropout: float = 0.0", "utf-8")
    specs = [f"{tmp_path}/mine.py:Mine"]
    with pytest.raises(AdvcorefError, match=r"adversary\.dropout or model\.dropout"):
        names(specs, {"dropout": [0, 0.5]})
    assert names(specs, {"adversary.dropout": [0, 0.5]})[2] == ["Mine:dropout=0", "Mine:dropout=0.5"]


def test_the_flag_and_the_file_both_add_to_a_sweep():
    flags = read_sweep(["model.dropout=0.3", "char_widths=[3],[3, 4]", "tune = none, lora:4, true"])
    study = make_study({"vary": {"model": {"dropout": [0.1]}, "eps": 2}}, {"vary": [flags]})
    assert study.vary == {
        "model.dropout": (0.1, 0.3),
        "eps": (2,),
        "char_widths": ([3], [3, 4]),
        "tune": ("none", "lora:4", True),
    }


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
    with pytest.raises(AdvcorefError, match="--eps"):
        read_numbers(["1;2"], "--eps")
    for name, value in (("eps", float("nan")), ("alpha", 1.5)):
        with pytest.raises(AdvcorefError, match=name):
            make_arms([], [], {name: [value]})
