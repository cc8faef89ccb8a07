"""`navassist simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from navassist.cli.network_options import Device
from navassist.cli.step_options import Assignments, Lane, Mode, SettingsFile, SimulatedModels, VesselName

if TYPE_CHECKING:
    from navassist.advice import Advice


def simulate(
    scenario: Annotated[str, typer.Argument(help="A shipped scenario's name, or a YAML file.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder to make.")],
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Draws the banks, weather, waves and noise.")] = 0,
    view: Annotated[bool, typer.Option("--view", help="Show the run live. The keyboard can take the helm.")] = False,
    models: SimulatedModels = "fast",
    device: Device = "auto",
    vessel: VesselName = None,
    mode: Mode = None,
    lane: Lane = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
) -> None:
    """Steer a simulated boat by its camera, and record the run."""
    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.errors import InputError
    from navassist_sim.changes import option_changes, parse_sweep
    from navassist_sim.closed_loop import record
    from navassist_sim.evaluation.tables import describe_run
    from navassist_sim.scenario import Scenario
    from navassist_sim.simulation import Simulation

    changes = option_changes(settings, vessel, mode, lane)
    for assignment in assignments or ():
        key, values = parse_sweep(assignment)
        if len(values) > 1:
            raise InputError(f"--set {assignment}: a sweep is for `navassist evaluate`; a list goes in [brackets]")
        changes[key] = values[0]
    models = str(changes.pop("models", models))
    simulation = Simulation(Scenario.load(scenario, changes), seed)
    with deferred_interrupts() as interrupts, progress_bar("Simulating") as show:

        def keep_going(advice: "Advice") -> bool:
            show(advice.frame + 1, simulation.frame_count)
            return not interrupts

        if view:
            from navassist_sim.live import record_live

            errors = record_live(simulation, out, models, device, keep_going)
        else:
            errors = record(simulation, out, models, device, keep_going)
    typer.echo("\n".join([*describe_run(errors), f"Wrote {typer.format_filename(out)}"]))
    if interrupts:
        raise typer.Exit(128 + interrupts[0])
