"""Lets `python -m hearthwatch` stand for the `hearthwatch` command."""

from hearthwatch.cli import main

main()
