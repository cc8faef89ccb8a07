"""`navassist demo`."""

import shlex
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from navassist.cli.network_options import Device
from navassist.cli.step_options import SimulatedModels

if TYPE_CHECKING:
    from navassist.advice import Advice


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run folder to make. By default, a new demo-run here.")
    ] = None,
    view: Annotated[bool, typer.Option(help="Open the viewer at the end, if there is a display.")] = True,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Draws the weather, waves and noise.")] = 0,
    models: SimulatedModels = "fast",
    device: Device = "auto",
) -> None:
    """Steer a simulated boat by its camera through a canal, under a bridge and alongside a quay."""
    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.errors import InputError
    from navassist.report.run_page import write_run_report
    from navassist.viewer import showing
    from navassist.viewer.display import has_display
    from navassist_sim.demo import describe_demo, record_demo
    from navassist_sim.simulation import Simulation

    names = (Path(f"demo-run-{number}" if number > 1 else "demo-run") for number in count(1))
    out = out or next(name for name in names if not name.exists())
    simulation = Simulation("demo", seed)
    typer.echo(f"Simulation: {simulation.scenario.keys.description}")
    with deferred_interrupts() as interrupts, progress_bar("Under way") as show:

        def keep_going(advice: "Advice") -> bool:
            show(advice.frame + 1, simulation.frame_count)
            return not interrupts

        errors = record_demo(simulation, out, models, device, keep_going)
    page = write_run_report(out)
    typer.echo("\n".join(["", *describe_demo(errors), "", f"Wrote {typer.format_filename(page)}"]))
    typer.echo(f"To see the run: navassist view {shlex.quote(typer.format_filename(out))}")
    if interrupts:
        raise typer.Exit(128 + interrupts[0])
    if view and has_display():
        try:
            with showing.opened(out) as (screen, pictures):
                showing.show(screen, pictures)
        except InputError as error:
            # The demo has done its work, even if DISPLAY names a screen that is not there.
            typer.echo(f"navassist: {error}", err=True)
