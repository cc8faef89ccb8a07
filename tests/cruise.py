"""A boat on a known track through a `Canal`, whose exact masks and telemetry are fed to the assistant."""

import cmath
import math
from dataclasses import replace

import numpy as np

from canal import Canal, Shown, rig, scenery
from navassist import Assistant, Settings, Telemetry

SMALL = rig(width=320, height=160)
FRAME_S = 0.2


def cruise(
    canal: Canal, seconds, speed_mps=1.0, *, sense=lambda telemetry: telemetry, vessel="otter", camera=SMALL, **settings
):
    """Straight on from the canal's origin. Gives the assistant and each frame's advice."""
    shown = Shown(None)
    assistant, advice = Assistant(camera, vessel, perception=shown, settings=Settings(**settings)), []
    for t_s in np.arange(0, seconds + 1e-6, FRAME_S):
        at = cmath.rect(speed_mps * t_s, math.radians(canal.heading_deg))
        boxes = tuple((x0 - at.real, x1 - at.real, y0 - at.imag, y1 - at.imag) for x0, x1, y0, y1 in canal.boxes)
        banks = {"port_m": canal.port_m + at.imag, "starboard_m": canal.starboard_m - at.imag}
        shown.mask = replace(canal, **banks, end_m=canal.end_m - at.real, boxes=boxes).mask(SMALL)
        course_deg = (canal.heading_deg + (180 if speed_mps < 0 else 0)) % 360
        place = 45 + at.real / 111_132, 4 + at.imag / 78_847
        telemetry = Telemetry(*place, canal.heading_deg % 360, 0.0, 0.0, 0.0, abs(speed_mps), course_deg)
        advice.append(assistant.step(scenery(SMALL, t_s), sense(telemetry)))
    return assistant, advice


def ids(advice):
    return {alert.id for alert in advice.alerts}
