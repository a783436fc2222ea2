"""The manual, held to the code. The API's routes are checked in web/test_who_may.py."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import command_reference
import pytest

from hearthwatch.formats.registry import BUILT_IN, exports
from hearthwatch.formats.table import HEADINGS
from hearthwatch.insights import INSIGHTS, OF_SEVERAL
from hearthwatch.model.sensor import Kind, RoomType
from hearthwatch.model.settings import Correction, Scheduled, Settings
from hearthwatch.simulate import simulate
from hearthwatch.timeline.extras import DESCRIBED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def section(page, heading):
    return (ROOT / f"docs/{page}.md").read_text(encoding="utf-8").split(f"{heading}\n")[1].split("\n## ")[0]


def keys(text):
    """The names in the first column of its tables."""
    return {name for cell in re.findall(r"^\|(.*?)\|", text, re.MULTILINE) for name in re.findall(r"`(\w+)`", cell)}


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate("infection", days=30).readings.write_csv("readings.csv")
    exec(code, {})
    assert all(Path(name).stat().st_size for name in re.findall(r'write_\w+\(analysis, "(.+?)"', code))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_measure_is_listed():
    pages = ("detection", "slow-change", "places", "vitals")
    text = "".join((ROOT / f"docs/methods/{page}.md").read_text(encoding="utf-8") for page in pages)
    assert [name for name in DESCRIBED if f"`{name}`" not in text] == []


def test_the_site_builds_strictly_and_loads_nothing_from_elsewhere(tmp_path):
    built = subprocess.run([sys.executable, "-m", "mkdocs", "build", "-d", tmp_path], cwd=ROOT, capture_output=True)
    assert built.returncode == 0, built.stderr.decode()
    outside = r"""(?:\bsrc=|<link[^>]*href=|url\(|@import )["']?(?:https?:)?//"""
    files = [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.css")]
    assert len(files) > len(PAGES)
    assert [file.name for file in files if re.search(outside, file.read_text(encoding="utf-8"))] == []


def test_the_reference_of_commands_is_current():
    is_current = command_reference.PAGE.read_text(encoding="utf-8") == command_reference.reference()
    assert is_current, "Run tests/helpers/command_reference.py."


def test_the_commands_in_examples_exist_with_their_options():
    commands = dict(command_reference.leaves())
    examples = re.findall(r"^ *(?:\./run )?hearthwatch (.*)", TEXT.replace("\\\n", ""), re.MULTILINE)
    assert len(examples) > 50
    for words in (shlex.split(example, comments=True) for example in examples):
        (command,) = (command for path, command in commands.items() if path == tuple(words[: len(path)]))
        known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, words


def test_the_settings_are_those_of_the_code():
    assert keys(section("reference/settings", "## Keys")) == Settings.model_fields.keys() - {"people"}
    assert keys(section("reference/settings", "## Schedule")) == Scheduled.model_fields.keys()
    sensors = section("reference/settings", "## Sensors")
    assert keys(sensors) == Correction.model_fields.keys()
    assert [value for value in (*Kind, *RoomType) if f"`{value}`" not in sensors] == []


def test_every_environment_variable_is_explained():
    code = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("src/**/*.py"))
    assert set(re.findall(r"HEARTHWATCH_\w+", code)) == set(re.findall(r"HEARTHWATCH_\w+", TEXT))


def test_the_formats_and_columns_are_those_of_the_code():
    listed = section("reference/formats", "# Formats").lower()
    assert [known.name for known in (*BUILT_IN, *exports()) if known.name.lower() not in listed] == []
    assert keys(section("reference/formats", "## Our own table")) == set(HEADINGS) - {"date"}


def test_the_insights_are_those_of_the_code():
    assert keys(section("reference/insights", "# Insights")) == {*INSIGHTS, *OF_SEVERAL}


def test_the_paths_exist():
    code = re.findall(r"`([\w/.]+)`", section("methods/papers", "## From each part to its code"))
    assert len(code) > 50
    named = [f"src/hearthwatch/{path}" for path in code] + re.findall(r"\b(?:benchmarks|tests)/[\w/]+\.py", TEXT)
    assert [path for path in named if not (ROOT / path).exists()] == []
