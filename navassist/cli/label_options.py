"""The options of every command that reads labelled photos."""

from typing import Annotated

import typer

Water = Annotated[
    str | None,
    typer.Option(metavar="COLOUR|LABEL", help="What marks water: blue, #0000ff or 1 in masks, or a LabelMe label."),
]
LensHfov = Annotated[
    float | None, typer.Option(metavar="DEG", min=1, max=179, help="The field of view, for errors in degrees.")
]
IgnoreBorder = Annotated[
    int, typer.Option(metavar="PX", min=0, max=100, help="Leave out a border where masks stop short of it.")
]
