"""`navassist serve`."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    scenario: Annotated[str, typer.Argument(help="A shipped scenario's name, or a YAML file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for onboard's options and the true track.")],
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Draws the banks, weather, waves and noise.")] = 0,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65533, help="The camera's; MAVLink and NMEA follow. 0 is any.")
    ] = 0,
) -> None:
    """Serve a simulated boat on loopback, for `navassist onboard` to steer."""
    import asyncio

    from navassist.cli.interrupts import deferred_interrupts
    from navassist_sim.scenario import Scenario
    from navassist_sim.serving.server import Server
    from navassist_sim.simulation import Simulation

    simulation = Simulation(Scenario.load(scenario), seed)
    with deferred_interrupts() as interrupts:
        asyncio.run(Server(simulation, port, typer.echo).run(out, lambda: not interrupts))
    truth = simulation.truth
    ending = "CONTACT" if truth.clearance_m == 0 else f"{truth.clearance_m:.1f} m from the shore"
    where = f"{ending}, {abs(truth.cross_track_m):.1f} m off the lane"
    typer.echo(f"{truth.t_s:6.1f} s  The end: {where}, at {truth.speed_mps:.1f} m/s")
    if interrupts:
        raise typer.Exit(128 + interrupts[0])
