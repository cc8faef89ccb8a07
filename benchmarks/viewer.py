"""Times the viewer and the report on a one-hour run, made by laying a short simulated run end to end.

    navassist demo --out demo-run --no-view
    python benchmarks/viewer.py demo-run hour-run

A second call reuses the long run. With no display, the window is SDL's dummy, which shows nothing.
"""

import csv
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import command, measure

from navassist.advice import Alert
from navassist.geometry.pose import Pose
from navassist.viewer import showing
from navassist.viewer.display import has_display
from navassist.voyages.chart_file import ChartWriter
from navassist.voyages.run_folder import Run

HOUR_S = 3600
ALERT = Alert("shore_near", "warning", "Shore close by")


def lengthen(short: Path, long: Path) -> None:
    """Each lap starts where the last ended, and has an alert every ten seconds."""
    run = Run(short)
    advice = list(run.advice())
    with (short / "truth.csv").open(newline="") as file:
        truth = list(csv.DictReader(file))
    with run.chart() as chart:
        records = [(chart.frame(index), chart.memory(index)) for index in range(len(advice))]
    (long / "frames").mkdir(parents=True)
    for name in ("run.json", "world.geojson"):
        shutil.copy(short / name, long)
    first, last, frame_s = advice[0], advice[-1], advice[1].t_s
    writer = ChartWriter(long / "chart.bin")
    with (long / "advice.jsonl").open("w") as lines, (long / "truth.csv").open("w", newline="") as file:
        rows = csv.DictWriter(file, list(truth[0]))
        rows.writeheader()
        for index in range(round(HOUR_S / frame_s)):
            lap, own = divmod(index, len(advice))
            moved = {
                name: getattr(advice[own], name) + lap * (getattr(last, name) - getattr(first, name))
                for name in ("latitude_deg", "longitude_deg")
            }
            alerts = (ALERT,) if index * frame_s % 10 < 1 else advice[own].alerts
            lines.write(replace(advice[own], t_s=index * frame_s, frame=index, alerts=alerts, **moved).to_json() + "\n")
            moved = {
                name: round(float(truth[own][name]) + lap * (float(truth[-1][name]) - float(truth[0][name])), 6)
                for name in ("east_m", "north_m")
            }
            rows.writerow(truth[own] | moved | {"t_s": round(index * frame_s, 6)})
            (geometry, memory), shift_m = records[own], lap * records[-1][0].pose.place_m
            writer.add_frame(index, replace(geometry, pose=Pose(geometry.pose.place_m + shift_m, geometry.pose.bow)))
            if own % round(1 / frame_s) == 0:
                pose = Pose(memory.pose.place_m + shift_m, memory.pose.bow)
                writer.add_memory(index, replace(memory, pose=pose, corner_m=memory.corner_m + shift_m))
            if (picture := short / "frames" / f"{own:06d}.jpg").exists():
                (long / "frames" / f"{index:06d}.jpg").symlink_to(picture.absolute())
    writer.close()


def main(short: Path, long: Path) -> None:
    if not long.exists():
        lengthen(short, long)
    if not has_display():
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    from navassist.viewer.window import FRAME_RATE, Window

    for run, name in ((short, "the demo"), (long, "one hour")):
        measure(f"{name}: start, open, draw and save", command("view", run, "--screenshot", run / "view.png"), 3)
        measure(f"{name}: report", command("report", run))
        measure(f"{name}: export", command("export", run))
        with showing.opened(run) as (screen, pictures), Window(screen, pictures) as window:
            player, random = screen.player, np.random.default_rng(0)

            def frame(player=player, window=window) -> None:
                player.seek(player.t_s + 1 / FRAME_RATE)
                window.tick(0)

            def seek(player=player, screen=screen, pictures=pictures, random=random) -> None:
                player.seek(random.uniform(0, screen.log.end_s))
                screen.draw(pictures.at(player.index))

            player.seek(max(screen.log.end_s - 50, 0))
            window.tick(0)
            measure(f"{name}: a frame in the window, playing", frame, 900)
            measure(f"{name}: seek and draw, with the picture", seek, 50)
    print(f"The hour's report has {(long / 'report.html').stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
