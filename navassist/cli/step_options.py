"""The options of every command that runs the step."""

from pathlib import Path
from typing import Annotated

import typer

SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="A YAML file of filter noise, gains and limits.")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting, over the file's. May be repeated.")
]
VesselName = Annotated[
    str | None, typer.Option("--vessel", metavar="otter|blueboat|launch|FILE", help="The boat's hull and handling.")
]
Mode = Annotated[
    str | None,
    typer.Option(metavar="channel|monitor|berth", help="Hold a lane, give only distances and alerts, or berth."),
]
Lane = Annotated[
    str | None,
    typer.Option(
        metavar="centre|SIDE|SIDE:M", help="Mid-channel, the port or starboard half, or metres from that bank."
    ),
]
SimulatedModels = Annotated[
    str, typer.Option(metavar="fast|paper|exact|DIR", help="The networks, or the simulator's exact labels.")
]
