import gc

import pytest


@pytest.fixture(autouse=True)
def _collect_garbage():
    """The `analyse` command turns collection off for the rest of its process."""
    yield
    gc.enable()
