"""`navassist render`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Styles(StrEnum):
    """Which bank styles a set may use."""

    TRAINING = "training"
    HELD_OUT = "held-out"


def render(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many pictures.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Another seed gives other worlds.")] = 0,
    styles: Annotated[Styles, typer.Option(help="Held-out styles are for measuring, not training.")] = Styles.TRAINING,
    photos: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Takes a third of the banks from this folder's images/ and masks/."),
    ] = None,
    recording: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Uses only photos named NAME_...; may be repeated.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes; by default one a core.")] = None,
) -> None:
    """Render pictures of random waterways, with exact water masks and vanishing points."""
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.cores import usable_cores
    from navassist_sim.labelled_sets import LabelledSet, write_set

    wanted = LabelledSet(out, count, seed, styles is Styles.HELD_OUT, photos, tuple(recording or ()))
    with progress_bar("Rendering") as show:
        write_set(wanted, jobs or usable_cores(), show)
    typer.echo(f"Wrote {count:,} labelled pictures to {typer.format_filename(out)}")
