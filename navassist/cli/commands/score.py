"""`navassist score`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from navassist.cli.label_options import IgnoreBorder, LensHfov, Water
from navassist.cli.network_options import Device, Models
from navassist.cli.output_options import Force

_WATER_COLUMNS = {
    "photos": "Photos",
    "dice": "Dice",
    "miou": "mIoU",
    "mpa": "MPA",
    "pixel_accuracy": "Pixel acc.",
    "edge_error_px": "Edge px",
    "land_called_water": "Land as water %",
}
_POINT_COLUMNS = {
    "channels": "Chan- nels",
    "cell_accuracy": "Cell %",
    "median_error_deg": "Median deg",
    "within_5_deg": "In 5 deg %",
    "turn_error_deg": "Turn deg",
    "missed_points": "Missed",
    "non_channels": "Others",
    "false_points": "False",
}
_OBJECT_COLUMNS = {
    "objects": "Objects",
    "recall": "Found % 8 px+",
    "recall_under_8_px": "Under 8",
    "recall_8_to_16_px": "8 to 16",
    "recall_16_to_32_px": "16 to 32",
    "recall_over_32_px": "Over 32",
    "false_objects": "False a photo",
    "foot_error_px": "Foot px",
    "own_boat_iou": "Own boat IoU",
}
_HORIZON_COLUMNS = {
    "horizons": "Photos",
    "horizon_median_deg": "Median deg",
    "horizon_p95_deg": "p95 deg",
    "horizon_roll_deg": "Roll deg",
    "tilt_error_deg": "Tilt deg",
    "within_2_sigma": "In 2 sigma %",
}
_MAX_LISTED = 40


def _cached_sheet() -> Path:
    """The user's own file, which the next call replaces."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "navassist", "worst.jpg")


def _print_tables(scores: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    totals = {name: scores[name] for name in ("unseen", "seen") if scores[name]}
    listed = list(scores["recordings"].items())[:_MAX_LISTED]
    recordings = {f"{name}{'*' * row['seen']}": row for name, row in listed}
    overall = scores["overall"]
    for title, columns, labelled in (
        ("Water", _WATER_COLUMNS, overall["miou"] is not None),
        ("Vanishing point, on high-confidence labels", _POINT_COLUMNS, overall["channels"] + overall["non_channels"]),
        ("Objects, by their size in pixels at 640 wide", _OBJECT_COLUMNS, overall["false_objects"] is not None),
        ("Horizon, in tilted and zoomed views", _HORIZON_COLUMNS, overall["horizons"]),
    ):
        if not labelled:
            continue
        table = Table("", title=title, box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
        for heading in columns.values():
            table.add_column(heading, justify="right", max_width=8, min_width=6)
        for rows in (recordings, totals | ({"overall": overall} if len(totals) > 1 else {})):
            for name, row in rows.items():
                cells = (
                    "-" if v is None else str(v) if isinstance(v, int) else f"{v:.2f}" for v in map(row.get, columns)
                )
                table.add_row(Text(name), *cells)
            table.add_section()
        Console().print(table)
    if scores["seen"]:
        typer.echo("* The networks were trained on this recording, so its figures flatter them.")
    if len(scores["recordings"]) > _MAX_LISTED:
        typer.echo(f"The first {_MAX_LISTED} recordings are listed; --json has all {len(scores['recordings'])}.")
    if overall["channels"] and overall["median_error_deg"] is None:
        typer.echo("Errors in degrees need --hfov.")
    typer.echo(f"The worst photos: {typer.format_filename(scores['sheet'])}")


def score(
    dataset: Annotated[Path, typer.Argument(help="A folder of photos with labels.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE.jpg", help="Where to put the worst photos; else in your cache.")
    ] = None,
    recording: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this recording; repeatable.")
    ] = None,
    water: Water = None,
    hfov: LensHfov = None,
    ignore_border: IgnoreBorder = 0,
    models: Models = "fast",
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Measure the networks on labelled photos."""
    import json

    from navassist.cli.progress_bar import tracked
    from navassist.common.errors import InputError
    from navassist.common.outputs import Output
    from navassist.common.pictures import SUFFIXES, write_picture
    from navassist.perception.networks import load_networks
    from navassist_models.labelled import list_photos
    from navassist_models.scoring.measures import measure, report
    from navassist_models.scoring.sheet import worst_sheet

    photos = list_photos(dataset, water)
    if not any(photo.mask_path or photo.point or photo.horizon or photo.region_paths for photo in photos):
        raise InputError(
            f"{dataset}: nothing to score against: no masks/, objects/ or LabelMe files, "
            "and no vanishing_points.csv or horizons.csv"
        )
    if absent := set(recording or ()) - {photo.recording for photo in photos}:
        raise InputError(f"{dataset}: no recording named {', '.join(sorted(absent))}")
    if sheet and sheet.suffix.lower() not in SUFFIXES:
        raise InputError(f"--sheet {sheet}: the name must end in .jpg or .png")
    read = [path for photo in photos for path in (photo.path, photo.mask_path) if path]
    output = Output(sheet or _cached_sheet(), force or not sheet, read)
    photos = [photo for photo in photos if not recording or photo.recording in recording]
    networks = load_networks(models, device)
    measured = [
        measure(photo, networks.predict, networks.cell_edges, hfov, ignore_border)
        for photo in tracked(photos, "Scoring")
    ]
    if water and photos[0].mask_path and not any(m.confusion is not None and m.confusion[1].any() for m in measured):
        raise InputError(photos[0].no_water())
    with output.writing() as draft:
        write_picture(draft, worst_sheet(measured, networks.predict))
    scores: dict[str, Any] = {"dataset": str(dataset), "models": networks.hashes, "sheet": str(output.path)}
    scores |= report(measured, networks.recordings)
    if as_json:
        typer.echo(json.dumps(scores, indent=2))
    else:
        _print_tables(scores)
        if any(photo.horizon for photo in photos) and not scores["overall"]["horizons"]:
            typer.echo("The horizon's errors need --hfov, high-confidence labels, and weights that look for it.")
