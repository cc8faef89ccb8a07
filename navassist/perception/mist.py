"""How far the camera can see, from how the shore pales with range."""

import math

import cv2
import numpy as np

from navassist.common.arrays import Array
from navassist.perception.health import Grey
from navassist.perception.view import View

# Mist is raised and cleared at these shares of the sky's brightness in the darkest part of the picture...
_VEILED, _UNVEILED = 0.55, 0.48
# ...or at these distances, over which the shore's contrast falls to a third.
_SHORT_M, _LONG_M = 130.0, 170.0
_FAR_M, _FARTHEST_M, _PALE = 30.0, 150.0, 0.55
_EVERY_S, _SMOOTHING_S = 0.25, 1.5
_ABOVE_SHORE = np.ones((5, 3), np.uint8)


class MistMonitor:
    """By Koschmieder's law, something black at range r has 1 - exp(-r / V) of the sky's brightness. Nothing is darker
    than black, so the darkest shore at each range gives a least V.
    """

    def __init__(self) -> None:
        self.misty = False
        self._t_s = -math.inf
        self._veil: float | None = None
        self._per_m: float | None = None

    def update(self, t_s: float, view: View, dips: Array | None) -> None:
        """`dips` are the waterline's. Without them, only a veil over the whole picture shows."""
        if (dt_s := t_s - self._t_s) < _EVERY_S or (grey := view.health.grey) is None:
            return
        self._t_s = t_s
        levels = np.sort(grey[::2, ::2], axis=None)
        sky = max(float(levels[int(0.95 * len(levels))]), 1.0)
        share = -math.expm1(-dt_s / _SMOOTHING_S)
        veil = float(levels[len(levels) // 200]) / sky
        self._veil = veil if self._veil is None else self._veil + share * (veil - self._veil)

        per_m = 0.0 if dips is None else _extinction_per_m(grey / sky, view, dips)
        self._per_m = per_m if self._per_m is None else self._per_m + share * (per_m - self._per_m)
        most_veil, least_m = (_UNVEILED, _LONG_M) if self.misty else (_VEILED, _SHORT_M)
        self.misty = self._veil > most_veil or self._per_m * least_m > 1

    @property
    def view_m(self) -> float:
        """How far things stand out. Infinite in clear air, and where ranges do not show it."""
        return 1 / self._per_m if self.misty and self._per_m else math.inf


def _extinction_per_m(shades: Grey, view: View, dips: Array) -> float:
    """The most that 1 / V can be, given shades as shares of the sky's. 0 unless far shore is in view, and pale."""
    camera = view.camera
    assert view.waterline and camera.height_m
    pixels, ranges_m = view.waterline.pixels[::4], camera.height_m / np.fmax(dips[::4], camera.height_m / _FARTHEST_M)
    far = ranges_m > _FAR_M
    if not far.any():
        return 0.0
    cells = (pixels * (np.array(shades.shape[::-1]) / (camera.width, camera.height))).astype(np.intp)
    darkest = cv2.erode(shades, _ABOVE_SHORE, anchor=(1, 4)).take(cells @ (1, shades.shape[1]), mode="clip")
    if darkest[far].max() < _PALE:
        return 0.0
    return float((-np.log1p(-np.minimum(darkest, 0.99)) / ranges_m).min())
