"""`navassist view`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from navassist.cli.output_options import Force

_LARGEST_PX = (7680, 4320)


def view(
    run: Annotated[Path, typer.Argument(help="A run folder, from replay, simulate or demo.")],
    at: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Where to start. A screenshot is of the middle by default.")
    ] = None,
    screenshot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Save a picture, with no window.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE.mp4", help="Save a video, with no window.")] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    north_up: Annotated[bool, typer.Option("--north-up", help="Start with north up, not the course.")] = False,
    source: Annotated[Path | None, typer.Option(metavar="PATH", help="The video or frames, if they moved.")] = None,
    force: Force = False,
) -> None:
    """Show a run on a chart, with its camera, read-outs and timeline."""
    from navassist.cli.interrupts import deferred_interrupts
    from navassist.cli.progress_bar import progress_bar
    from navassist.common.errors import InputError
    from navassist.common.pictures import SUFFIXES
    from navassist.viewer import showing
    from navassist.viewer.screen import LEAST_SIZE_PX

    sides = re.fullmatch(r"(\d{1,9})x(\d{1,9})", size.lower())
    size_px = (int(sides[1]), int(sides[2])) if sides else (0, 0)
    if not all(least <= side <= most for least, side, most in zip(LEAST_SIZE_PX, size_px, _LARGEST_PX, strict=True)):
        raise InputError("--size: expected WIDTHxHEIGHT, from {}x{} to {}x{}".format(*LEAST_SIZE_PX, *_LARGEST_PX))

    with showing.opened(run, source, size_px) as (screen, pictures):
        for note in screen.log.run.notes:
            typer.echo(note, err=True)
        player, end_s = screen.player, screen.log.end_s
        # A run of so many seconds has its last frame a little before them.
        if at is not None and not 0 <= at <= end_s + 1:
            raise InputError(f"--at: {at:g} s is outside {run}, which lasts {end_s:.1f} s")
        still = screenshot and showing.named_output(screenshot, SUFFIXES, pictures, force=force)
        film = video and showing.named_output(video, showing.VIDEO_SUFFIXES, pictures, force=force)
        screen.chart.viewport.north_up = north_up
        if still:
            player.go_to(len(screen.log) // 2 if at is None else screen.log.index_at(at))
            showing.save_screenshot(screen, pictures, still)
            typer.echo(f"Wrote {typer.format_filename(still.path)}")
        player.seek(at or 0.0)
        if film:
            with deferred_interrupts() as interrupts, progress_bar("Filming") as show:

                def keep_going() -> bool:
                    show(player.t_s, end_s)
                    if interrupts and film.path.exists():
                        typer.echo(f"Interrupted, so {typer.format_filename(film.path)} is as it was.", err=True)
                        raise typer.Exit(128 + interrupts[0])
                    return not interrupts

                showing.save_video(screen, pictures, film, keep_going)
            typer.echo(f"Wrote {typer.format_filename(film.path)}")
            if interrupts:
                raise typer.Exit(128 + interrupts[0])
        if not (screenshot or video):
            showing.show(screen, pictures, playing=at is None)
