"""The option of every command that can replace a file."""

from typing import Annotated

import typer

Force = Annotated[bool, typer.Option("--force", help="Replace a file that is in the way, unless it is an input.")]
