"""The error for input that a user can put right."""


class InputError(ValueError):
    """Bad input. The message names the file or option, and the cause; the command line exits 2 with it."""
