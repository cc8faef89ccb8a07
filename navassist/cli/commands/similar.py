"""`navassist similar`."""

from pathlib import Path
from typing import Annotated

import typer


def _print_table(names: list[str], means: list[list[float]], counts: list[int], distances: list[float]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Target, then nearest first", overflow="fold")
    for heading in ("Distance", "Photos", "ASM", "ENT", "CON", "IDM", "COR"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, mean, count, distance in zip(names, means, counts, distances, strict=True):
        table.add_row(Text(name), f"{distance:.2f}", str(count), *(f"{value:.3f}" for value in mean))
    Console().print(table)


def similar(
    target: Annotated[str, typer.Argument(metavar="TARGET_DIR", help="Photos of your waterway.")],
    candidates: Annotated[list[str], typer.Argument(metavar="CANDIDATE_DIR...", help="Sets that might join them.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the box plots and the heat map.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the ranking as JSON.")] = False,
) -> None:
    """Rank sets of photos by how like a target set they are in texture."""
    import json

    from navassist.cli.progress_bar import tracked
    from navassist_models.labelled import photo_paths
    from navassist_models.similarity import ranking, textures

    if out:
        from navassist.common.outputs import require_unused

        require_unused(out)
    paths = {folder: photo_paths(Path(folder)) for folder in (target, *candidates)}
    features = {folder: textures(paths[folder]) for folder in tracked(list(paths), "Measuring")}
    ranked = [(candidates[n], away) for n, away in ranking(features[target], [features[each] for each in candidates])]
    folders = [target, *(folder for folder, _ in ranked)]
    names, sets = [typer.format_filename(folder) for folder in folders], [features[folder] for folder in folders]
    if as_json:
        typer.echo(json.dumps([{"folder": folder, "distance": round(away, 4)} for folder, away in ranked], indent=2))
    else:
        means = [rows.mean(0).tolist() for rows in sets]
        _print_table(names, means, [len(rows) for rows in sets], [0, *(away for _, away in ranked)])
    if out:
        from navassist_models.similarity_plots import write_plots

        written = " and ".join(map(typer.format_filename, write_plots(names, sets, out)))
        typer.echo(f"Wrote {written}", err=as_json)
