"""`navassist export`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.output_options import Force


def export(
    run: Annotated[Path, typer.Argument(help="A run folder, from replay, simulate or demo.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. By default, in the run.")] = None,
    force: Force = False,
) -> None:
    """Write a run's advice as advice.csv and, if it has positions, its track and shoreline as track.geojson."""
    from navassist.presentation.logbook import Logbook
    from navassist.report.export import export_outputs, write_csv, write_geojson

    with Logbook(run) as log:
        table, chart = export_outputs(log, out or run, force=force)
        write_csv(log, table)
        typer.echo(f"Wrote {typer.format_filename(table.path)}")
        if write_geojson(log, chart):
            typer.echo(f"Wrote {typer.format_filename(chart.path)}")
        else:
            typer.echo("No GeoJSON: this run has no positions. Replay it with --telemetry.")
