"""A run that holds its own frames, camera, vessel and telemetry, so that replaying it gives the same advice."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from navassist.common.errors import InputError
from navassist.common.pictures import write_picture
from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera
from navassist.telemetry.csv_log import COLUMNS, read_rows
from navassist.telemetry.log import FIELDS
from navassist.vessel import Vessel
from navassist.voyages.folder import read_moment
from navassist.voyages.run_folder import Run, frame_path
from navassist.voyages.voyage import Moments, Voyage


class Recorder:
    """Stores what the step is given, without loss, in the folder of a `RunWriter`."""

    def __init__(self, folder: Path, camera: Camera | None, vessel: Vessel | None = None) -> None:
        (folder / "frames").mkdir()
        if camera is not None:
            camera.save(folder / "camera.yaml")
        if vessel is not None:
            vessel.save(folder / "vessel.yaml")
        self._folder = folder
        self._count = 0
        self._file = (folder / "telemetry.csv").open("x", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(COLUMNS)

    def add(self, frame: Frame, telemetry: Telemetry | None = None, jpeg: bytes | None = None) -> None:
        """One row of telemetry.csv, and any picture: as the `jpeg` that it was decoded from, if any."""
        path = frame_path(self._folder, self._count)
        if jpeg is not None:
            path.with_suffix(".jpg").write_bytes(jpeg)
        elif frame.image is not None:
            write_picture(path, frame.image)
        values = [frame.t_s, *(getattr(telemetry, name, None) for name in FIELDS)]
        self._rows.writerow(None if value is None else float(value) for value in values)
        self._count += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def open_recording(folder: Path) -> Voyage:
    """A recorded run as a voyage. Row i of its telemetry is frame i, and an empty cell stays unknown."""
    run = Run(folder)
    if not run.has_frames:
        raise InputError(f"{folder}: this run holds no frames; replay its source, {run.info.get('source')}")
    times_s = [row["t_s"] for row in _rows(run)]
    if not times_s:
        raise InputError(f"{folder / 'telemetry.csv'}: no rows, so the run has no frames")

    def read() -> Moments:
        for index, row in enumerate(_rows(run)):
            t_s = row.pop("t_s") - times_s[0]
            moment = read_moment(run.frame_path(index), t_s, Telemetry(**row))
            # Each segment numbers its files from 0.
            yield replace(moment, frame=replace(moment.frame, name=f"{index:06d}"))

    own = run.segments[0].folder if run.segments else folder
    return Voyage(
        read,
        duration_s=times_s[-1] - times_s[0],
        names=[f"{index:06d}" for index in range(len(times_s))],
        camera=Camera.load(own / "camera.yaml") if (own / "camera.yaml").exists() else None,
        vessel=Vessel.load(own / "vessel.yaml") if (own / "vessel.yaml").exists() else None,
        settings=run.info.get("settings", {}),
        models=run.info.get("models"),
        notes=run.notes,
    )


def _rows(run: Run) -> Iterator[dict[str, float]]:
    if not run.segments:
        yield from read_rows(run.folder / "telemetry.csv")
    for segment in run.segments:
        for row in islice(read_rows(segment.folder / "telemetry.csv"), segment.frames):
            yield row | {"t_s": row["t_s"] + segment.start_s}
