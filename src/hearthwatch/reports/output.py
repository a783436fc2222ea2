"""Writes files that hold health data: private, and whole or not at all."""

import os
import tempfile
from pathlib import Path


def is_stream(path: Path) -> bool:
    """Whether this is a pipe or a device such as /dev/stdout, which must be written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def write_private(path: str | Path, text: str) -> None:
    """Replace the file in one step, leaving it readable by its owner only."""
    path, content = Path(path), text.encode()
    if is_stream(path):
        path.write_bytes(content)
        return
    path = path.resolve()  # write through a link rather than over it
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".hearthwatch-", suffix=".part")  # mode 600
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
