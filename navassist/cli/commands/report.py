"""`navassist report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    run: Annotated[Path, typer.Argument(help="A run folder, or the folder of an evaluation.")],
    source: Annotated[Path | None, typer.Option(metavar="PATH", help="The video or frames, if they moved.")] = None,
) -> None:
    """Write RUN/report.html: one page that opens offline."""
    if (run / "runs.jsonl").exists() or (run / "results.json").exists():
        from navassist.report.evaluation_page import write_evaluation_report
        from navassist_sim.scenario import shipped

        page = write_evaluation_report(run, shipped())
    else:
        from navassist.report.run_page import write_run_report

        page = write_run_report(run, source)
    typer.echo(f"Wrote {typer.format_filename(page)}")
