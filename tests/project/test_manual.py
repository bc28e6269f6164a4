"""Runs the manual's examples: its Python blocks, and the `modelsel` lines of its shell blocks, page by page.

A `text` block shows lines that the commands before it print.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import modelsel as ms
from modelsel import estimators
from modelsel.catalogue import BY_COMMAND
from modelsel.cli.commands import application
from tests.support import TESTS

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

pytestmark = pytest.mark.slow


def blocks(page):
    return re.findall(r"^```(python|sh|text)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def has_examples(page):
    return any(kind == "python" or re.search("^modelsel ", code, re.MULTILINE) for kind, code in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, cli):
    shutil.copytree(ROOT / "docs" / "examples", Path.cwd(), dirs_exist_ok=True)
    namespace, printed = {}, ""
    for kind, code in blocks(page):
        if kind == "python":
            exec(code, namespace)
        elif kind == "text":
            assert [line for line in code.splitlines() if line not in printed] == []
        else:
            outcomes = [
                cli(*shlex.split(line, comments=True)[1:]) for line in re.findall("^modelsel .*", code, re.MULTILINE)
            ]
            assert [outcome.err for outcome in outcomes if outcome.status] == []
            printed = "".join(outcome.err + outcome.out for outcome in outcomes)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}) |" not in readme] == []


def test_every_command_flag_and_function_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = get_command(application([])).commands
    commands |= {name: get_command(application([name])).commands[name] for name in BY_COMMAND}
    flags = {p.opts[0] for command in commands.values() for p in command.params if p.opts[0].startswith("-")}
    names = [*(f"`{name}" for name in commands), *flags, *(f"ms.{name}" for name in ms.__all__), *estimators.__all__]
    assert [name for name in names if name not in manual] == []
