"""The manual's examples run, and its links and commands exist."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml

from monitor.cli.main import build_app
from tests.support.lab import STUDY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {command.name for command in build_app().registered_commands}


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    return re.findall(r"```(\w+)\n(.*?)```", text_of(page), re.S)


def follow(name, folder):
    """Run a page's console sessions and Python, saving each YAML block that names its file."""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, block in blocks_of(ROOT / "docs" / name):
        if kind == "yaml" and block.startswith("# "):
            (folder / block.split()[1]).write_text(block, "utf-8")
        elif kind == "python":
            subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            done = subprocess.run(
                command, shell=True, cwd=folder, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, (command, done.stderr)
            assert [line for line in shown if line not in done.stdout] == [], done.stdout


@pytest.mark.skipif(os.name != "posix", reason="the walk-through uses a Unix shell")
def test_the_walk_through_runs_and_prints_what_it_says(tmp_path):
    follow("commands.md", tmp_path)
    assert "parent pointed" in text_of(tmp_path / "report.html")


@pytest.mark.parametrize("name", ["planning.md", "statistics.md"])
def test_examples_print_what_the_page_shows(tmp_path, name):
    stopping = STUDY["stopping"] | {"min_n": 20, "max_n": 100}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(STUDY | {"stopping": stopping}))
    follow(name, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_shell_examples_use_options_that_exist(page):
    commands = typer.main.get_command(build_app()).commands
    shell = "".join(block for kind, block in blocks_of(page) if kind == "sh")
    for name, words in re.findall(r"^seqmon (\w+)([^#\n]*)", shell, re.M):
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r" (--?[a-z-]+)", words)) <= known, (name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_manual_and_the_program_have_the_same_commands():
    listed = set(re.findall(r"`(\w+)[ `]", text_of(ROOT / "docs/commands.md")))
    used = {name for page in PAGES for name in re.findall(r"`seqmon ([a-z]+)", text_of(page))}
    assert used <= COMMANDS <= listed


def test_the_readme_lists_every_page():
    readme = text_of(ROOT / "README.md")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
