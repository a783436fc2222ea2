import doctest
from importlib import import_module
from pathlib import Path

import pytest

import hearthwatch

ROOT = Path(hearthwatch.__file__).parent
FILES = [path for package in ("methods", "insights", "simulate") for path in sorted((ROOT / package).rglob("*.py"))]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in FILES if b">>>" in path.read_bytes()
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_the_docstrings_hold(name):
    failed, tried = doctest.testmod(import_module(f"hearthwatch.{name}"))
    assert tried and not failed
