"""Telling a user how to add an optional part."""

import shlex
import sys
from typing import Literal


def install_advice(extra: Literal["torch", "cluster"]) -> str:
    """The words and the command that add an extra, whether this copy came from a checkout, a wheel or a git URL."""
    # This interpreter's pip finds the project installed, so it fetches only what the extra adds.
    return f'install the {extra} extra: {shlex.quote(sys.executable)} -m pip install "navassist[{extra}]"'
