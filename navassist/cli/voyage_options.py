"""The options of every command that opens a voyage: its frames, its camera and its telemetry."""

from pathlib import Path
from typing import Annotated, Any

import typer

from navassist.common.errors import InputError


def _option(panel: str, metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


Fps = Annotated[float | None, typer.Option(metavar="N", help="The rate of frames that carry no times.")]
Topic = Annotated[str | None, typer.Option(metavar="NAME", help="The image topic, in a bag that has several.")]
Masks = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Water masks named like the frames, in place of the network's.")
]

CameraName = Annotated[
    str | None, _option("Camera", "FILE|usvinland", "A camera.yaml, or a ROS, Kalibr or OpenCV calibration.")
]
CameraIndex = Annotated[int | None, _option("Camera", "N", "Which camera of a stereo calibration, from 0.")]
Hfov = Annotated[float | None, _option("Camera", "DEG", "The horizontal field of view.")]
CameraHeight = Annotated[float | None, _option("Camera", "M", "The lens's height above the water.")]
CameraPitch = Annotated[float | None, _option("Camera", "DEG", "How far it looks down.")]
CameraRoll = Annotated[float | None, _option("Camera", "DEG", "How far its starboard side is down.")]
CameraYaw = Annotated[float | None, _option("Camera", "DEG", "How far it looks to starboard of the bow.")]

TelemetryFile = Annotated[
    Path | None, _option("Telemetry", "FILE", "An NMEA 0183 log, a GPX track, an ArduPilot .tlog or .BIN, or a CSV.")
]
TelemetryOffset = Annotated[float | None, _option("Telemetry", "S", "Seconds into the log at the first frame.")]
TelemetryColumns = Annotated[
    list[str] | None,
    _option("Telemetry", "NAME=COLUMN", "What a CSV column is, as in speed_kn=Fahrt.", "--telemetry-column"),
]
TelemetryRate = Annotated[float | None, _option("Telemetry", "HZ", "Headings a second, in an NMEA log with no times.")]
Variation = Annotated[
    float | None, _option("Telemetry", "DEG", "The magnetic variation, east positive, to make compass headings true.")
]


def named_columns(assignments: list[str] | None) -> dict[str, str]:
    """The values of --telemetry-column, as `open_voyage` takes them."""
    parts = [assignment.partition("=") for assignment in assignments or ()]
    if wrong := [name for name, _, column in parts if not column.strip()]:
        raise InputError(f"--telemetry-column: expected NAME=COLUMN, not {wrong[0]!r}")
    return {name: column for name, _, column in parts}
