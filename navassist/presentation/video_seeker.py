"""Any frame of a video."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import av

from navassist.presentation.canvas import Picture
from navassist.voyages.decoding import Upright
from navassist.voyages.video import has_timestamps, open_container

# Decoding on for this long is about as quick as going back to a key frame.
_READ_ON_S = 2.0
_TIME_SLACK_S = 1e-4
# Someone who steps back mostly does so again, and each time would wait for all the frames since a key frame.
_STEPPING_BACK_S, _KEPT_FRAMES = 0.5, 12


class VideoSeeker:
    """Finds frames by their times, as `replay` gave them, or by counting in a stream that has none."""

    def __init__(self, path: Path) -> None:
        self._path, self._held = path, ExitStack()
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._frame: av.VideoFrame | None = None
        self._recent: deque[av.VideoFrame] = deque(maxlen=_KEPT_FRAMES)
        self._count, self._needed_from_s = 0, -math.inf
        self._rewind()
        self._first_s = self._frame.time if self._frame and has_timestamps(self._container) else None

    def picture(self, index: int, t_s: float) -> Picture | None:
        frame = self._counted(index) if self._first_s is None else self._timed(self._first_s + t_s)
        return None if frame is None else self._upright(frame)

    def close(self) -> None:
        self._held.close()

    def _counted(self, index: int) -> av.VideoFrame | None:
        if index < self._count:
            self._rewind()
        while self._frame and self._count < index:
            self._next()
        return self._frame

    def _timed(self, wanted_s: float) -> av.VideoFrame | None:
        if frame := self._kept(wanted_s):
            return frame
        ahead_s = wanted_s - _stamp_s(self._frame)
        stepping_back = any(0 < _stamp_s(frame) - wanted_s < _STEPPING_BACK_S for frame in self._recent)
        self._needed_from_s = wanted_s - _TIME_SLACK_S - stepping_back * _STEPPING_BACK_S
        if not 0 <= ahead_s <= _READ_ON_S:
            self._seek(wanted_s)
        while _stamp_s(self._frame) < wanted_s - _TIME_SLACK_S:
            self._next()
        return self._kept(wanted_s)

    def _kept(self, wanted_s: float) -> av.VideoFrame | None:
        return next((frame for frame in self._recent if abs(_stamp_s(frame) - wanted_s) <= _TIME_SLACK_S), None)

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
            if _stamp_s(self._frame) <= wanted_s + _TIME_SLACK_S:
                return None

    def _rewind(self) -> None:
        self._held.close()
        self._container = self._held.enter_context(open_container(self._path))
        stream = self._container.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        self._upright = Upright(stream)
        self._count = -1
        self._start()

    def _start(self) -> None:
        self._frames = self._decode()
        self._next()

    def _next(self) -> None:
        self._frame, self._count = next(self._frames, None), self._count + 1
        if self._frame:
            self._recent.append(self._frame)
            self._upright.follow(self._container.streams.video[0].codec_context)

    def _decode(self) -> Iterator[av.VideoFrame]:
        """Passes over what is damaged, and over early frames on which no other depends."""
        stream = self._container.streams.video[0]
        with suppress(av.FFmpegError):
            for packet in self._container.demux(stream):
                early = packet.pts is not None and packet.pts * packet.time_base < self._needed_from_s
                stream.codec_context.skip_frame = "NONREF" if early else "DEFAULT"
                with suppress(av.FFmpegError):
                    yield from (frame for frame in stream.decode(packet) if not frame.is_corrupt)


def _stamp_s(frame: av.VideoFrame | None) -> float:
    """Past the end there is no frame."""
    return math.inf if frame is None else -math.inf if frame.time is None else frame.time
