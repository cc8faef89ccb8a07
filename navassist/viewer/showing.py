"""A run in a window, as a picture, or as a video."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from navassist.common.errors import InputError
from navassist.common.outputs import Output
from navassist.common.pictures import write_picture
from navassist.presentation.logbook import Logbook
from navassist.presentation.pictures import Pictures
from navassist.viewer.screen import SIZE_PX, Screen

VIDEO_RATE = 20
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")


@contextmanager
def opened(
    run: Path, source: Path | None = None, size_px: tuple[int, int] = SIZE_PX, planned_s: float = 0.0
) -> Iterator[tuple[Screen, Pictures]]:
    with Logbook(run) as log, closing(Pictures(log, source)) as pictures:
        yield Screen(log, size_px, planned_s), pictures


def show(screen: Screen, pictures: Pictures, *, playing: bool = True) -> None:
    """Opens a window, and returns when it is closed."""
    from navassist.viewer.window import Window

    screen.player.playing = playing
    with Window(screen, pictures) as window:
        while window.is_open:
            window.tick()


def save_screenshot(screen: Screen, pictures: Pictures, output: Output) -> None:
    with output.writing() as draft:
        write_picture(draft, screen.draw(pictures.at(screen.player.index)))


def save_video(screen: Screen, pictures: Pictures, output: Output, keep_going: Callable[[], bool]) -> None:
    """From the player's time to the run's end, or until `keep_going` says no. Either way the video is whole."""
    import av

    player = screen.player
    player.playing = True
    with output.writing() as draft, draft.open("wb") as file, av.open(file, "w") as container:
        stream = container.add_stream("libx264", VIDEO_RATE, options={"preset": "veryfast", "crf": "21"})
        assert isinstance(stream, av.VideoStream)
        # H.264 as players expect it has half as many colour samples each way, so it needs even sides.
        height, width = (side // 2 * 2 for side in screen.canvas.pixels.shape[:2])
        stream.codec_context.height, stream.codec_context.width = height, width
        while True:
            picture = screen.draw(pictures.at(player.index))[:height, :width]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
            if player.at_end or not keep_going():
                break
            player.advance(1 / VIDEO_RATE)
        container.mux(stream.encode())


def named_output(path: Path, suffixes: Collection[str], pictures: Pictures, *, force: bool) -> Output:
    """The file that a user has named for a screenshot or a video."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(sorted(suffixes))}")
    return Output(path, force, pictures.places)
