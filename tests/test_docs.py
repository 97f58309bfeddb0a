"""Every Python block in the README and docs/ runs, and the generated tables are current.

A page's blocks run in order, share their names, and start in an empty folder. A block that needs
an optional library opens with "```python integration", and runs only from tests/integration.
"""

import re
import runpy
import textwrap
from pathlib import Path

import pytest

import sevens_env

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^ *```python( integration)? *\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
IMPORTS_RAY = re.compile(r"^\s*(import|from) ray\b", re.MULTILINE)


def pages_with(*, integration):
    """The pages that have blocks of this kind."""
    return [
        pytest.param(page, id=page.name)
        for page in PAGES
        if any(bool(mark) == integration for mark, _ in BLOCK.findall(page.read_text("utf-8")))
    ]


def run_page(page, *, integration):
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        # Ray's defaults reach beyond this machine, so only tests that isolate it may start it.
        assert not IMPORTS_RAY.search(block[2]), f"{page.name}: link to an example that uses Ray"
        if integration or not block[1]:
            lines_above = "\n" * text.count("\n", 0, block.start(2))  # for true line numbers
            exec(compile(lines_above + textwrap.dedent(block[2]), page, "exec"), names)
    return names


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("page", pages_with(integration=False))
@pytest.mark.slow
def test_the_examples_on_a_page_run(page):
    run_page(page, integration=False)


def test_blocks_share_names_and_marked_ones_wait_for_the_integration_tests(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 1\n```\n```sh\nls\n```\n```python integration\nx += 1\n```\n")
    assert run_page(page, integration=False)["x"] == 1
    assert run_page(page, integration=True)["x"] == 2


def test_the_generated_tables_are_current():
    script = runpy.run_path(str(ROOT / "docs/update_tables.py"))
    text = "".join(page.read_text("utf-8") for page in script["PAGES"])
    assert set(script["GENERATED"].findall(text)) == set(script["TABLES"])
    assert script["with_current_tables"](text) == text, "run: python docs/update_tables.py"


def test_every_option_has_its_limits_on_the_environments_page():
    text = (ROOT / "docs/environments.md").read_text("utf-8")
    limits = text.split("| Option | Meaning | Allowed |")[1].split("\n\n")[0]
    described = set(re.findall(r"^\| `(\w+)`", limits, re.MULTILINE))
    assert described == {name for rules in sevens_env.GAMES.values() for name in rules.options}


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("seeds/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
