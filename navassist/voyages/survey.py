"""Learning an unmeasured camera from a sample of a voyage, by the step's own estimators."""

import math
from collections.abc import Iterable
from contextlib import suppress

from navassist.assistant import Assistant
from navassist.common.errors import InputError
from navassist.geometry.camera import Camera
from navassist.perception.percept import Perception
from navassist.voyages.voyage import Moment

LONGEST_S, MOST_FRAMES = 60.0, 900
_SAMPLES, _ENOUGH_SHARP = 70, 8
_SHARP = 0.007
"""The horizon's deviation, as a share of the picture's width. A lens that bows it never gives one so sharp."""


def survey(moments: Iterable[Moment], duration_s: float | None, camera: Camera, perception: Perception) -> Camera:
    """`camera`, with what the voyage's first minute shows of it. It stops once the horizon has been plain."""
    assistant = Assistant(camera, perception=perception)
    apart_s, last_s, sharp = min(duration_s or LONGEST_S, LONGEST_S) / _SAMPLES, -math.inf, 0
    # Whoever reads the voyage next reports what is wrong with it, in its place.
    with suppress(InputError):
        for index, moment in enumerate(moments):
            if (t_s := moment.frame.t_s) > LONGEST_S or index >= MOST_FRAMES or sharp >= _ENOUGH_SHARP:
                break
            if t_s - last_s >= apart_s:
                last_s = t_s
                assistant.step(moment.frame, moment.telemetry)
                assert assistant.snapshot
                view = assistant.snapshot.view
                horizon = view.percept and view.percept.horizon
                sharp += bool(horizon and horizon.sigma_px < _SHARP * (view.camera.width or 0))
    if assistant.snapshot is None or assistant.snapshot.ego.mounting is None:
        return camera
    # A height that was found is reported, and never used unasked: a wrong frame rate would scale it.
    return assistant.learnt_camera().model_copy(update=camera.model_dump(include={"height_m", "height_sigma_m"}))
