"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user gave us cannot be used. The message names the file, line, cause and remedy."""
