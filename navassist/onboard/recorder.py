"""`--record`: a row of run folders under a cap, written on a thread of its own so that no disk can hold up advice."""

import fcntl
import json
import logging
import math
import os
import queue
import uuid
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from navassist.advice import Advice, Alert
from navassist.assistant import FORGET_AFTER_S
from navassist.chart import ChartMemory
from navassist.common.errors import InputError
from navassist.frame import Frame
from navassist.onboard.bulletin import Bulletin, Output
from navassist.onboard.systemd import PassingFault
from navassist.onboard.watch import Report
from navassist.voyages.recording import Recorder
from navassist.voyages.run_folder import SEGMENTED_VERSION, Run, RunWriter, read_json
from navassist.voyages.run_lines import SEGMENTS, segment_folders
from navassist.voyages.summary import Summary

log = logging.getLogger(__name__)

SEGMENT_S = 60.0
FALLS_BEHIND = Alert("recording_gaps", "caution", "The disk is too slow: frames go unrecorded")

_LEAST_SEGMENTS = 8
_WAITING_FRAMES, _GAP_SHOWN_S = 24, 5.0
_JPEG_QUALITY = 92
_BLOCK_BYTES = 4096
# In the order of deletion: a segment is passed over once its advice is gone, and is known as ours until the last.
_GROWING = ("advice.jsonl", "telemetry.csv", "chart.bin")
_FIXED = ("summary.json", "camera.yaml", "vessel.yaml", "run.json")
_NOT_CONTENT = {"lost+found", ".run.json.draft"}
_AT_THE_END = ("advice.jsonl", "summary.json")


def recording_id(folder: Path) -> str | None:
    """The mark of the recording that is in a folder, or None if it is unused. Any other folder is refused."""
    if not folder.exists() or (folder.is_dir() and {each.name for each in folder.iterdir()} <= _NOT_CONTENT):
        return None
    with suppress(InputError):
        info = read_json(folder / "run.json")
        if info.get("format_version") == SEGMENTED_VERSION and isinstance(info.get("recording"), str):
            return info["recording"]
    raise InputError(f"{folder}: already holds something else, and is never overwritten; choose another --record")


