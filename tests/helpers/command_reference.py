"""Writes docs/commands.md from the commands themselves: ./run python tests/helpers/command_reference.py"""

from itertools import groupby
from pathlib import Path

from typer.main import get_command

from hearthwatch.cli.app import app_for

PAGE = Path(__file__).parents[2] / "docs/commands.md"
MOST_CHOICES = 8
PERSON = "--person NAME"
HEAD = """<!-- Written by tests/helpers/command_reference.py. Change the command's help, and run that. -->
# Commands

Each follows `hearthwatch`, and has `--help`. They have the owner's rights, and can be used while the service runs. The
exit status is 0 when the work is done, whatever it found, 2 for bad input, and 1 if the database or a test message
fails. An option is explained where it first comes in its group. These are shared:

- `--db DB`: A file's path or a PostgreSQL URL; by default `HEARTHWATCH_DB`, or on Linux
  `~/.config/hearthwatch/hearthwatch.db`. All take it but {no_db}.
- `--person NAME`, `--organisation NAME`: Whom it concerns.
- `--tz ZONE`: A time zone, such as Europe/London. It places days and nights, and times without an offset.
- `--from WHEN`, `--to WHEN`: A local date such as 2025-06-14, or a date and time. A date as `--to` includes its day.
- `--settings FILE.toml`: [Corrections, limits, marks and a schedule](reference/settings.md).
- `--date-order dmy|mdy`: Whether 03/04/2025 is 3 April (`dmy`) or 4 March (`mdy`).
- `--note TEXT`: Kept with it. Other carers can see it.
"""


def leaves(command=None, path=()):
    """Each command that does something, with the words that lead to it."""
    command = command or get_command(app_for())
    if hasattr(command, "commands"):
        for name, inner in command.commands.items():
            yield from leaves(inner, (*path, name))
    else:
        yield path, command


def _parameters(command):
    return [one for one in command.params if "--db" not in one.opts and not getattr(one, "hidden", False)]


def _spelling(one):
    choices = one.type_descriptor.choices or ()
    value = one.metavar or ("|".join(choices) if 0 < len(choices) <= MOST_CHOICES else one.name.upper())
    if one.param_type_name == "argument":
        return value.strip("[]") + ("..." if one.nargs == -1 else "")
    return "/".join([*one.opts, *one.secondary_opts]) + ("" if one.is_flag else f" {value}")


def _meaning(one):
    said = [one.help] if one.help else []
    if one.default and one.default is not True:
        said.append(f"Default: {one.default}.")
    return " ".join([*said, *([f"Or `{one.envvar}`."] if one.envvar else [])])


def _entry(path, command, said):
    """`said` holds what this group of commands has explained already."""
    usage, items = [*path], []
    for one in _parameters(command):
        spelling, is_argument = _spelling(one), one.param_type_name == "argument"
        item = f"    - `{spelling}`: {_meaning(one)}"
        is_known = not _meaning(one) or f"`{spelling}`" in HEAD or item in said or (is_argument and one.required)
        if (one.required or is_argument or is_known) and not (spelling == PERSON and PERSON in said):
            usage.append(spelling if one.required else f"[{spelling}]")
        if not is_known:
            items.append(item)
    said.update(items)
    return "\n".join([f"- `{' '.join(usage)}`: {' '.join(command.help.split())}", *items])


def _group(name, commands):
    needs = [any(one.required and _spelling(one) == PERSON for one in command.params) for _, command in commands]
    said = {PERSON} if len(needs) > 1 and all(needs) else set()
    heading = f"## {name}\n\n" + (f"Each needs `{PERSON}`.\n\n" if said else "")
    return heading + "".join(f"{_entry(path, command, said)}\n" for path, command in commands)


def reference():
    commands = dict(leaves())
    no_db = [path for path, command in commands.items() if not any("--db" in one.opts for one in command.params)]
    groups = (_group(name, list(group)) for name, group in groupby(commands.items(), lambda item: item[0][0]))
    return "\n".join([HEAD.format(no_db=", ".join(f"`{' '.join(path)}`" for path in no_db)), *groups])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
