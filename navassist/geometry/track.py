"""Where the hull is about to go, and how soon that meets the shore."""

import cmath
import math
from itertools import accumulate

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.geometry.hull import Outline

LEAST_WAY_MPS = 0.08
# A turn is not relied on to go on: its rate dies away over this time.
_TURN_LASTS_S = 2.0
# The track is straight legs that start at these times. The last has no end.
_STARTS_S = (0.0, 0.7, 1.6, 3.0)
_LEGS_S = np.diff(_STARTS_S, append=math.inf)
_MIDDLES_S = (0.2, 1.15, 2.3, 6.0)


class Track:
    """The hull's pivot keeps its velocity in the hull's frame, while the hull turns about it."""

    def __init__(self, velocity_mps: complex, rate_rad_s: float, pivot_m: float) -> None:
        self.velocity_mps, self.rate_rad_s, self._pivot_m = velocity_mps, rate_rad_s, pivot_m
        self.speed_mps = abs(velocity_mps)
        self.under_way = self.speed_mps > LEAST_WAY_MPS
        self.direction = velocity_mps / self.speed_mps if self.under_way else 1 + 0j
        bows = [cmath.rect(1.0, -rate_rad_s * _TURN_LASTS_S * math.expm1(-t_s / _TURN_LASTS_S)) for t_s in _MIDDLES_S]
        runs_m = (velocity_mps * bow * leg_s for bow, leg_s in zip(bows, _LEGS_S[:-1].tolist(), strict=False))
        self._bows = np.array(bows)
        self._starts_m = np.array(list(accumulate(runs_m, initial=complex(pivot_m)))) - pivot_m * self._bows

    def velocity_at(self, places_m: Places) -> Places:
        """Of points that are fixed to the hull."""
        return self.velocity_mps + 1j * self.rate_rad_s * (places_m - self._pivot_m)

    def room_m(self, outline: Outline, places_m: Places, slack_m: Array) -> Array:
        """How far the boat runs before it meets each place, or passes within `slack_m`. At rest, that is ahead."""
        if not self.under_way:
            return outline.runs_m(places_m, self.direction, slack_m)
        room_m, near = np.full(len(places_m), math.inf), self._in_the_way(outline, places_m, slack_m)
        local_m = (places_m[near] - self._starts_m[:, None]) * self._bows.conj()[:, None]
        runs_m = outline.runs_m(local_m, self.direction, slack_m[near])
        runs_m[runs_m > self.speed_mps * _LEGS_S[:, None]] = math.inf
        room_m[near] = (runs_m + self.speed_mps * np.array(_STARTS_S)[:, None]).min(axis=0)
        return room_m

    def _in_the_way(self, outline: Outline, places_m: Places, slack_m: Array) -> np.ndarray | slice:
        """Which places lie in a wedge that holds the whole track. Most do not, and that is quick to tell."""
        if (turn_rad := abs(self.rate_rad_s) * _TURN_LASTS_S) > 1:
            return slice(None)
        local_m = places_m * self.direction.conjugate()
        reach_m = 2 * (outline.radius_m + slack_m)
        return (np.abs(local_m.imag) < math.tan(turn_rad) * np.maximum(local_m.real, 0) + reach_m).nonzero()[0]

    def places_m(self, until_s: float) -> Places:
        """The hull's centre at the start of each leg, and at a time in the last."""
        end_m = self._starts_m[-1] + self.velocity_mps * self._bows[-1] * (until_s - _STARTS_S[-1])
        return np.array([0, *self._starts_m[1:], end_m])