class Recording:
    """Adds segments to a folder, after those of earlier starts. `about` has the keywords of a `RunWriter`."""

    def __init__(self, folder: Path, cap_bytes: float, about: dict[str, Any], *, quiet: bool = False) -> None:
        self.folder = folder
        self.newest: Path | None = None
        """The segment that is being written, once it has a frame."""
        self._cap_bytes, self._about, self._quiet = cap_bytes, about, quiet
        self._id = recording_id(folder)
        self._held = ExitStack()
        self._kept: deque[tuple[Path, int]] = deque()
        self._kept_bytes = self._number = self._deleted = 0
        self._segment: _Segment | None = None
        self._offset_s, self._t_s = 0.0, -math.inf
        self._summary = Summary()

    def open(self) -> None:
        """Takes the folder, and stock of what earlier starts left in it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._held.callback(os.close, handle := os.open(self.folder, os.O_RDONLY))
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._held.close()
            raise PassingFault(f"{self.folder}: another process is recording there") from None
        if self._id is None:
            self._id = uuid.uuid4().hex
            header = {"format_version": SEGMENTED_VERSION, "recording": self._id}
            header |= {key: self._about[key] for key in ("source", "settings", "models")}
            _write_whole(self.folder / "run.json", [json.dumps(header, indent=2).encode() + b"\n"])
        for name in _AT_THE_END:
            (self.folder / name).unlink(missing_ok=True)
        for segment in segment_folders(self.folder):
            self._number = int(segment.name)
            with suppress(InputError, KeyError, TypeError):
                info = read_json(segment / "run.json")
                # A copy or a link that someone has put here is not ours, though it bears the mark.
                if (info["recording"], info["segment"]) == (self._id, self._number) and not segment.is_symlink():
                    self._keep(segment, _stated_bytes(segment))
                # So long a gap that a replay carries nothing over from the last start.
                self._offset_s = max(self._offset_s, info["start_s"] + SEGMENT_S + FORGET_AFTER_S)

    def add(self, bulletin: Bulletin) -> None:
        # The frame that ends a stall may have come a moment before the stall's last line.
        self._t_s = max(bulletin.advice.t_s, self._t_s + 1e-4)
        advice, segment = replace(bulletin.advice, t_s=self._t_s), self._segment
        if (
            not segment
            or advice.t_s - segment.start_s >= SEGMENT_S
            or segment.bytes > self._cap_bytes / _LEAST_SEGMENTS
        ):
            self._end_segment()
            self._number += 1
            about = self._about | {"settings": self._about["settings"] | {"mode": advice.mode}}
            about |= {"recording": self._id, "segment": self._number, "start_s": round(self._offset_s + advice.t_s, 6)}
            self._segment = segment = _Segment(self.folder / SEGMENTS / f"{self._number:06d}", advice.t_s, about)
        added_bytes = segment.add(advice, bulletin.report)
        self._summary.add(advice, bulletin.report.telemetry)
        self.newest = segment.folder
        while self._kept and self._kept_bytes + segment.bytes + 2 * added_bytes > self._cap_bytes:
            self._delete_oldest()

    def close(self, *, complete: bool) -> None:
        """A whole recording also gets the advice.jsonl and summary.json that every run has."""
        with self._held:
            self._end_segment(complete)
            if complete and self._summary.frames:
                _write_whole(self.folder / "advice.jsonl", (line for _, line in Run(self.folder).lines().new()))
                totals = {"complete": True} | self._summary.to_dict()
                if self._deleted or self._offset_s:
                    totals["notes"] = ["These figures are of the last start, with what the disk cap has deleted of it."]
                _write_whole(self.folder / "summary.json", [json.dumps(totals, indent=2).encode() + b"\n"])

    def _end_segment(self, complete: bool = True) -> None:
        segment, self._segment = self._segment, None
        if segment:
            segment.close(complete)
            self._keep(segment.folder, segment.bytes)

    def _keep(self, folder: Path, size_bytes: int) -> None:
        self._kept.append((folder, size_bytes))
        self._kept_bytes += size_bytes

    def _delete_oldest(self) -> None:
        """Only the names that a recorder writes, so that whatever a user has put there stays."""
        folder, size_bytes = self._kept.popleft()
        self._kept_bytes, self._deleted = self._kept_bytes - size_bytes, self._deleted + 1
        for path in [*(folder / name for name in _GROWING), *_frames(folder), *(folder / name for name in _FIXED)]:
            path.unlink(missing_ok=True)
        for emptied in (folder / "frames", folder):
            with suppress(OSError):
                emptied.rmdir()
        if not self._quiet:
            log.info("Recorder: deleted its oldest segment, %s, to stay under %g MB", folder, self._cap_bytes / 1e6)


class _Segment:
    """A run of its own, whose times and frames count from 0."""

    def __init__(self, folder: Path, start_s: float, about: dict[str, Any]) -> None:
        self.folder, self.start_s = folder, start_s
        self.bytes = 0
        self._frames_bytes = 0
        self._memory: ChartMemory | None = None
        self._files = ExitStack()
        self._run = self._files.enter_context(RunWriter(folder, **about))
        self._recorder = self._files.enter_context(Recorder(folder, about["camera"], about["vessel"]))
        # Boats are switched off at the battery, and a segment cannot be read without these.
        for path in filter(Path.exists, (folder / name for name in _FIXED)):
            with path.open("rb") as file:
                os.fsync(file.fileno())

    def add(self, advice: Advice, report: Report) -> int:
        """Gives the bytes that it took. The advice is written last, so each line has its frame and chart."""
        index, t_s = self._run.summary.frames, advice.t_s - self.start_s
        jpeg = report.jpeg
        if jpeg is None and report.picture is not None:
            jpeg = cv2.imencode(".jpg", report.picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
        self._recorder.add(Frame(None, t_s), report.telemetry, jpeg)
        assert report.chart
        self._run.draw(index, report.chart, None if report.memory is self._memory else report.memory)
        self._run.write(replace(advice, t_s=t_s, frame=index), report.telemetry)
        self._memory, self._frames_bytes = report.memory, self._frames_bytes + _on_disk(len(jpeg or b""))
        before, self.bytes = self.bytes, self._frames_bytes + _bytes_but_frames(self.folder)
        return self.bytes - before

    def close(self, complete: bool) -> None:
        self._run.results |= {"complete": complete, "bytes": self.bytes}
        self._files.close()


class RecorderOutput(Output):
    """`run_writer` needs a thread. If the disk fails, the recording ends and nothing else does."""

    period_s = 0.1

    def __init__(self, recording: Recording) -> None:
        self.name, self.recording = f"Recorder {recording.folder}", recording
        self._waiting: queue.SimpleQueue[Bulletin | None] = queue.SimpleQueue()
        self._failure: str | None = None
        self._now_s, self._dropped_s = 0.0, -math.inf
        try:
            recording.open()
        except OSError as error:
            self._failure = error.strerror

    @property
    def problem(self) -> str | None:
        return self._failure and f"stopped: {self._failure}"

    @property
    def troubles(self) -> list[Alert]:
        if self._failure:
            return [Alert("recording_stopped", "warning", f"Recording stopped: {self._failure}")]
        return [FALLS_BEHIND] * (self._now_s - self._dropped_s < _GAP_SHOWN_S)

    def publish(self, bulletin: Bulletin) -> None:
        """A stall is recorded as what was said during it: blind frames with no picture."""
        if bulletin.expired and (chart := bulletin.report.chart):
            lines: dict[str, Any] = {key: each[:0] for key, each in asdict(chart).items() if type(each) is np.ndarray}
            advice = replace(bulletin.advice, t_s=bulletin.advice.t_s + bulletin.age_s)
            report = Report(advice, bulletin.now_s, chart=replace(chart, **lines), memory=bulletin.report.memory)
            self.take(Bulletin(bulletin.now_s, advice, report))

    def take(self, bulletin: Bulletin) -> None:
        self._now_s = bulletin.now_s
        if self._waiting.qsize() >= _WAITING_FRAMES:
            self._dropped_s = bulletin.now_s
        elif not self._failure:
            self._waiting.put(bulletin)

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        self._waiting.put(None)

    def run_writer(self) -> None:
        try:
            while not self._failure and (bulletin := self._waiting.get()):
                self.recording.add(bulletin)
            self.recording.close(complete=not self._failure)
        except (OSError, InputError) as error:
            self._failure = getattr(error, "strerror", None) or str(error)
            with suppress(OSError):
                self.recording.close(complete=False)


def _frames(segment: Path) -> list[Path]:
    return [] if (segment / "frames").is_symlink() else list(segment.glob("frames/" + "[0-9]" * 6 + ".jpg"))


def _on_disk(size_bytes: int) -> int:
    return -(-size_bytes // _BLOCK_BYTES) * _BLOCK_BYTES


def _bytes_but_frames(segment: Path) -> int:
    """The advice counts twice, for its copy in the whole recording's advice.jsonl."""
    paths = (segment / name for name in (_GROWING[0], *_GROWING))
    return sum(_on_disk(path.stat().st_size) for path in paths if path.exists()) + (len(_FIXED) + 2) * _BLOCK_BYTES


def _stated_bytes(segment: Path) -> int:
    """From its summary if it has one: a memory card takes long to look at a day's frames."""
    with suppress(InputError, KeyError, TypeError, ValueError):
        return int(read_json(segment / "summary.json")["bytes"])
    return _bytes_but_frames(segment) + sum(_on_disk(path.stat().st_size) for path in _frames(segment))


def _write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """The file is there whole, or not at all."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
