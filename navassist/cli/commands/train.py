"""`navassist train`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.network_options import Device


def train(
    recipe: Annotated[str, typer.Argument(help="A YAML recipe, or the name of a shipped one such as fast.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the weights go. The same command resumes there.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="What the recipe's folders are relative to.")] = Path(),
    minutes: Annotated[float | None, typer.Option(metavar="N", help="Shorten the schedule to fit this time.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="In place of the recipe's seed.")] = None,
    device: Device = "auto",
) -> None:
    """Train a network from a recipe, and export it for --models."""
    from navassist.perception.networks import TORCH_EXTRA, has_torch, wants_cuda
    from navassist_models.errors import InputError

    if not has_torch():
        raise InputError(f"to train, {TORCH_EXTRA}")

    from contextlib import closing

    import torch

    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist_models.training.recipe import Recipe, load_recipe
    from navassist_models.training.trainer import Trainer
    from navassist_models.yaml_files import validate

    given = {key: value for key, value in (("minutes", minutes), ("seed", seed)) if value is not None}
    chosen = validate(Recipe, load_recipe(recipe).model_dump() | given, "options")
    trainer = Trainer(chosen, data, out, torch.device("cuda" if wants_cuda(device) else "cpu"))
    print(f"{len(trainer.store)} photos on {trainer.device}, from step {trainer.step} of {trainer.schedule.steps}")
    with deferred_interrupts() as interrupts, progress_bar("Training") as show, closing(trainer.run()) as steps:
        losses, reported = [], int(trainer.progress * 20)
        for loss in steps:
            losses.append(loss)
            show(trainer.progress, 1)
            if int(trainer.progress * 20) > reported:
                mean = torch.stack(losses).mean()
                print(
                    f"{trainer.progress:4.0%}  step {trainer.step}  {trainer.elapsed_s:.0f} s  loss {mean:.4f}",
                    flush=True,
                )
                losses, reported = [], int(trainer.progress * 20)
            if interrupts:
                break
    if interrupts:
        typer.echo(f"Stopped at step {trainer.step}. The same command resumes from there.")
        raise typer.Exit(128 + interrupts[0])
    trainer.export()
    typer.echo(f"Wrote {typer.format_filename(trainer.weights)}; use it with --models {typer.format_filename(out)}")
