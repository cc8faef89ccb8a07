"""`navassist experiments`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device

RENDERED_FRAMES = 2400


def experiments(
    data: Annotated[Path, typer.Argument(help="The folder that holds water/ and road/.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tables go. The same command resumes there.")],
    water_steps: Annotated[int, typer.Option(metavar="N", min=1, help="For each segmentation network.")] = 500,
    point_steps: Annotated[int, typer.Option(metavar="N", min=1, help="For each AlexNet.")] = 1200,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, max=3, help="At most so many seeds a row.")] = 3,
    device: Device = "auto",
) -> None:
    """Rerun the two papers' experiments at a short budget, and write their tables."""
    from navassist.cli.training import render_once, train_to_the_end, training_device

    where = training_device(device, "run the experiments")

    from navassist.common.outputs import Output
    from navassist_models.experiments import plan
    from navassist_models.experiments.runner import Experiments
    from navassist_sim.labelled_sets import LabelledSet

    runs = Experiments(data, out, {"rs_unet": water_steps, "alexnet": point_steps}, where)
    runs.check(plan.ROWS)
    Output(out / "tables.md", is_own=lambda opening: opening.startswith(b"# The papers' experiments\n"))
    render_once(LabelledSet(runs.rendered, RENDERED_FRAMES, seed=1, photos=data / plan.OWN.folder))
    planned = plan.trainings(plan.ROWS, seeds)
    tables = typer.format_filename(runs.write_tables(planned))
    for number, (row, seed) in enumerate(planned, 1):
        if not runs.result(row, seed):
            print(f"{number} of {len(planned)}: {row.name}, seed {seed}", flush=True)
            trainer = runs.trainer(row, seed)
            train_to_the_end(trainer, row.name)
            runs.finish(row, trainer)
            runs.write_tables(planned)
    typer.echo(f"Wrote {tables}")
