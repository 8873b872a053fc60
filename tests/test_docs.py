"""The manual's examples run, and its reference is current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from pitchcast.pipeline.cli import app
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.runner.session import prepared, started

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@each_page
def test_the_examples_run(page, league_csv, tmp_path, monkeypatch):
    """A block that opens with a file's name is saved as that file. Other Python is run."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(league_csv, "matches.csv")
    scripts, configs = [], []
    for number, block in enumerate(blocks(page, "(?:python|yaml)")):
        named = re.match(r"# (\w+\.(?:py|yaml))\n", block)
        path = Path(named[1] if named else f"example{number}.yaml")
        path.write_text(block, "utf-8")
        if re.search(r"^extends:", block, re.M):
            configs.append(path)
        elif not named and block in blocks(page, "python"):
            scripts.append(block)
    for path in configs:
        with started(load_config(path), None) as run:
            prepared(run)
    namespace = {}
    for script in scripts:
        exec(compile(script, page.name, "exec"), namespace)


@each_page
def test_the_commands_parse_and_their_settings_exist(page):
    program = typer.main.get_command(app)
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(
        r"^pitchcast .*", lines.replace("python scripts/run.py", "pitchcast run"), re.M
    ):
        _, name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        options = program.commands[name].make_context(name, arguments).params
        config = options.get("config") or "quickstart"
        if config.startswith("configs/") or not config.endswith(".yaml"):
            path = ROOT / config if config.endswith(".yaml") else config
            assert load_config(path, overrides=options.get("overrides") or ()).config


@each_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_config_reference_is_current(capsys):
    runpy.run_path(str(ROOT / "scripts" / "config_reference.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs" / "config-reference.md").read_text("utf-8")
