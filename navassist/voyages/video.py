"""A video or GIF as a voyage, timed by its frames' own timestamps: a header's frame rate is often wrong."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import av
from av.container import InputContainer

from navassist.common.errors import InputError
from navassist.common.pictures import check_size
from navassist.frame import Frame
from navassist.voyages.decoding import Upright, open_input
from navassist.voyages.voyage import ASSUMED_FPS, EARLIEST_UTC_S, Moment, Moments, Voyage, rate_note

# FFmpeg would show a text file as a terminal's screen.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_HAND_SET = re.compile(r"gopro|\bdji|insta360|ambarella|novatek|sjcam|akaso|canon|nikon|olympus|\bXAVC", re.IGNORECASE)


def open_video(path: Path, fps: float | None) -> Voyage:
    with open_container(path) as container:
        stream = container.streams.video[0]
        check_size(stream.codec_context.width, stream.codec_context.height, path)
        has_times = has_timestamps(container)
        # An AVI runs at its header's rate even where its frames' order cannot be told from their stamps.
        stated_fps = stream.average_rate if container.format.name == "avi" else None
        is_timed = has_times or bool(stated_fps)
        duration_s = container.duration / av.time_base if is_timed and container.duration else None
        start_utc_s, set_by_hand = _start_time(container, duration_s)
    step_s = 1 / float(stated_fps or fps or ASSUMED_FPS)

    def read() -> Moments:
        first_s, t_s = None, 0.0
        with open_container(path) as container:
            upright = Upright(video := container.streams.video[0])
            for index, (decoded, stamp_s) in enumerate(decode_frames(container, path, duration_s)):
                if first_s is None and stamp_s is not None and has_times:
                    first_s = stamp_s - index * step_s
                if index:
                    t_s = t_s + step_s if first_s is None or stamp_s is None else max(stamp_s - first_s, t_s)
                if isinstance(decoded, str):
                    yield Moment(Frame(None, t_s, str(index)), problem=f"{path}: frame {index}: {decoded}")
                else:
                    upright.follow(video.codec_context)
                    yield Moment(Frame(upright(decoded), t_s, str(index)))

    notes = rate_note(fps, has_times=is_timed)
    return Voyage(read, duration_s, notes=notes, start_utc_s=start_utc_s, clock_is_set_by_hand=set_by_hand)


def has_timestamps(container: InputContainer) -> bool:
    """Whether its frames' stamps tell their times. If not, they can only be counted."""
    if container.format.name == "avi" and container.streams.video[0].codec_context.has_b_frames:
        return False
    return av.format.Flags.no_timestamps not in av.format.Flags(container.format.flags)


def _start_time(container: InputContainer, duration_s: float | None) -> tuple[float | None, bool]:
    """The first frame's Unix time, and whether that is from a clock that was set by hand."""
    tags = {key.lower(): text for part in (*container.streams, container) for key, text in part.metadata.items()}
    # An iPhone's other time is when the file was last written, as by trimming it.
    stated = tags.get("com.apple.quicktime.creationdate") or tags.get("creation_time", "")
    try:
        # The FFmpeg of PyAV 19 joins the values of a repeated tag with semicolons. Earlier ones keep the last.
        time = datetime.fromisoformat(stated.rpartition(";")[2])
        start_s = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        return None, False
    if "com.android.version" in tags:
        # Android writes the time at which the recording ended.
        start_s -= duration_s or 0.0
    makers = " ".join(text for part in (*container.streams, container) for text in part.metadata.values())
    set_by_hand = time.tzinfo is None or bool(_HAND_SET.search(makers))
    return start_s if start_s > EARLIEST_UTC_S else None, set_by_hand


def open_container(path: Path) -> InputContainer:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    try:
        # A playlist could otherwise make FFmpeg fetch from the network.
        container = open_input(str(path.absolute()), options={"protocol_whitelist": "file"})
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
    cut_at = _gif_cut_at(path) if container.format.name == "gif" else None
    try:
        for packet in container.demux():
            # The file's stated length may be that of its sound, so every stream counts towards it.
            if packet.pts is not None and packet.time_base:
                reached_s = max(reached_s or 0.0, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is None or packet.stream.index != stream.index:
                continue
            if cut_at is not None and (packet.pos or 0) + packet.size >= cut_at:
                break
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
    if cut_at is not None:
        raise InputError(f"{path}: cut short: it lacks the mark that ends a GIF")
    if duration_s and reached_s is not None and reached_s < min(0.9 * duration_s, duration_s - 1):
        raise InputError(f"{path}: cut short or damaged: it ends at {reached_s:.1f} s of {duration_s:.1f} s")


def _gif_cut_at(path: Path) -> int | None:
    """A GIF states no length, so only its last bytes show that it is whole. If it is not, its size."""
    with path.open("rb") as file:
        size = file.seek(0, 2)
        file.seek(max(size - 4096, 0))
        return None if file.read().rstrip(b"\0\r\n ").endswith(b"\0;") else size
