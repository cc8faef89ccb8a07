"""Any frame of a video."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import av
import numpy as np

from navassist.viewer.canvas import Picture
from navassist.voyages.video import decode_frames, open_container

# Decoding on for this long is about as quick as going back to a key frame.
_READ_ON_S = 2.0
_TIME_SLACK_S = 1e-4


class VideoSeeker:
    """Finds frames by their times, as `replay` gave them, or by counting in a stream that has none."""

    def __init__(self, path: Path) -> None:
        self._path, self._held = path, ExitStack()
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._frame: av.VideoFrame | None = None
        self._count = 0
        self._rewind()
        self._first_s = self._frame.time if self._frame and self._has_times else None

    def picture(self, index: int, t_s: float) -> Picture | None:
        if self._first_s is None:
            if index < self._count:
                self._rewind()
            while self._frame and self._count < index:
                self._next()
        else:
            wanted_s = self._first_s + t_s
            if not -_TIME_SLACK_S <= wanted_s - self._stamp_s <= _READ_ON_S:
                self._seek(wanted_s)
            while self._stamp_s < wanted_s - _TIME_SLACK_S:
                self._next()
            if self._stamp_s > wanted_s + _TIME_SLACK_S:
                return None
        if self._frame is None:
            return None
        picture = self._frame.to_ndarray(format="bgr24")
        return np.ascontiguousarray(np.rot90(picture, round(self._frame.rotation / 90)), np.uint8)

    def close(self) -> None:
        self._held.close()

    @property
    def _stamp_s(self) -> float:
        return math.inf if self._frame is None else -math.inf if self._frame.time is None else self._frame.time

    def _seek(self, wanted_s: float) -> None:
        # Some containers land after the time that they are asked for.
        for attempt in count():
            back_s = wanted_s - (2**attempt - 1)
            if back_s <= (self._first_s or 0.0):
                return self._rewind()
            try:
                self._container.seek(int(back_s * av.time_base))
            except av.FFmpegError:
                return self._rewind()
            self._start()
            if self._stamp_s <= wanted_s + _TIME_SLACK_S:
                return None

    def _rewind(self) -> None:
        self._held.close()
        self._container = self._held.enter_context(open_container(self._path))
        self._has_times = av.format.Flags.no_timestamps not in av.format.Flags(self._container.format.flags)
        self._count = -1
        self._start()

    def _start(self) -> None:
        decoded = decode_frames(self._container, self._path, None)
        self._frames = (frame for frame, _ in decoded if not isinstance(frame, str))
        self._next()

    def _next(self) -> None:
        self._frame, self._count = next(self._frames, None), self._count + 1
