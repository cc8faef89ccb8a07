"""`navassist detect`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device, Models
from navassist.cli.voyage_options import Topic


def _pick(sources: list[Path], count: int, topic: str | None, out: Path, models: str, device: str) -> None:
    from navassist.adaptation.picking import name_voyages, write_drafts
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.errors import InputError
    from navassist.perception.networks import load_networks
    from navassist.voyages.sources import open_voyage

    voyages = {name: open_voyage(source, topic=topic) for name, source in name_voyages(sources).items()}
    with progress_bar("Picking") as show:
        written = write_drafts(voyages, count, load_networks(models, device), out, show)
    if not written:
        raise InputError(f"{sources[0]}: no frame shows anything to label")
    folder = typer.format_filename(out)
    typer.echo(f"Wrote {written} frames with their drafts to {folder}. Correct them in LabelMe, then run")
    typer.echo(f"  navassist finetune {folder} --out DIR")


def detect(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="IMAGE_OR_DIR...", help="Pictures, or folders of them. With --pick, voyages."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to make.")],
    pick: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=1000, help="Write the N frames most worth labelling, with LabelMe drafts."
        ),
    ] = None,
    topic: Topic = None,
    models: Models = "fast",
    device: Device = "auto",
) -> None:
    """Find the water and the vanishing point in still pictures, or pick frames to label."""
    from navassist.adaptation import detect as detecting
    from navassist.cli.progress_bar import tracked
    from navassist.common.errors import InputError
    from navassist.common.outputs import require_unused
    from navassist.perception.networks import load_networks

    require_unused(out)
    if pick:
        _pick(sources, pick, topic, out, models, device)
        return
    stills = detecting.find_stills(sources)
    problems = detecting.detect(tracked(stills, "Detecting"), load_networks(models, device), out)
    if done := len(stills) - len(problems):
        typer.echo(
            f"Wrote masks, overlays and detections.jsonl for {done} of {len(stills)} to {typer.format_filename(out)}"
        )
    if problems:
        raise InputError("\n".join(problems))
