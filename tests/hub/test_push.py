import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback_hub import DROP, SILENCE, TOKEN, USER, Repo

from advcoref import AdvcorefError, CorefModel

REPO = f"{USER}/advcoref-starter-fgsm-span"
TEXT = "He said that he left, and she thanked him."
NEW_PROCESS = """
import re, sys
from huggingface_hub import ModelCard
from transformers import AutoModel

repo, text = sys.argv[1:]
model = AutoModel.from_pretrained(repo, trust_remote_code=True)
print(model.predict(text).to_json())
model.push_to_hub("inherited")
for snippet in re.findall(r"```python\\n(.*?)```", ModelCard.load(repo).text, re.DOTALL):
    exec(snippet)
"""


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_latest_run_goes_up_privately_in_one_commit(cli, hub, run, model, edit_json):
    arm = shutil.copytree(run, run.parent / "ablation" / "arm")
    edit_json(arm / "run.json", lambda record: record.update(finished="9999"))
    outcome = cli("push-to-hub")
    assert outcome.status == 0, outcome.stderr
    assert str(Path("runs/tiny")) in outcome.stdout and f"{hub.url}/{REPO} (private)" in outcome.stdout
    repo = hub.repos[REPO]
    assert repo.private and repo.commits == 1
    assert CorefModel.from_pretrained(REPO).predict(TEXT) == model.predict(TEXT)

    hub.seen.clear()
    assert cli("push-to-hub", "--dry-run", "--repo", REPO, "--out", "dry").status == 0
    assert contents("dry") | {".gitattributes": repo.files[".gitattributes"]} == repo.files
    assert not hub.seen


