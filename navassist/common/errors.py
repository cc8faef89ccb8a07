"""The error for input that a user can put right."""

from navassist.common.urls import without_secrets


class InputError(ValueError):
    """Bad input. The message names the file or option, and the cause; the command line exits 2 with it.

    A URL in the message loses its password or token, wherever it came from.
    """

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))
