"""`navassist export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[Path, typer.Argument(help="A run folder, from replay, simulate or demo.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. By default, in the run.")] = None,
) -> None:
    """Write a run's advice as advice.csv and, if it has positions, its track and shoreline as track.geojson."""
    from navassist.report.export import write_csv, write_geojson
    from navassist.viewer.logbook import Logbook
    from navassist_models.errors import InputError

    table, chart = ((out or run) / name for name in ("advice.csv", "track.geojson"))
    # In the run's own folder, an earlier export can only be of this same run.
    if out and out.resolve() != run.resolve() and (taken := [path for path in (table, chart) if path.exists()]):
        raise InputError(f"{taken[0]}: already exists, and is never overwritten; choose another --out")
    with Logbook(run) as log:
        table.parent.mkdir(parents=True, exist_ok=True)
        write_csv(log, table)
        typer.echo(f"Wrote {typer.format_filename(table)}")
        if write_geojson(log, chart):
            typer.echo(f"Wrote {typer.format_filename(chart)}")
        else:
            typer.echo("No GeoJSON: this run has no positions. Replay it with --telemetry.")