def test_a_new_process_loads_it_and_runs_the_card(cli, hub, run, model, tmp_path):
    assert cli("push-to-hub").status == 0
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": TOKEN}
    environment |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    done = subprocess.run(
        [sys.executable, "-c", NEW_PROCESS, REPO, TEXT],
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    example = model.predict("Maria lost her keys. She found them under the sofa.")
    first, *_, resolved, last = done.stdout.splitlines()
    assert first == str(model.predict(TEXT).to_json())
    assert (resolved, last) == (example.resolved_text(), str(example.to_json()["clusters"]))

    inherited = hub.repos[f"{USER}/inherited"].files
    assert set(inherited) < set(hub.repos[REPO].files)
    secrets = (tmp_path.parent.name.encode(), TOKEN.encode())
    assert not [name for name, data in inherited.items() if any(secret in data for secret in secrets)]


def test_the_same_run_updates_and_another_needs_overwrite(cli, hub, run):
    assert cli("push-to-hub").status == 0
    repo = hub.repos[REPO]
    repo.files["NOTES.md"] = b"mine"
    (run / "results" / "starter-dev.json").unlink()
    assert cli("push-to-hub").status == 0
    assert "NOTES.md" in repo.files and "results/starter-dev.json" not in repo.files

    other = CorefModel.from_pretrained(run)
    next(other.parameters()).data += 1
    other.save_pretrained(run)
    refused = cli("push-to-hub")
    assert refused.status == 2 and "--overwrite" in refused.stderr and repo.commits == 2
    assert cli("push-to-hub", "--overwrite").status == 0
    assert repo.files["model.safetensors"] == (run / "model.safetensors").read_bytes()
    assert "NOTES.md" not in repo.files


def test_nothing_is_public_without_the_flag(cli, hub, run):
    hub.repos["lab/open"] = Repo(private=False)
    refused = cli("push-to-hub", "--repo", "lab/open", "--overwrite")
    assert refused.status == 2 and "is public" in refused.stderr and not hub.repos["lab/open"].commits
    assert cli("push-to-hub", "--repo", "mine", "--public").status == 0
    assert not hub.repos[f"{USER}/mine"].private


@pytest.mark.parametrize(
    ("route", "fault"),
    [("whoami", 429), ("create", 429), ("validate", 502), ("commit", 503), ("commit", DROP), ("info", DROP)],
)
def test_a_passing_fault_is_retried(cli, hub, run, route, fault):
    hub.faults[route] = [fault]
    outcome = cli("push-to-hub")
    assert outcome.status == 0 and "Trying again" in outcome.stderr
    assert hub.repos[REPO].commits == 1


@pytest.mark.parametrize(
    ("route", "faults", "message"),
    [
        ("whoami", [401], "401 Unauthorized. Log in"),
        ("create", [403], "403"),
        ("blob", [403], "403 Forbidden"),
        ("commit", [429] * 3, "429 Too Many Requests. Try again later"),
        ("commit", [500] * 3, "500"),
        ("commit", [DROP] * 3, "the connection to the Hub broke"),
    ],
)
def test_a_lasting_fault_is_one_line(cli, hub, run, route, faults, message):
    before, hub.faults[route] = contents(run), list(faults)
    outcome = cli("push-to-hub", "--public")
    assert outcome.status == 2
    assert (
        outcome.stderr.splitlines()[-1].startswith("Error: ") and message in outcome.stderr.splitlines()[-1]
    )
    assert contents(run) == before
    assert all(repo.private and not repo.commits for repo in hub.repos.values())


@pytest.mark.parametrize("cause", ["no token", "refused", "silent"])
def test_without_token_or_network_the_files_are_kept(cli, hub, run, monkeypatch, cause):
    monkeypatch.setattr("advcoref.hub.upload.TIMEOUT_SECONDS", 0.2)
    hub.faults["whoami"] = [SILENCE]
    if cause == "no token":
        monkeypatch.delenv("HF_TOKEN")
    elif cause == "refused":
        hub.stop()
    outcome, folder = cli("push-to-hub"), Path("exports", "advcoref-starter-fgsm-span")
    assert outcome.status == 2 and f"are in {folder}." in outcome.stderr
    assert ("no Hub token" if cause == "no token" else "cannot be reached") in outcome.stderr
    assert CorefModel.from_pretrained(folder).predict(TEXT).clusters


@pytest.mark.parametrize("fault", [SILENCE, DROP, 503])
def test_loading_without_a_network_uses_the_cache_or_says_so(cli, hub, run, monkeypatch, fault):
    assert cli("push-to-hub").status == 0
    expected = CorefModel.from_pretrained(REPO).predict(TEXT)
    monkeypatch.setattr("advcoref.model.locating.TIMEOUT_SECONDS", 0.2)
    hub.faults["info"], hub.seen = [fault] * 2, []
    assert CorefModel.from_pretrained(REPO).predict(TEXT) == expected
    with pytest.raises(AdvcorefError, match="nor a cached model"):
        CorefModel.from_pretrained(f"{USER}/other")
    assert hub.seen == ["info", "info"]


def test_a_private_model_needs_its_token(cli, hub, run, monkeypatch):
    assert cli("push-to-hub").status == 0
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(AdvcorefError, match="hf auth login"):
        CorefModel.from_pretrained(REPO)
    assert (
        CorefModel.from_pretrained(REPO, token=TOKEN, revision=hub.repos[REPO].sha).config.corpus == "starter"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["runs"], "not a run folder"),
        (["runs/unfinished"], "--resume"),
        (["--repo", "a/b/c"], "OWNER/NAME"),
        (["--dry-run", "--out", "runs/tiny"], "exists already"),
        (["--dataset-name", "mine"], "for your own data"),
        (["--license", "mit\ntags: x"], "one line"),
        (["--ablation", "runs/tiny"], "has no ablation.json"),
    ],
)
def test_a_mistake_is_refused_before_any_request(cli, hub, run, edit_json, arguments, message):
    unfinished = shutil.copytree(run, run.with_name("unfinished"))
    edit_json(unfinished / "run.json", lambda record: record.update(finished=None))
    outcome = cli("push-to-hub", *arguments)
    assert outcome.status == 2 and message in outcome.stderr and not hub.seen
