"""The first stage of the step: from a frame to what it shows."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.frame import Frame
from navassist.geometry.camera import Camera, same_aspect
from navassist.perception.flow import Flow, FlowTracker
from navassist.perception.health import HealthMonitor, ImageHealth
from navassist.perception.lens_bow import LensBow, bowed
from navassist.perception.own_boat import Outline, OwnBoatTracker
from navassist.perception.percept import Percept, Perception
from navassist.perception.upright import WayUpCheck, from_upright
from navassist.perception.waterline import Waterline, WaterlineFinder

_NO_WATER_SHARE, _LITTLE_WATER_SHARE = 0.005, 0.05
_LEARN_S = 0.3
_WAYS_UP = ("upright", "on its side", "upside down", "on its side")


@dataclass(frozen=True, slots=True)
class View:
    """One picture. `percept` and `waterline` are both None if it is spoilt, or shows no water."""

    camera: Camera
    """In the picture's own pixels, with the own boat's outline and the lens's bow if those have been found."""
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
        self._given = self._sized = self._camera = camera
        self._first_size: tuple[int, ...] = ()
        self._health, self._way_up, self._flow = HealthMonitor(), WayUpCheck(), FlowTracker()
        self._own_boat, self._lens = OwnBoatTracker(), LensBow()
        self._learnt: tuple[Outline, float] = (), 0.0
        self._learnt_s, self._overlaid = -math.inf, False
        self._finder: WaterlineFinder | None = None

    def see(self, frame: Frame, t_s: float, perception: Perception, *, follow: bool) -> View:
        """Raises `InputError`, and changes nothing, if the picture is malformed or does not suit the camera file.

        Unless told to `follow` the picture's motion, it only samples that.
        """
        if (image := frame.image) is None:
            return View(self._camera, ImageHealth("no_picture"))
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise InputError("the picture must be rows x columns x 3 of uint8, in BGR order")
        if not self._fit_camera(image.shape[1::-1]):
            return View(self._camera, ImageHealth("bad_mounting", cause="the picture has changed its aspect"))
        # What is left out of the checks may be why they fail, so it is looked for again now and then.
        if (health := self._health.check(image, t_s)).fault and not (
            self._overlaid and t_s - self._learnt_s > 3 * _LEARN_S
        ):
            return View(self._camera, health)
        frame = replace(frame, quarter_turns=self._given.quarter_turns)
        percept = perception(frame)
        if percept.own_boat_logits is not None and (health.fault or t_s - self._learnt_s >= _LEARN_S or t_s < 1):
            self._learn(t_s, np.rot90(percept.own_boat_logits, -frame.quarter_turns), sound=not health.fault)
        if health.fault:
            return View(self._camera, health)
        if (turns := self._way_up.better_turns(frame, t_s, percept, perception)) is not None:
            cause = f"the camera is {_WAYS_UP[turns]}: set its roll to {(0, 90, 180, -90)[turns]}"
            return View(self._camera, replace(health, fault="bad_mounting", cause=cause))
        if self._finder is None or self._finder.shape != percept.water_logits.shape:
            self._finder = WaterlineFinder(self._camera, percept.water_logits.shape)
        waterline = self._finder(health.blanked(percept.water_logits))
        if waterline.water_share < _NO_WATER_SHARE:
            return View(self._camera, health)
        if self._given.hfov_deg and not (self._given.bends or frame.quarter_turns):
            self._lens.update(t_s, waterline, percept.horizon, *image.shape[1::-1])
        flow = None if health.repeated else self._flow.follow(image, t_s, percept, every_frame=follow)
        return View(self._camera, health, percept, waterline, flow)

    def _learn(self, t_s: float, own_boat_logits: NDArray[np.float32], *, sound: bool) -> None:
        """The logits are of the upright picture."""
        camera, turns, overlay = self._sized, self._given.quarter_turns, self._own_boat.overlay(own_boat_logits)
        assert camera.width and camera.height
        self._health.ignore(np.rot90(overlay, turns))
        self._learnt_s, self._overlaid = t_s, bool(overlay.any())
        if not sound:
            return
        outline = self._own_boat.update(t_s, own_boat_logits)
        outline = () if camera.bow_outline_px else outline
        if self._learnt == (outline, self._lens.bow):
            return
        if outline:
            shape = camera.height, camera.width
            corners_px = from_upright(np.multiply(outline, shape if turns % 2 else shape[::-1]) - 0.5, turns, shape)
            camera = camera.model_copy(update={"bow_outline_px": tuple(map(tuple, corners_px.round(1).tolist()))})
        self._learnt, self._finder = (outline, self._lens.bow), None
        self._camera = bowed(camera, self._lens.bow) if self._lens.bow else camera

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
            self._sized, self._camera, self._learnt, self._finder = camera, camera, ((), 0.0), None
            self._learnt_s = -math.inf
        self._first_size = self._first_size or size
        return True
