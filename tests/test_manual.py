"""The manual's links hold, its commands and examples work, and its figures are the stored studies'."""

import ast
import inspect
import re
import runpy
import shlex
from functools import reduce
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import pytest
import typer

import advcoref
from advcoref.adversarial.sets import parse_adversary
from advcoref.perturbations.sets import parse_perturbation
from advcoref.reports.ablation import ablation_tables
from advcoref.reports.markup import to_markdown
from advcoref.studies.analysis.summary import read_summary
from advcoref_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    """The arguments of each call of advcoref in the page's shell blocks."""
    blocks = re.findall(r"```(?:ba)?sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    calls = re.findall(r"(?:^|[|&] )advcoref ([^|&>\n]*)", "".join(blocks).replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(call, comments=True) for call in calls]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_every_command_has_the_options_that_the_manual_gives_it():
    calls, program = [call for page in PAGES for call in commands(page)], typer.main.get_command(app)
    assert len(calls) > len(PAGES)
    for arguments in calls:
        command = program
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)  # raises on an unknown option or a missing argument


def test_every_perturbation_and_adversary_in_a_command_exists_with_those_settings():
    parsers = {"--perturbation": parse_perturbation, "--adversary": parse_adversary}
    words = [word for page in PAGES for call in commands(page) for word in call]
    specs = {(flag, spec) for flag, spec in pairwise(words) if flag in parsers and ".py:" not in spec}
    assert len(specs) > 10
    for flag, spec in specs:
        parsers[flag](spec)


@pytest.mark.parametrize("name", ["reference/perturbations.md", "methods/no-leakage.md"])
def test_the_commands_that_change_text_run(cli, corpora, name, tmp_path, monkeypatch):
    """On the starter corpora, for speed."""
    monkeypatch.chdir(tmp_path)
    smaller = {"ontogum": "starter", "gap": "starter-gap"}
    calls = [call for call in commands(ROOT / "docs" / name) if call[0] in ("perturb", "no-leakage")]
    assert calls
    for call in calls:
        assert cli(*(smaller.get(word, word) for word in call)).status == 0, call
        assert Path(call[call.index("--out") + 1]).stat().st_size


def test_the_pages_that_are_written_from_the_code_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run python scripts/reference.py"


def test_the_python_reference_has_every_function_of_the_package():
    page = (ROOT / "docs" / "reference" / "python.md").read_text("utf-8")
    functions = {name for name in advcoref.__all__ if inspect.isfunction(getattr(advcoref, name))}
    assert functions <= set(re.findall(r"^::: advcoref\.(\w+)$", page, re.MULTILINE))


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: page.name)
def test_every_example_imports_what_exists_and_passes_keywords_that_it_takes(page):
    nodes = [node for example in examples(page) for node in ast.walk(ast.parse(example))]
    imported = {
        alias.asname or alias.name: resolve_name(f"{node.module}.{alias.name}")
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("advcoref")
        for alias in node.names
    }
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        first, *rest = ast.unparse(call.func).split(".")
        if (first == "advcoref" or first in imported) and all(map(str.isidentifier, rest)):
            function = reduce(getattr, rest, imported.get(first, advcoref))
            inspect.signature(function).bind_partial(**{word.arg: None for word in call.keywords if word.arg})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_claims_page_holds_the_tables_of_its_studies():
    tables = runpy.run_path(str(ROOT / "scripts" / "claim_tables.py"))["tables"]()
    page = (ROOT / "docs" / "results" / "claims.md").read_text("utf-8")
    assert tables
    for table in tables:
        assert to_markdown([table]).strip() in page


def test_the_contrasts_on_the_claims_page_are_those_of_their_studies():
    summaries = [read_summary(ROOT / "results" / study) for study in ("base-study", "study")]
    stored = to_markdown([table for summary in summaries for table in ablation_tables(summary)]).splitlines()
    page = (ROOT / "docs" / "results" / "claims.md").read_text("utf-8")
    rows = re.search(r"\n(\| Contrast \|.*?)\n\n", page, re.DOTALL)[1].splitlines()
    assert len(rows) > 2 and set(rows) <= set(stored)


def test_the_adversaries_page_holds_the_tables_of_its_studies():
    robust, adversaries = runpy.run_path(str(ROOT / "scripts" / "adversary_tables.py"))["tables"]()
    page = (ROOT / "docs" / "results" / "adversaries.md").read_text("utf-8")
    assert to_markdown([robust]).strip() in page
    assert to_markdown([adversaries]).strip() in page
