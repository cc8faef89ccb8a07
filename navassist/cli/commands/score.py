"""`navassist score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from navassist.cli.network_options import Device, Models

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
_MAX_LISTED = 40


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
    dataset: Annotated[Path, typer.Argument(help="A folder with images/, and masks/ or vanishing_points.csv.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE.jpg", help="Where to put the worst photos; else a temporary file.")
    ] = None,
    recording: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this recording; repeatable.")
    ] = None,
    hfov: Annotated[
        float | None, typer.Option(metavar="DEG", min=1, max=179, help="The field of view, for errors in degrees.")
    ] = None,
    ignore_border: Annotated[
        int, typer.Option(metavar="PX", min=0, max=100, help="Leave out a border where masks stop short of it.")
    ] = 0,
    models: Models = "fast",
    device: Device = "auto",
) -> None:
    """Measure the networks on labelled photos."""
    import json
    import tempfile

    from navassist.cli.progress_bar import tracked
    from navassist.perception.networks import load_networks
    from navassist_models.errors import InputError
    from navassist_models.labelled import list_photos
    from navassist_models.pictures import SUFFIXES, write_picture
    from navassist_models.scoring.measures import measure, report
    from navassist_models.scoring.sheet import worst_sheet

    photos = list_photos(dataset)
    if not any(photo.mask_path or photo.point for photo in photos):
        raise InputError(f"{dataset}: nothing to score against: no masks/, and no labels in vanishing_points.csv")
    if absent := set(recording or ()) - {photo.recording for photo in photos}:
        raise InputError(f"{dataset}: no recording named {', '.join(sorted(absent))}")
    if sheet and sheet.suffix.lower() not in SUFFIXES:
        raise InputError(f"--sheet {sheet}: the name must end in .jpg or .png")
    photos = [photo for photo in photos if not recording or photo.recording in recording]
    networks = load_networks(models, device)
    measured = [
        measure(photo, networks.predict, networks.cell_edges, hfov, ignore_border)
        for photo in tracked(photos, "Scoring")
    ]
    sheet = sheet or Path(tempfile.mkdtemp(prefix="navassist-"), "worst.jpg")
    write_picture(sheet, worst_sheet(measured, networks.predict))
    scores = {"dataset": str(dataset), "models": networks.hashes, "sheet": str(sheet)}
    scores |= report(measured, networks.recordings)
    if as_json:
        typer.echo(json.dumps(scores, indent=2))
    else:
        _print_tables(scores)
