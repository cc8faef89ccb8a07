"""The options of every command that opens a recorded voyage."""

from pathlib import Path
from typing import Annotated

import typer

Hfov = Annotated[float | None, typer.Option(metavar="DEG", help="The horizontal field of view.")]
CameraHeight = Annotated[float | None, typer.Option(metavar="M", help="The lens's height above the water.")]
TelemetryFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of position, attitude and yaw rate.")]
TelemetryOffset = Annotated[
    float | None, typer.Option(metavar="S", help="Seconds into the telemetry at the first frame.")
]
Fps = Annotated[float | None, typer.Option(metavar="N", help="The rate of frames that carry no times.")]
Masks = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Water masks named like the frames, in place of the network's.")
]
