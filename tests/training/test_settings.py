import pytest
import tiny

from advcoref import AdvcorefError, Document
from advcoref.adversarial.sets import parse_adversary
from advcoref.training.config import Schedule, make_config, read_config, stored_form
from advcoref.training.optimiser import make_optimiser, set_learning_rate
from advcoref.training.windows import plan_epoch

TOML = 'preset = "lee2018"\nadversary = "fgsm-span"\neps = 0.5\n\n[model]\nmax_width = 7  # é\n'


def test_later_layers_win_and_a_stored_config_reads_back():
    config = make_config({"preset": "lee2018", "seed": 1}, {"seed": 2, "schedule": {"epochs": 3}})
    assert (config.seed, config.schedule.epochs, config.schedule.max_steps) == (2, 3, 0)
    assert config.schedule.evaluate_every == 5000
    assert make_config(stored=stored_form(config)) == config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_toml_file_as_editors_save_it(encoding, tmp_path):
    (tmp_path / "run.toml").write_text(TOML.strip(), encoding, newline="\r\n")
    config = make_config(read_config(tmp_path / "run.toml"))
    assert (config.model.max_width, parse_adversary(config.adversary).perturbers[0].eps) == (7, 0.5)


def test_bad_toml_is_named_with_its_line(tmp_path):
    (tmp_path / "run.toml").write_text("seed = 1\nalpha = 0,6\n")
    with pytest.raises(AdvcorefError, match=r"run.toml: is not valid TOML.*line 2"):
        read_config(tmp_path / "run.toml")


def test_spellings():
    adversaries = parse_adversary("none+fgsm-span:eps=1e+2, norm=global", eps=3)
    assert adversaries.spec == "none+fgsm-span:eps=100.0,norm=global,relative=False"
    assert parse_adversary(adversaries.spec) == adversaries
    with pytest.raises(AdvcorefError, match="twice"):
        parse_adversary("fgsm-span+pgd-span")


def ranges(documents, epoch=0, **schedule):
    steps = plan_epoch(documents, Schedule(**schedule), seed=0, epoch=epoch, per_step=1)
    return sorted((window.start, window.stop) for (window,) in steps)


def test_windows_cover_each_word_once_and_move_between_epochs():
    documents = tiny.documents(1, words=250)
    epochs = [ranges(documents, epoch, window_words=60) for epoch in range(2)]
    assert epochs[0] != epochs[1]
    for windows in epochs:
        assert [n for start, stop in windows for n in range(start, stop)] == list(range(250))


def test_the_published_schedule_takes_one_run_of_sentences():
    documents = [Document("d", (("a", "b"),) * 60), Document("empty", ())]
    drawn = {window for epoch in range(20) for window in ranges(documents, epoch, window_sentences=50)}
    assert {(start % 2, stop - start) for start, stop in drawn} == {(0, 100)}
    assert len(drawn) > 5


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (Schedule(), {0: 1, 99: 1, 100: 0.999, 250: 0.999**2}),
        (Schedule(decay="linear", warmup=0.1), {0: 0.01, 99: 1, 550: 0.5, 999: 1 / 900}),
    ],
)
def test_learning_rates(schedule, expected, tiny_encoder):
    optimiser = make_optimiser(tiny.model(encoder=tiny_encoder, tune_encoder=True), schedule)
    for step, factor in expected.items():
        set_learning_rate(optimiser, schedule, step, 1000)
        rates = sorted({group["lr"] for group in optimiser.param_groups})
        assert rates == pytest.approx([1e-5 * factor, 1e-3 * factor])


@pytest.mark.parametrize(
    ("tune", "spec", "variants"),
    [("lora", "robust", 0), ("lora", "typos:variants=3", 3), ("lora:4", "robust", 3), ("none", "typos", 3)],
)
def test_noise_is_fresh_by_default_where_nothing_is_cached(tune, spec, variants):
    config = make_config({"adversary": spec, "model": {"tune_encoder": tune}})
    assert parse_adversary(config.adversary).augmentation.settings.variants == variants
