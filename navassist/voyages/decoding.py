"""What a video file and a live stream have in common: opening with PyAV, and making pictures of their frames."""

from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

# A tag need not be UTF-8. Before version 19 PyAV has to be told so, and from then on it refuses this keyword.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def open_input(place: str, **keywords: Any) -> InputContainer:
    """`av.open` for reading, whatever bytes the tags hold."""
    return av.open(place, "r", **_ANY_TAGS, **keywords)


class Upright:
    """Makes a stream's frames into pictures as a player would show them: turned by their tag, with square pixels.

    Make it before any frame is decoded. It keeps nothing of the stream, so it may outlive the container.
    """

    def __init__(self, stream: av.VideoStream) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = _stretch(stream)
        # What a container says of the pixels overrides the codec. What the codec says may change at any key frame.
        self._is_fixed = self._stretch != _stretch(stream.codec_context)
        # By frame size, because a decoder has moved on to a new size before it gives out the last frames of the old.
        self._stretches: dict[tuple[int, int], float] = {}

    @property
    def stretches(self) -> bool:
        """Whether the pixels were last known not to be square."""
        return self._stretch != 1

    def follow(self, decoder: av.VideoCodecContext) -> None:
        """Takes note of the pixels' shape. Call it when the decoder has given frames."""
        if not self._is_fixed:
            self._stretch = self._stretches[decoder.width, decoder.height] = _stretch(decoder)

    def __call__(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        width = round(frame.width * self._stretches.get((frame.width, frame.height), self._stretch))
        picture: np.ndarray = self._reformatter.reformat(frame, width, frame.height, "bgr24", threads=1).to_ndarray()
        if turns := round(frame.rotation / 90) % 4:
            picture = cv2.rotate(picture, _TURNS[turns])
        return np.ascontiguousarray(picture, np.uint8)


def _stretch(source: av.VideoStream | av.VideoCodecContext) -> float:
    """A pixel's width over its height. It is 1 where that is unknown, nearly 1, or past belief."""
    stretch = float(source.sample_aspect_ratio or 1)
    return stretch if abs(stretch - 1) > 0.01 and 0.25 <= stretch <= 4 else 1.0
