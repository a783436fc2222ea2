from collections.abc import Callable
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from hearthwatch.formats import Recording, read


@pytest.fixture
def load(tmp_path: Path) -> Callable[..., Recording]:
    """Read a file with this content, in London unless told otherwise."""

    def load(content: str | bytes, **options: Any) -> Recording:
        path = tmp_path / "home.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read([path], **{"zone": ZoneInfo("Europe/London"), **options})

    return load
