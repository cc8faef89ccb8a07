"""The first stage of the step: from a frame to what it shows."""

from dataclasses import dataclass

import numpy as np

from navassist.common.errors import InputError
from navassist.frame import Frame
from navassist.geometry.camera import Camera, same_aspect
from navassist.perception.flow import Flow, FlowTracker
from navassist.perception.health import HealthMonitor, ImageHealth
from navassist.perception.own_boat import Outline, OwnBoatTracker
from navassist.perception.percept import Percept, Perception
from navassist.perception.waterline import Waterline, WaterlineFinder

_NO_WATER_SHARE, _LITTLE_WATER_SHARE = 0.005, 0.05


@dataclass(frozen=True, slots=True)
class View:
    """One picture. `percept` and `waterline` are both None if it is spoilt, or shows no water."""

    camera: Camera
    """In the picture's own pixels, with the own boat's outline if that has been found."""
    health: ImageHealth
    percept: Percept | None = None
    waterline: Waterline | None = None
    flow: Flow | None = None
    """From the last picture that had a waterline, and was not a repeat."""

    @property
    def little_water(self) -> bool:
        return self.waterline is None or self.waterline.water_share < _LITTLE_WATER_SHARE


class Vision:
    """Checks each picture, and has the sound ones perceived."""

    def __init__(self, camera: Camera) -> None:
        self._given = self._camera = camera
        self._first_size: tuple[int, ...] = ()
        self._health, self._own_boat, self._flow = HealthMonitor(), OwnBoatTracker(), FlowTracker()
        self._finder: WaterlineFinder | None = None

    def see(self, frame: Frame, t_s: float, perception: Perception, *, follow: bool) -> View:
        """Raises `InputError`, and changes nothing, if the picture is malformed or does not suit the camera file."""
        if (image := frame.image) is not None:
            if (
                not isinstance(image, np.ndarray)
                or image.dtype != np.uint8
                or image.shape[2:] != (3,)
                or not image.size
            ):
                raise InputError("the picture must be rows x columns x 3 of uint8, in BGR order")
            if not self._fit_camera(image.shape[1::-1]):
                return View(self._camera, ImageHealth("bad_mounting"))
        health = self._health.check(image, t_s)
        if health.fault or image is None:
            return View(self._camera, health)
        percept, given = perception(frame), self._given
        if abs(given.roll_deg) < 45 and percept.own_boat_logits is not None and not given.bow_outline_px:
            self._mask(self._own_boat.update(t_s, percept.own_boat_logits))
        if self._finder is None or self._finder.shape != percept.water_logits.shape:
            self._finder = WaterlineFinder(self._camera, percept.water_logits.shape)
        waterline = self._finder(percept.water_logits)
        if waterline.water_share < _NO_WATER_SHARE:
            return View(self._camera, health)
        flow = None if health.repeated else self._flow.follow(image, t_s, percept, every_frame=follow)
        return View(self._camera, health, percept, waterline, flow)

    def _mask(self, outline: Outline) -> None:
        width, height = self._camera.width or 0, self._camera.height or 0
        corners_px = tuple((x * width - 0.5, y * height - 0.5) for x, y in outline)
        if corners_px != self._camera.bow_outline_px:
            self._camera, self._finder = self._camera.model_copy(update={"bow_outline_px": corners_px}), None

    def _fit_camera(self, size: tuple[int, ...]) -> bool:
        """Brings the camera to a picture's size, unless its field of view cannot be trusted there.

        One that is given with no size holds for the first picture. Another aspect may be cropped or squeezed from that.
        """
        if size != (self._camera.width, self._camera.height):
            camera = self._given.for_frame(*size)
            if (
                self._given.width is None
                and camera.has_field_of_view
                and not same_aspect(size, self._first_size or size)
            ):
                return False
            self._camera, self._finder = camera, None
        self._first_size = self._first_size or size
        return True
