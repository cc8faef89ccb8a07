"""`navassist detect`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device, Models


def detect(
    sources: Annotated[list[Path], typer.Argument(metavar="IMAGE_OR_DIR...", help="Pictures, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to make.")],
    models: Models = "fast",
    device: Device = "auto",
) -> None:
    """Find the water and the vanishing point in still pictures."""
    from navassist import detect as detecting
    from navassist.cli.progress_bar import tracked
    from navassist.perception.networks import load_networks
    from navassist.voyages.run_folder import require_unused
    from navassist_models.errors import InputError

    stills = detecting.find_stills(sources)
    require_unused(out)
    problems = detecting.detect(tracked(stills, "Detecting"), load_networks(models, device), out)
    if done := len(stills) - len(problems):
        typer.echo(
            f"Wrote masks, overlays and detections.jsonl for {done} of {len(stills)} to {typer.format_filename(out)}"
        )
    if problems:
        raise InputError("\n".join(problems))
