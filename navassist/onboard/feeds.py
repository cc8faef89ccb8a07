"""A camera, a stream or a file, read on a thread of its own. Only the newest frame is kept."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.common.pictures import MAX_PIXELS
from navassist.common.urls import shown
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.onboard.links import cause_of
from navassist.onboard.timing import Backoff, SenderClock
from navassist.voyages.decoding import Upright, open_input
from navassist.voyages.sources import open_voyage
from navassist.voyages.voyage import Voyage

Picture = NDArray[np.uint8]

_CONNECTED, _DATAGRAMS = ("rtsp", "rtsps", "http", "https", "tcp"), ("udp", "rtp")
# Left to itself, FFmpeg studies five seconds of a stream before it gives the first frame.
_QUICK_START = {"analyzeduration": "100000", "fpsprobesize": "0", "probesize": "2000000", "formatprobesize": "65536"}
_ANSWER_S, _OPENING_S, _SILENT_CONNECTION_S = 5.0, 15.0, 1.5
# A UDP port is left open through silence, or it could miss the key frame with which a camera starts again.
_SILENT_PORT_S = 10.0
# Frames that queued up while a stream was opened all come within this time.
_SETTLING_S = 0.1
_CLOCK_SLACK = 0.02
_BEHIND_FOR_S = 0.7


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame. Its times are on the monotonic clock."""

    t_s: float
    """When it would have come, had nothing held it up."""
    received_s: float
    develop: Callable[[], Picture | None]
    """Gives the picture. Frames that are passed over never pay for it."""
    jpeg: bytes | None = None
    telemetry: Telemetry | None = None
    """What a recorded run holds."""


class Feed:
    """`run` fills it on one thread, and `newest` is called on another."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.problem: str | None = "no frame yet"
        self.ended = False
        self.received = 0
        self.stirred_s = time.monotonic()
        """When its thread last came round. A driver that hangs keeps that from happening."""
        self._shot: Shot | None = None
        self._changed = threading.Condition()
        self._stop = threading.Event()

    def run(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self._stop.set()
        with self._changed:
            self.ended = True
            self._changed.notify()

    def newest(self, timeout_s: float) -> Shot | None:
        """A frame that has not been given before, or None if none comes in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._shot or self.ended, max(timeout_s, 0.0))
            shot, self._shot = self._shot, None
        return shot

    def _offer(self, shot: Shot) -> None:
        with self._changed:
            self._shot, self.problem, self.stirred_s = shot, None, shot.received_s
            self.received += 1
            self._changed.notify()


class FileFeed(Feed):
    """A recorded voyage, at its own speed. It ends with the voyage, unless it `lingers`."""

    def __init__(self, name: str, voyage: Voyage) -> None:
        super().__init__(name)
        self.voyage, self.lingers = voyage, False

    def run(self) -> None:
        start_s = None
        with closing(iter(self.voyage)) as moments:
            for moment in moments:
                start_s = start_s or time.monotonic() - moment.frame.t_s
                if self._stop.wait(start_s + moment.frame.t_s - time.monotonic()):
                    return
                now_s = time.monotonic()
                self._offer(Shot(now_s, now_s, partial(getattr, moment.frame, "image"), None, moment.telemetry))
        if not self.lingers:
            self.stop()


class LiveFeed(Feed):
    """Reconnects for ever. `ways` are the keywords for FFmpeg to open the place with, of which the first that works
    is taken. A frame that is more than `stale_s` behind its timestamp is dropped.
    """

    def __init__(self, name: str, place: str, ways: list[dict[str, Any]], stale_s: float) -> None:
        super().__init__(name)
        self._place, self._ways, self._stale_s = place, ways, stale_s
        # FFmpeg's log lines quote the URL, with its password.
        av.logging.set_level(None)

    def run(self) -> None:
        backoff = Backoff()
        while True:
            self.stirred_s = time.monotonic()
            try:
                with self._open() as container:
                    self.problem = self._read(container)
            except av.ExitError:
                self.problem = "no picture came in time"
            except av.InvalidDataError:
                self.problem = "what it answers is not video; check the URL's path"
            except av.FFmpegError as error:
                self.problem = cause_of(error)
            if self._stop.wait(backoff.wait_s(time.monotonic())):
                return

    def _open(self) -> InputContainer:
        for way in self._ways[:-1]:
            try:
                return open_input(self._place, **way)
            except ValueError:  # FFmpeg's errors for a format that it does not know, or the camera does not have.
                continue
        return open_input(self._place, **self._ways[-1])

    def _read(self, container: InputContainer) -> str:
        """Until the stream fails. Gives the reason."""
        if not container.streams.video or (stream := container.streams.video[0]).codec_context is None:
            return "it holds no video that can be decoded"
        if (width := stream.codec_context.width) * (height := stream.codec_context.height) > MAX_PIXELS:
            return f"{width}x{height} is over the limit of {MAX_PIXELS:,} pixels"
        # FFmpeg makes up times for the formats that have none.
        timed = av.format.Flags.no_timestamps not in av.format.Flags(container.format.flags)
        clock, opened_s = SenderClock(_CLOCK_SLACK), time.monotonic()
        unpack, behind_s = _Unpacker(stream), None
        for packet in container.demux(stream):
            self.stirred_s = now_s = time.monotonic()
            if self._stop.is_set() or not packet.size:
                break
            for sent_s, develop, jpeg in unpack(packet):
                t_s = clock.local_s(sent_s if timed else None, now_s)
                behind_s = None if now_s - t_s <= self._stale_s else behind_s or now_s
                if behind_s is None and now_s - opened_s > _SETTLING_S:
                    self._offer(Shot(t_s, now_s, develop, jpeg))
            # Only a new connection gets rid of a queue that does not drain.
            if behind_s and now_s - behind_s > _BEHIND_FOR_S:
                return "the stream is behind its own timestamps; lower its size or rate"
        return "the stream ended"


