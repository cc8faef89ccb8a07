"""What the commands that train have in common."""

from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from navassist.cli.interrupts import deferred_interrupts
from navassist.cli.progress_bar import progress_bar
from navassist.common.cores import usable_cores
from navassist.common.errors import InputError
from navassist.common.extras import install_advice
from navassist.common.outputs import require_unused
from navassist.perception.networks import has_torch, wants_cuda

if TYPE_CHECKING:
    import torch

    from navassist_models.training.trainer import Trainer
    from navassist_sim.labelled_sets import LabelledSet


def training_device(device: str, purpose: str) -> "torch.device":
    """What `--device` comes down to. Without torch it says how to get it."""
    if not has_torch():
        raise InputError(f"to {purpose}, {install_advice('torch')}")
    import torch

    return torch.device("cuda" if wants_cuda(device) else "cpu")


def train_to_the_end(trainer: "Trainer", name: str, lines: int = 0) -> None:
    """Under a progress bar, and with so many lines of the loss. Ctrl-C leaves a checkpoint and ends the program."""
    import torch

    with deferred_interrupts() as interrupts, progress_bar(name) as show, closing(trainer.run()) as steps:
        losses, reported = [], int(trainer.progress * lines)
        for loss in steps:
            losses.append(loss)
            show(trainer.progress, 1)
            if int(trainer.progress * lines) > reported:
                mean = torch.stack(losses).mean()
                line = f"{trainer.progress:4.0%}  step {trainer.step}  {trainer.elapsed_s:.0f} s  loss {mean:.4f}"
                print(line, flush=True)
                losses, reported = [], int(trainer.progress * lines)
            if interrupts:
                break
    if interrupts:
        typer.echo(f"Stopped at step {trainer.step}. The same command resumes from there.")
        raise typer.Exit(128 + interrupts[0])


def render_once(wanted: "LabelledSet") -> None:
    """Renders the set unless an earlier run did. It takes its name only when it is whole."""
    import shutil

    from navassist_sim.labelled_sets import write_set

    if not wanted.folder.exists():
        partial = wanted.folder.with_suffix(".partial")
        require_unused(partial, but=("images", "masks", "vanishing_points.csv"))
        shutil.rmtree(partial, ignore_errors=True)
        with progress_bar("Rendering"):
            write_set(replace(wanted, folder=partial), usable_cores())
        partial.rename(wanted.folder)
