"""A video gives the same pictures as a file and as a live stream, whatever its pixels and tags."""

import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import groupby

import av
import numpy as np
import pytest

from navassist import Camera, open_voyage
from navassist.common.pictures import decode_picture
from navassist.onboard import feeds
from navassist.presentation.video_seeker import VideoSeeker

WIDE = Fraction(3, 2)


def film(path, width=64, shape=WIDE, codec="libx264", first=0, **tags):
    """Twelve frames, 48 high, whose pixels have that shape according to the codec."""
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        pixels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream = container.add_stream(codec, rate=10, width=width, height=48, pix_fmt=pixels)
        stream.codec_context.sample_aspect_ratio = shape
        for index in range(12):
            frame = av.VideoFrame.from_ndarray(np.full((48, width, 3), 10 * index, np.uint8), "bgr24")
            frame.pts = first + index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@contextmanager
def served(path):
    """The URL of a port on loopback that sends the file once."""
    with socket.create_server(("127.0.0.1", 0)) as server:

        def send():
            with server.accept()[0] as connection:
                connection.sendall(path.read_bytes())

        threading.Thread(target=send, daemon=True).start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def live(monkeypatch):
    """Gives every shot of one connection to a file."""
    monkeypatch.setattr(feeds, "_SETTLING_S", -1.0)

    def shots(path):
        with served(path) as url:
            feed, offered = feeds.open_feed(url, Camera(), stale_s=60), []
            monkeypatch.setattr(feed, "_offer", offered.append)
            monkeypatch.setattr(feeds.Backoff, "wait_s", lambda *_: feed.stop() or 0)
            feed.run()
        return offered

    return shots


def widths(pictures):
    return [width for width, _ in groupby(picture.shape[1] for picture in pictures)]


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "libx264"), ("a.h264", "libx264"), ("a.mjpeg", "mjpeg")])
@pytest.mark.parametrize(("shape", "width"), [(WIDE, 96), (Fraction(1), 64)])
def test_a_stream_gets_square_pixels_as_its_file_does(tmp_path, live, name, codec, shape, width):
    path = film(tmp_path / name, shape=shape, codec=codec)
    shots = live(path)
    assert widths(shot.develop() for shot in shots) == [width]
    assert np.array_equal(shots[0].develop(), next(iter(open_voyage(path))).frame.image)
    # A recording keeps the camera's JPEG in place of the picture.
    assert widths(decode_picture(shot.jpeg, name) for shot in shots if shot.jpeg) == [64] * (
        codec == "mjpeg" and shape == 1
    )


def test_the_shape_of_the_pixels_is_followed_through_a_change_of_size(tmp_path, live):
    parts = film(tmp_path / "a.ts", first=10), film(tmp_path / "b.ts", 80, Fraction(1), first=22)
    (path := tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert widths(shot.develop() for shot in live(path)) == [96, 80]
    frames = [moment.frame for moment in open_voyage(path) if moment.frame.image is not None]
    assert widths(frame.image for frame in frames) == [96, 80]
    with closing(VideoSeeker(path)) as seeker:
        assert widths(seeker.picture(index, frames[index].t_s) for index in (1, -2, 2)) == [96, 80, 96]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("shape", [Fraction(0), Fraction(1), WIDE])
def test_what_the_container_says_overrides_the_codec(tmp_path, name, shape):
    bare = film(tmp_path / "a.ts", shape=shape)
    subprocess.run(["ffmpeg", "-v", "error", "-i", bare, "-c", "copy", "-aspect", "8:3", tmp_path / name], check=True)
    assert widths(moment.frame.image for moment in open_voyage(tmp_path / name)) == [128]


def test_a_tag_that_is_not_utf_8_is_no_obstacle(tmp_path, live):
    path = film(tmp_path / "a.flv", title="cafX")
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(list(open_voyage(path))) == 12
    assert widths(shot.develop() for shot in live(path)) == [96]
