"""The `hearthwatch` command. Commands import the engine only once they run, so that `--help` is quick."""

from hearthwatch.cli.app import main

__all__ = ["main"]
