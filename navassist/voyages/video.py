"""A video or GIF as a voyage, timed by its frames' own timestamps: a header's frame rate is often wrong."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from navassist.frame import Frame
from navassist.voyages.voyage import ASSUMED_FPS, MAX_FRAME_PIXELS, Moment, Moments, Voyage, rate_note
from navassist_models.errors import InputError

# FFmpeg would show a text file as a terminal's screen.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}


def open_video(path: Path, fps: float | None) -> Voyage:
    with open_container(path) as container:
        stream = container.streams.video[0]
        if stream.width * stream.height > MAX_FRAME_PIXELS:
            raise InputError(f"{path}: {stream.width}x{stream.height} is over the limit of {MAX_FRAME_PIXELS:,} pixels")
        has_times = av.format.Flags.no_timestamps not in av.format.Flags(container.format.flags)
        duration_s = container.duration / av.time_base if has_times and container.duration else None
    step_s = 1 / (fps or ASSUMED_FPS)

    def read() -> Moments:
        reformatter = VideoReformatter()
        first_s, t_s = None, 0.0
        with open_container(path) as container:
            for index, (decoded, stamp_s) in enumerate(decode_frames(container, path, duration_s)):
                if first_s is None and stamp_s is not None and has_times:
                    first_s = stamp_s - index * step_s
                if index:
                    t_s = t_s + step_s if first_s is None or stamp_s is None else max(stamp_s - first_s, t_s)
                if isinstance(decoded, str):
                    yield Moment(Frame(None, t_s, str(index)), problem=f"{path}: frame {index}: {decoded}")
                else:
                    picture = reformatter.reformat(decoded, format="bgr24", threads=1).to_ndarray()
                    upright = np.ascontiguousarray(np.rot90(picture, round(decoded.rotation / 90)), np.uint8)
                    yield Moment(Frame(upright, t_s, str(index)))

    return Voyage(read, duration_s, notes=rate_note(fps, has_times=has_times))


def open_container(path: Path) -> InputContainer:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    try:
        # A playlist could otherwise make FFmpeg fetch from the network.
        container = av.open(str(path.absolute()), options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, PermissionError) else f"damaged, or not a video ({error.strerror})"
        raise InputError(f"{path}: {cause}") from None
    videos = container.streams.video
    if not videos or videos[0].codec_context is None or container.format.name in _TEXT_FORMATS:
        container.close()
        raise InputError(f"{path}: holds no video that can be decoded")
    return container


def decode_frames(
    container: InputContainer, path: Path, duration_s: float | None
) -> Iterator[tuple[av.VideoFrame | str, float | None]]:
    """Each frame, or the reason why it is lost, with its timestamp."""
    stream = container.streams.video[0]
    # A decoder gives frames out later than it takes them in, so a lost one waits for its turn.
    lost: list[tuple[float, str]] = []
    reached_s = None
    try:
        for packet in container.demux():
            # The file's stated length may be that of its sound, so every stream counts towards it.
            if packet.pts is not None and packet.time_base:
                reached_s = max(reached_s or 0.0, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream.index != stream.index:
                continue
            try:
                frames = stream.decode(packet)
            except av.FFmpegError as error:
                if packet.pts is None or packet.time_base is None:
                    yield f"damaged ({error.strerror})", None
                else:
                    lost = sorted([*lost, (float(packet.pts * packet.time_base), f"damaged ({error.strerror})")])
                continue
            for frame in frames:
                while lost and lost[0][0] <= (frame.time or 0.0):
                    yield lost.pop(0)[::-1]
                yield "damaged" if frame.is_corrupt else frame, frame.time
    except av.FFmpegError as error:
        raise InputError(f"{path}: damaged ({error.strerror})") from None
    yield from (entry[::-1] for entry in lost)
    if duration_s and reached_s is not None and reached_s < min(0.9 * duration_s, duration_s - 1):
        raise InputError(f"{path}: cut short or damaged: it ends at {reached_s:.1f} s of {duration_s:.1f} s")
