"""Times the viewer and the report on runs whose source is a large video, made from a simulated run's pictures.

    navassist demo --out demo-run --no-view
    python benchmarks/video.py demo-run videos

A second call reuses the videos.
"""

import json
import sys
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import av
import cv2
import numpy as np
from timing import command, measure

from navassist.common.pictures import list_pictures, read_picture
from navassist.viewer import showing
from navassist.voyages.chart_file import ChartWriter
from navassist.voyages.run_folder import Run

RATE, LENGTH_S = 30, 120
# The size, and the frames from one key frame to the next: as a camera records, and as FFmpeg does by default.
VIDEOS = {"1080p": ((1920, 1080), 30), "4K": ((3840, 2160), 30), "1080p-sparse-keys": ((1920, 1080), 250)}


def film(short: Path, path: Path, size_px: tuple[int, int], group: int) -> None:
    """One group of H.264 frames is encoded, and then repeated."""
    with av.open(str(path), "w") as video:
        options = {"preset": "superfast", "crf": "28", "g": str(group), "sc_threshold": "0"}
        stream = video.add_stream("libx264", RATE, options=options)
        stream.width, stream.height = size_px
        pictures = (cv2.resize(read_picture(each), size_px) for each in list_pictures(short / "frames")[:group])
        packets = [each for picture in pictures for each in stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))]
        packets += stream.encode()
        for start in range(0, RATE * LENGTH_S, group):
            for packet in packets:
                again = av.Packet(bytes(packet))
                again.pts, again.dts, again.time_base = packet.pts + start, packet.dts + start, packet.time_base
                again.is_keyframe, again.stream = packet.is_keyframe, stream
                video.mux(again)


def as_if_replayed(short: Path, run: Path, video: Path, size_px: tuple[int, int]) -> None:
    """The short run's advice over and over, at the video's rate."""
    original = Run(short)
    advice, camera = list(original.advice()), {"hfov_deg": 72, "height_m": 1.0, "pitch_deg": 9}
    info = original.info | {"source": str(video.absolute()), "camera": camera}
    (run / "run.json").write_text(json.dumps(info))
    with (
        original.chart() as chart,
        closing(ChartWriter(run / "chart.bin")) as writer,
        (run / "advice.jsonl").open("w") as lines,
    ):
        for index in range(RATE * LENGTH_S):
            own = index % len(advice)
            lines.write(replace(advice[own], t_s=index / RATE, frame=index).to_json() + "\n")
            writer.add_frame(index, replace(chart.frame(own), size_px=size_px))


def time_run(name: str, run: Path) -> None:
    measure(f"{name}: start, open, draw and save", command("view", run, "--screenshot", run / "view.png"))
    measure(f"{name}: report", command("report", run))
    with showing.opened(run) as (screen, pictures):
        player, random, steps = screen.player, np.random.default_rng(0), count()

        def show(index: int) -> None:
            player.go_to(index)
            screen.draw(pictures.at(player.index))

        measure(f"{name}: seek and draw, with the picture", lambda: show(random.integers(len(screen.log))), 10)
        measure(f"{name}: step on, with the picture", lambda: show(player.index + 1), 30)
        measure(f"{name}: step back, with the picture", lambda: show(player.index - 1), 40)
        # In the window, another thread decodes. This is all that the chart waits for.
        shots = [pictures.at(player.index + 1), pictures.at(player.index + 2)]
        measure(f"{name}: drawing a new picture", lambda: screen.draw(shots[next(steps) % 2]), 30)


def main(short: Path, folder: Path) -> None:
    for name, (size_px, group) in VIDEOS.items():
        run, video = folder / name, folder / f"{name}.mp4"
        if not run.exists():
            run.mkdir(parents=True)
            film(short, video, size_px, group)
            as_if_replayed(short, run, video, size_px)
        time_run(name, run)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
