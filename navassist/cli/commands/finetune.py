"""`navassist finetune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from navassist.cli.label_options import IgnoreBorder, LensHfov, Water
from navassist.cli.network_options import Device, Models

if TYPE_CHECKING:
    from navassist_models.finetuning.split import Split

REHEARSAL_FRAMES, ELSEWHERE_FRAMES = 300, 100
_WORK = ("rehearsal", "elsewhere", "*.checkpoint.safetensors", "*.partial", ".navassist-*")
_FIGURES = {
    "edge_error_px": "Edge error, px",
    "miou": "mIoU",
    "land_called_water": "Land called water, %",
    "median_error_px": "Point error, px",
    "median_error_deg": "Point error, degrees",
    "missed_points": "Missed points",
    "false_points": "False points",
    "recall": "Objects found, %",
    "false_objects": "False objects a photo",
    "horizon_median_deg": "Horizon error, degrees",
}


def _describe(split: "Split") -> str:
    from navassist_models.labelled.folders import some

    held_out = split.held_out
    which = some(list(dict.fromkeys(photo.recording for photo in held_out)))
    lines = [f"Training on {len(split.training)} photos, and holding out {len(held_out)} of {which}."]
    if not split.by_recording:
        lines.append("There is one recording, so its end is held out. Another voyage would be a harder test.")
    if drafts := [photo.path.name for photo in split.training + held_out if photo.draft]:
        lines.append(f"These drafts are unchanged, so they teach the network nothing new: {some(drafts)}.")
    return "\n".join(lines)


def _print_report(report: dict[str, Any], out: Path) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from navassist.adaptation.finetune import REJECTED

    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Held out\nbefore", "\nafter", "Simulated\nbefore", "\nafter"):
        table.add_column(heading, justify="right")
    columns = [report[photos][when] for photos in ("held_out", "rendered") for when in ("before", "after")]
    needs = {"missed_points": "channels", "false_points": "non_channels"}
    for key, name in _FIGURES.items():
        values = [each[key] if each[needs.get(key, "photos")] else None for each in columns]
        if any(value is not None for value in values):
            table.add_row(name, *("-" if value is None else f"{round(value, 2):g}" for value in values))
    Console().print(table)
    for photos, name in (("own", "your"), ("rendered", "simulated")):
        drift = report["drift"][photos]
        moved = (
            f"median {drift['median_px']} px, worst {drift['worst_px']} px" if drift["points"] else "none to compare"
        )
        came = f"it came or went in {drift['came_or_went']} of {drift['photos']}"
        typer.echo(f"Drift of the vanishing point in {name} photos: {moved}; {came}.")
    if seen := report["split"]["held_out_but_seen_by_start"]:
        typer.echo(f"The starting weights were trained on recordings named {', '.join(seen)}, which flatters both.")
    folder = typer.format_filename(out)
    if report["setbacks"]:
        typer.echo(f"Fine-tuning made it worse: {'; '.join(report['setbacks'])}. So {folder} holds the starting")
        typer.echo(f"weights, and the tuned ones are in {typer.format_filename(out / REJECTED)}.")
    else:
        typer.echo(f"Wrote the tuned weights; use them with --models {folder}")


def finetune(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Photos with masks, points or both.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the weights go. The same command resumes there.")],
    water: Water = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A recording to measure on; repeatable. Else a fifth.")
    ] = None,
    minutes: Annotated[float, typer.Option(metavar="N", min=0.001, max=1e5, help="The most time to train for.")] = 4,
    steps: Annotated[int | None, typer.Option(metavar="N", min=1, help="In place of the usual number.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1, help="Of the random views.")] = 0,
    hfov: LensHfov = None,
    ignore_border: IgnoreBorder = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    models: Models = "fast",
    device: Device = "auto",
) -> None:
    """Adapt the networks to labelled photos of your own waterway."""
    import json

    from navassist.adaptation.finetune import REJECTED, REPORT, Finetuning
    from navassist.cli.progress_bar import tracked
    from navassist.cli.training import render_once, train_to_the_end, training_device
    from navassist.common.outputs import require_unused
    from navassist.perception.networks import weights_files
    from navassist_models.finetuning.checks import check_labels, labelled_photos
    from navassist_models.finetuning.split import split
    from navassist_sim.labelled_sets import LabelledSet

    start = weights_files(models)
    photos = labelled_photos(folders, water)
    check_labels(tracked(photos, "Checking"))
    run = Finetuning(models, split(photos, hold_out or ()), out, hfov, ignore_border)
    if not run.work.is_dir():
        require_unused(out)
    # At the end the work folder is deleted, and the results are written beside it.
    require_unused(run.work, but=(*_WORK, *(path.name for path in start)))
    for name in (REPORT, REJECTED, *(path.name for path in start)):
        require_unused(out / name)
    where = training_device(device, "fine-tune")

    from navassist_models.finetuning.tuning import Budget, tuners

    typer.echo(_describe(run.split), err=as_json)
    render_once(LabelledSet(run.rehearsal, REHEARSAL_FRAMES))
    render_once(LabelledSet(run.elsewhere, ELSEWHERE_FRAMES, held_out=True))
    budget = Budget(minutes, steps, seed)
    for trainer in tuners(start, run.split.training, ignore_border, run.rehearsal, budget, run.work, where):
        train_to_the_end(trainer, "Fine-tuning")
        trainer.export()
    report = run.finish()
    if as_json:
        typer.echo(json.dumps(report, indent=2))
    else:
        _print_report(report, out)
