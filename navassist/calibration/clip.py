"""Reading a calibration clip: the own bow first, and then where each frame's banks meet."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navassist.assistant import Assistant
from navassist.calibration.bow import BowFinder, Outline
from navassist.calibration.finding import Undetermined
from navassist.common.arrays import Array
from navassist.common.errors import InputError
from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera
from navassist.perception.percept import Perception
from navassist.perception.waterline import WaterlineFinder
from navassist.settings import Settings
from navassist.voyages.read_ahead import read_ahead
from navassist.voyages.voyage import Moment, Voyage

LONGEST_S = 600.0
_BOW_FRAMES = 80
# Waves and a weave are slow, so frames closer together than this add only time.
_CLOSEST_S = 0.09


@dataclass(frozen=True, slots=True)
class Clip:
    """What each frame showed, and what the boat's sensors said."""

    times_s: Array
    waterlines: list[Array]
    """Each frame's camera rays; none for a frame that could not be read."""
    telemetry: list[Telemetry]
    pixel_rad: float
    channel_share: float = 1.0
    """The share of the frames that the network takes for a channel."""

    def series(self, field: str) -> Array:
        """One field of the telemetry, with NaN for unknown."""
        return np.array([getattr(each, field) for each in self.telemetry], float)


class ClipReader:
    """Goes through a voyage as often as needed, holding one picture at a time. `on_frame` is told each one's time."""

    def __init__(
        self, voyage: Voyage, source: Path, perception: Perception, on_frame: Callable[[float], None] = lambda _: None
    ) -> None:
        self._voyage, self._source, self._perception, self._on_frame = voyage, source, perception, on_frame
        first = next((each.frame.image for each in self._moments(0.0) if each.frame.image is not None), None)
        if first is None:
            raise InputError(f"{source}: no frame could be read")
        self.size: tuple[int, int] = first.shape[1::-1]

    def find_bow(self) -> Outline | Undetermined:
        finder = BowFinder(*self.size)
        for frame in self._frames(min(self._voyage.duration_s or 40.0, LONGEST_S) / _BOW_FRAMES):
            if frame.image is not None:
                finder.add(frame.image, self._perception(frame).water_logits)
        return finder.outline()

    def read(self, camera: Camera) -> Clip:
        """`camera` is sized to the frames, and has a field of view and the bow's outline."""
        times_s, waterlines, telemetry = [], [], []
        finder, step_px, channels = None, self.size[0] / 640, 0
        for moment in self._moments(_CLOSEST_S):
            rays = np.empty((0, 3))
            if self._checked(moment.frame).image is not None:
                percept = self._perception(replace(moment.frame, quarter_turns=camera.quarter_turns))
                logits, channels = percept.water_logits, channels + (percept.vanishing_point is not None)
                if finder is None or finder.shape != logits.shape:
                    finder = WaterlineFinder(camera, logits.shape)
                waterline = finder(logits)
                rays, step_px = camera.rays(waterline.pixels), max(step_px, waterline.step_px)
            times_s.append(moment.frame.t_s)
            waterlines.append(rays)
            telemetry.append(moment.telemetry or Telemetry())
        return Clip(np.array(times_s), waterlines, telemetry, step_px / camera.matrix[1, 1], channels / len(times_s))

    def learn(self, camera: Camera) -> Camera:
        """What the step itself learns of a camera, from the whole clip."""
        assistant = Assistant(camera, perception=self._perception, settings=Settings(mode="monitor"))
        for moment in self._moments(_CLOSEST_S):
            assistant.step(moment.frame, moment.telemetry)
        return assistant.learnt_camera()

    def picture_at(self, t_s: float) -> NDArray[np.uint8]:
        """The first picture from that time on, which must be one that `read` had, or 0."""
        return next(frame.image for frame in self._frames(0.0) if frame.t_s >= t_s and frame.image is not None)

    def _frames(self, apart_s: float) -> Iterator[Frame]:
        return (self._checked(moment.frame) for moment in self._moments(apart_s))

    def _checked(self, frame: Frame) -> Frame:
        if frame.image is not None and frame.image.shape[1::-1] != self.size:
            raise InputError(f"{self._source}: the frames change size at {frame.t_s:.1f} s")
        return frame

    def _moments(self, apart_s: float) -> Iterator[Moment]:
        last_s = -math.inf
        with closing(read_ahead(iter(self._voyage))) as moments:
            for moment in moments:
                if (t_s := moment.frame.t_s) > LONGEST_S:
                    return
                if t_s - last_s >= apart_s:
                    last_s = t_s
                    self._on_frame(t_s)
                    yield moment
