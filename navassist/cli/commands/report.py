"""`navassist report`."""

from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.output_options import Force


def report(
    run: Annotated[Path, typer.Argument(help="A run folder, or the folder of an evaluation.")],
    source: Annotated[Path | None, typer.Option(metavar="PATH", help="The video or frames, if they moved.")] = None,
    force: Force = False,
) -> None:
    """Write RUN/report.html: one page that opens offline."""
    if (run / "runs.jsonl").exists() or (run / "results.json").exists():
        from navassist.report.evaluation_page import write_evaluation_report
        from navassist_sim.scenario import shipped

        page = write_evaluation_report(run, shipped(), force)
    else:
        from navassist.report.run_page import write_run_report

        page = write_run_report(run, source, force)
    typer.echo(f"Wrote {typer.format_filename(page)}")