class _Unpacker:
    """One connection's packets. A JPEG stands alone, so it is decoded only if its picture is asked for."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._decoder, self._upright = stream.codec_context, Upright(stream)
        self._jpeg_decoder = av.CodecContext.create("mjpeg", "r")

    def __call__(self, packet: av.Packet) -> list[tuple[float | None, Callable[[], Picture | None], bytes | None]]:
        """The timestamp of each frame that a packet completes, how to get its picture, and any JPEG of that picture."""
        if self._decoder.name == "mjpeg":
            jpeg = bytes(packet)
            sent_s = float(packet.pts * packet.time_base) if packet.pts is not None and packet.time_base else None
            return [(sent_s, partial(self._from_jpeg, jpeg), None if self._upright.stretches else jpeg)]
        try:
            frames = [frame for frame in packet.decode() if isinstance(frame, av.VideoFrame) and not frame.is_corrupt]
        except av.FFmpegError:
            return []
        self._upright.follow(self._decoder)
        return [(frame.time, partial(self._upright, frame), None) for frame in frames]

    def _from_jpeg(self, jpeg: bytes) -> Picture | None:
        try:
            frames = self._jpeg_decoder.decode(av.Packet(jpeg))
        except av.FFmpegError:
            return None
        self._upright.follow(self._jpeg_decoder)
        return self._upright(frames[0]) if frames else None


def open_feed(source: str, camera: Camera, stale_s: float) -> Feed:
    """Nothing is connected until the feed runs. A USB camera is asked for the size that `camera` holds for."""
    source = f"/dev/video{source}" if source.isdigit() else source
    scheme, is_url, rest = source.partition("://")
    name, scheme = shown(source), scheme.lower()
    if source.startswith(("/dev/video", "/dev/v4l/")):
        size = {"video_size": f"{camera.width}x{camera.height}"} if camera.width else {}
        # Over USB 2, most cameras reach their full rate only when they compress.
        ways = [{"format": "v4l2", "options": _QUICK_START | size | each} for each in ({"input_format": "mjpeg"}, {})]
        return LiveFeed(name, source, ways, stale_s)
    if is_url and scheme not in _CONNECTED + _DATAGRAMS:
        raise InputError(f"--source {name}: the streams that can be read are {', '.join(_CONNECTED + _DATAGRAMS)}")
    if not is_url and not Path(source).exists():
        raise InputError(f"--source {name}: no such file, and not a camera or a URL")
    if not is_url and Path(source).suffix.lower() != ".sdp":
        return FileFeed(name, open_voyage(source))
    answer_s, silent_s = (_ANSWER_S, _SILENT_CONNECTION_S) if scheme in _CONNECTED else (_SILENT_PORT_S,) * 2
    options = _QUICK_START | {
        "protocol_whitelist": "tcp,tls,http,https,udp,rtp" if is_url else "file,udp,rtp",
        "timeout": str(round(answer_s * 1e6)),
        "http_proxy": "",
        "rtsp_flags": "prefer_tcp",
        "allowed_media_types": "video",
        "overrun_nonfatal": "1",
    }
    if scheme in _DATAGRAMS and rest.startswith(("127.0.0.1:", "localhost:")):
        options["localaddr"] = "127.0.0.1"  # FFmpeg would listen on every interface.
    place = f"{scheme}://{rest}" if is_url else str(Path(source).absolute())
    way = {"options": options, "timeout": (_OPENING_S, max(silent_s, stale_s))}
    # Bare H.264, as a Raspberry Pi sends it, is not recognised by one who joins between its key frames.
    return LiveFeed(name, place, [way, way | {"format": "h264"}] if scheme == "udp" else [way], stale_s)
