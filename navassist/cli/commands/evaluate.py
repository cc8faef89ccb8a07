"""`navassist evaluate`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device
from navassist.cli.step_options import Lane, Mode, SettingsFile, SimulatedModels, VesselName

_LOG_OPENING = b'{"variant": '
_RESULTS_OPENING = re.compile(rb'{\s*"format_version": \d+,\s*"passed": |\Z')


def evaluate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results. The same command resumes it.")],
    scenarios: Annotated[
        list[str] | None, typer.Argument(help="Names of shipped scenarios, or YAML files. By default, all the shipped.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Runs of each scenario. Five cover the weathers.")] = 5,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=A,B,C", help="A setting or a scenario's key; several values are a sweep."),
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also run exact labels, the papers' networks, the baselines, the low rig.")
    ] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes; by default, one a core.")] = None,
    models: SimulatedModels = "fast",
    device: Device = "auto",
    vessel: VesselName = None,
    mode: Mode = None,
    lane: Lane = None,
    settings: SettingsFile = None,
) -> None:
    """Measure the closed loop over scenarios and seeds. Exits 1 when a scenario's limits are not met."""
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.outputs import Output
    from navassist.report.evaluation_page import write_evaluation_report
    from navassist.report.markup import report_output
    from navassist_sim.changes import option_changes
    from navassist_sim.evaluation import runner
    from navassist_sim.evaluation.plan import plan
    from navassist_sim.evaluation.tables import describe_results
    from navassist_sim.scenario import shipped

    # These would be cut or replaced on resuming, so they must be an evaluation's own. The log may end anywhere.
    Output(out / "runs.jsonl", is_own=lambda opening: _LOG_OPENING.startswith(opening[: len(_LOG_OPENING)]))
    Output(out / "results.json", is_own=lambda opening: _RESULTS_OPENING.match(opening) is not None)
    report_output(out)
    changes = option_changes(settings, vessel, mode, lane)
    cases = plan(scenarios or (), seeds, changes, assignments or (), compare=compare, models=models, device=device)
    try:
        with progress_bar("Evaluating") as show:
            results = runner.evaluate(cases, seeds, out, scheduler=scheduler, workers=workers, on_progress=show)
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes.", err=True)
        raise typer.Exit(130) from None
    typer.echo("\n".join([*describe_results(results), f"Wrote {typer.format_filename(out / 'results.json')}"]))
    typer.echo(f"Wrote {typer.format_filename(write_evaluation_report(out, shipped()))}")
    if not results["passed"]:
        raise typer.Exit(1)
