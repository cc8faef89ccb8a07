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
    from navassist.cli.training import train_to_the_end, training_device

    where = training_device(device, "train")

    from navassist.common.yaml_files import validate
    from navassist_models.training.recipe import Recipe, load_recipe
    from navassist_models.training.trainer import Trainer

    given = {key: value for key, value in (("minutes", minutes), ("seed", seed)) if value is not None}
    chosen = validate(Recipe, load_recipe(recipe).model_dump() | given, "options")
    trainer = Trainer(chosen, data, out, where)
    if added := trainer.mix[len(chosen.sets) :]:
        print(f"Added as the most similar: {', '.join(photo_set.name for photo_set, _ in added)}")
    print(f"{len(trainer.store)} photos on {trainer.device}, from step {trainer.step} of {trainer.schedule.steps}")
    train_to_the_end(trainer, "Training", lines=20)
    trainer.export()
    typer.echo(f"Wrote {typer.format_filename(trainer.weights)}; use it with --models {typer.format_filename(out)}")
