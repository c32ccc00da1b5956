"""The manual's links lead somewhere, its commands parse, and its figures are those of the stored studies."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from advcoref.reports.ablation import ablation_tables
from advcoref.reports.markup import to_markdown
from advcoref.studies.analysis.summary import read_summary
from advcoref_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_every_command_has_the_options_that_the_manual_gives_it():
    calls, program = [call for page in PAGES for call in commands(page)], typer.main.get_command(app)
    assert len(calls) > len(PAGES)
    for arguments in calls:
        command = program
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)  # raises on an unknown option or a missing argument


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_results_page_holds_every_table_of_the_study():
    tables = ablation_tables(read_summary(ROOT / "results" / "base-study"))
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    assert tables
    for table in tables:
        assert to_markdown([table]).strip() in page


def test_the_contrasts_on_the_smaller_model_are_those_of_its_study():
    stored = to_markdown(ablation_tables(read_summary(ROOT / "results" / "study"))).splitlines()
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    rows = re.search(r"on a smaller model\n.*?\n(\|.*?)\n\n", page, re.DOTALL)[1].splitlines()
    assert len(rows) > 2 and set(rows) <= set(stored)


def test_the_adversaries_page_holds_the_tables_of_its_studies():
    robust, adversaries = runpy.run_path(str(ROOT / "scripts" / "adversary_tables.py"))["tables"]()
    page = (ROOT / "docs" / "adversaries.md").read_text("utf-8")
    assert to_markdown([robust]).strip() in page
    assert to_markdown([adversaries]).strip() in page
