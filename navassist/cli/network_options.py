"""The options of every command that runs a network."""

from typing import Annotated

import typer

Models = Annotated[str, typer.Option(metavar="fast|paper|DIR", help="The networks: shipped ones, or a trained folder.")]
Device = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where the networks run.")]
