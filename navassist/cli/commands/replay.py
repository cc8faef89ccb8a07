"""`navassist replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from navassist.cli.network_options import Device, Models
from navassist.cli.step_options import Assignments, Lane, Mode, SettingsFile, VesselName

if TYPE_CHECKING:
    from navassist.advice import Advice


def replay(
    source: Annotated[
        Path, typer.Argument(help="A video, a GIF, a folder of frames, a USVInland sequence or a recorded run.")
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder to make.")],
    camera: Annotated[str | None, typer.Option(metavar="FILE|usvinland", help="The lens and its mounting.")] = None,
    hfov: Annotated[float | None, typer.Option(metavar="DEG", help="The horizontal field of view.")] = None,
    camera_height: Annotated[float | None, typer.Option(metavar="M", help="The lens's height above the water.")] = None,
    telemetry: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of position and attitude.")] = None,
    telemetry_offset: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds into the telemetry at the first frame.")
    ] = None,
    fps: Annotated[float | None, typer.Option(metavar="N", help="The rate of frames that carry no times.")] = None,
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Water masks named like the frames, in place of the network's.")
    ] = None,
    models: Models = "fast",
    device: Device = "auto",
    vessel: VesselName = None,
    mode: Mode = None,
    lane: Lane = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
) -> None:
    """Turn a recorded voyage into heading and shore advice."""
    from navassist import replay as replaying
    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist.settings import load_settings
    from navassist.vessel import Vessel
    from navassist.voyages.sources import open_voyage
    from navassist.voyages.summary import describe

    voyage = open_voyage(source, fps=fps, telemetry=telemetry, telemetry_offset_s=telemetry_offset)
    with deferred_interrupts() as interrupts, progress_bar("Replaying") as show:

        def keep_going(advice: "Advice") -> bool:
            show(*((advice.frame + 1, len(voyage.names)) if voyage.names else (advice.t_s, voyage.duration_s)))
            return not interrupts

        summary = replaying.replay(
            voyage,
            out,
            replaying.choose_camera(voyage, camera, hfov, camera_height),
            load_settings(settings, assignments or (), voyage.settings, mode=mode, lane=lane),
            source=source,
            vessel=voyage.vessel if vessel is None else Vessel.load(vessel),
            camera_name=camera,
            masks=masks,
            models=models,
            device=device,
            keep_going=keep_going,
        )
    typer.echo("\n".join([*describe(summary), f"Wrote {typer.format_filename(out)}"]))
    if interrupts:
        raise typer.Exit(128 + interrupts[0])
