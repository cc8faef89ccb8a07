"""The barrel distortion of a lens that is known only by its field of view, from how it bows a far shore.

A bay bows the waterline too, but lies below the horizon. The network draws its horizon straight through a bowed one,
so only a lens lifts the middle of the waterline above it.
"""

import math
from collections import deque

import numpy as np

from navassist.geometry.camera import Camera
from navassist.perception.percept import Horizon
from navassist.perception.waterline import Waterline

_EVERY_S, _EAGER_S, _LEAST_VIEWS = 0.25, 3.0, 3
# In half widths of the picture: how near to one parabola the waterline must lie, and the least sag that counts.
_REACH, _LEAST_SAG = 0.007, 0.016
_MOST_SLANT, _MOST_BOW = math.radians(3), 0.55
_ANGLES_RAD = np.linspace(0.05, 1.45, 60)


class LensBow:
    """The bow is the share by which a level line is nearer to the picture's middle row at the sides."""

    def __init__(self) -> None:
        self._bows: deque[tuple[float, float]] = deque(maxlen=300)
        self._t_s = -math.inf
        self.bow = 0.0

    def update(self, t_s: float, waterline: Waterline, horizon: Horizon | None, width: int, height: int) -> None:
        if horizon is None or t_s - self._t_s < (_EVERY_S if t_s < _EAGER_S else 5 * _EVERY_S):
            return
        self._t_s, half = t_s, width / 2
        x, y = ((waterline.pixels[::4] - (half, height / 2)) / half).T
        if len(x) < 30:
            return
        terms, weights = np.array([np.ones(len(x)), x, x * x]), np.ones(len(x))
        for reach in (4 * _REACH, 2 * _REACH, _REACH, _REACH):
            row, slant, sag = fit = np.linalg.solve(terms * weights @ terms.T + 1e-9 * np.eye(3), terms @ (weights * y))
            # Near shore lies below the curve.
            weights = (1 + ((misses := y - fit @ terms) / reach / np.where(misses > 0, 1, 3)) ** 2) ** -2
        on = x[np.abs(misses) < _REACH]
        above = ((horizon.left_px + horizon.right_px - height) / width - row) * np.sign(-row)
        level = abs(slant - (horizon.right_px - horizon.left_px) / width) < _MOST_SLANT
        if len(on) > 0.75 * len(x) and np.ptp(on) > 1.6 and level and abs(row) > 0.1 and above > abs(sag) / 10 - 0.002:
            # Near shore adds to the sag. A straight line through the lens's own leaves a third of that above it.
            self._bows.append((min(-sag / row, (3.5 * above + _REACH) / abs(row), _MOST_BOW), abs(row)))
            bow, row = sorted(self._bows)[len(self._bows) * 2 // 5]
            bow *= bow * row > _LEAST_SAG and len(self._bows) >= _LEAST_VIEWS
            self.bow = float(bow) if abs(bow - self.bow) > 0.025 else self.bow


def bowed(camera: Camera, bow: float) -> Camera:
    """A sized camera with a lens between a pinhole and a fisheye. If even a fisheye bows less, it is taken as wider."""
    assert camera.hfov_deg and camera.width and camera.height
    fisheye_rad = float(np.interp(bow, 1 - _ANGLES_RAD / np.tan(_ANGLES_RAD), _ANGLES_RAD))
    # OpenCV's model ends at a radius of a quarter turn. A field of view that needs more is likely the diagonal one.
    half_rad = max(min(math.radians(camera.hfov_deg / 2), math.atan(1.35 / (1 - bow))), fisheye_rad)
    # The radius is tan(k angle) / k, and the fisheye model's terms are those of its series.
    trials = np.linspace(1, 1e-3, 40)
    k = float(np.interp(bow, 1 - np.tan(trials * half_rad) / trials / math.tan(half_rad), trials))
    terms = tuple(
        round(share * k ** (2 * power + 2), 5) for power, share in enumerate((1 / 3, 2 / 15, 17 / 315, 62 / 2835))
    )
    focal_px = round(camera.width / 2 / (math.tan(k * half_rad) / k), 2)
    lens = {"fx": focal_px, "fy": focal_px, "cx": (camera.width - 1) / 2, "cy": (camera.height - 1) / 2}
    return camera.model_copy(update=lens | {"hfov_deg": None, "distortion": terms, "distortion_model": "equidistant"})
