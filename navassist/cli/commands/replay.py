"""`navassist replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from navassist.cli.network_options import Device, Models
from navassist.cli.step_options import Assignments, Lane, Mode, SettingsFile, VesselName
from navassist.cli.voyage_options import (
    CameraHeight,
    CameraIndex,
    CameraName,
    CameraPitch,
    CameraRoll,
    CameraYaw,
    Fps,
    Hfov,
    Masks,
    TelemetryColumns,
    TelemetryFile,
    TelemetryOffset,
    TelemetryRate,
    Topic,
    Variation,
    named_columns,
)

if TYPE_CHECKING:
    from navassist.advice import Advice


def replay(
    source: Annotated[
        Path,
        typer.Argument(help="A video, a GIF, a folder of frames, a ROS bag, a USVInland sequence or a recorded run."),
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder to make.")],
    camera: CameraName = None,
    camera_index: CameraIndex = None,
    hfov: Hfov = None,
    camera_height: CameraHeight = None,
    camera_pitch: CameraPitch = None,
    camera_roll: CameraRoll = None,
    camera_yaw: CameraYaw = None,
    telemetry: TelemetryFile = None,
    telemetry_offset: TelemetryOffset = None,
    telemetry_columns: TelemetryColumns = None,
    telemetry_rate: TelemetryRate = None,
    variation: Variation = None,
    fps: Fps = None,
    topic: Topic = None,
    masks: Masks = None,
    models: Models = "fast",
    device: Device = "auto",
    vessel: VesselName = None,
    mode: Mode = None,
    lane: Lane = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
) -> None:
    """Turn a recorded voyage into heading and shore advice."""
    from functools import partial

    from rich.console import Console

    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.outputs import require_unused
    from navassist.settings import load_settings
    from navassist.vessel import Vessel
    from navassist.voyages import replay as replaying
    from navassist.voyages.camera_choice import choose_camera
    from navassist.voyages.sources import open_voyage
    from navassist.voyages.summary import describe

    require_unused(out)
    with_options = partial(
        choose_camera,
        name=camera,
        index=camera_index,
        hfov_deg=hfov,
        height_m=camera_height,
        pitch_deg=camera_pitch,
        roll_deg=camera_roll,
        yaw_deg=camera_yaw,
    )
    with Console(stderr=True).status("Opening the voyage"):
        voyage = open_voyage(
            source,
            fps=fps,
            topic=topic,
            telemetry=telemetry,
            telemetry_offset_s=telemetry_offset,
            telemetry_columns=named_columns(telemetry_columns),
            telemetry_rate_hz=telemetry_rate,
            variation_deg=variation,
            camera=with_options(None),
        )
    with deferred_interrupts() as interrupts, progress_bar("Replaying") as show:

        def keep_going(advice: "Advice") -> bool:
            show(*((advice.frame + 1, len(voyage.names)) if voyage.names else (advice.t_s, voyage.duration_s)))
            return not interrupts

        summary = replaying.replay(
            voyage,
            out,
            with_options(voyage.camera),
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
