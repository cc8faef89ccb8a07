"""`navassist calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device, Models
from navassist.cli.voyage_options import (
    CameraHeight,
    CameraIndex,
    CameraName,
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


def calibrate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to make, for camera.yaml and check.png.")],
    clip: Annotated[
        Path | None, typer.Argument(help="A steady run and then a weave along a straight reach, as replay opens it.")
    ] = None,
    boards: Annotated[Path | None, typer.Option(metavar="DIR", help="Photos of a checkerboard, for the lens.")] = None,
    camera: CameraName = None,
    camera_index: CameraIndex = None,
    hfov: Hfov = None,
    reach_width: Annotated[
        float | None, typer.Option(metavar="M", help="The water's width from bank to bank, which gives the height.")
    ] = None,
    reach_width_sigma: Annotated[
        float | None, typer.Option(metavar="M", help="The doubt in that width.", show_default="2 % of it")
    ] = None,
    camera_height: CameraHeight = None,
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
) -> None:
    """Find the lens from checkerboard photos, and its mounting from a clip."""
    from rich.console import Console

    from navassist.calibration.clip import ClipReader
    from navassist.calibration.close_up import CloseUp
    from navassist.calibration.inputs import board_photos, given_camera, measured_width
    from navassist.calibration.lens import calibrate_lens
    from navassist.calibration.result import Calibration
    from navassist.cli.progress_bar import tracked
    from navassist.common.errors import InputError
    from navassist.common.outputs import require_unused
    from navassist.perception.masks import MaskedWater, MaskFolder
    from navassist.perception.networks import load_networks
    from navassist.voyages.sources import open_voyage

    if clip is None and (boards is None or reach_width is not None or telemetry or masks):
        raise InputError("give a clip, for the mounting" + ("" if boards else ", or --boards DIR, for the lens"))
    if boards and hfov is not None:
        raise InputError("give either --boards or --hfov, not both")
    if reach_width is not None and camera_height is not None:
        raise InputError("give either --reach-width or --camera-height, not both")
    require_unused(out)
    width = measured_width(reach_width, reach_width_sigma)
    voyage = (
        None
        if clip is None
        else open_voyage(
            clip,
            fps=fps,
            topic=topic,
            telemetry=telemetry,
            telemetry_offset_s=telemetry_offset,
            telemetry_columns=named_columns(telemetry_columns),
            telemetry_rate_hz=telemetry_rate,
            variation_deg=variation,
        )
    )
    given = given_camera(voyage.camera if voyage else None, camera, camera_index, hfov, camera_height)
    calibration = Calibration(given, camera or boards or clip)
    if boards:
        calibration.add_lens(calibrate_lens(tracked(board_photos(boards), "Finding boards"), boards))
    if clip and voyage:
        networks = load_networks(models, device)
        perception = MaskedWater(MaskFolder(masks, voyage.names), networks) if masks else CloseUp(networks)
        with Console(stderr=True).status("Reading the clip") as status:
            reader = ClipReader(voyage, clip, perception, lambda t_s: status.update(f"Reading the clip: {t_s:.0f} s"))
            calibration.add_clip(reader, width)
        calibration.report += voyage.notes
        if voyage.alignment and voyage.alignment.method == "turning":
            calibration.report.append("Aligning by the turning hides the camera's delay: latency_s is not its own.")
    written = calibration.write(out)
    typer.echo("\n".join([*calibration.report, *(f"Wrote {typer.format_filename(path)}" for path in written)]))
