"""The stretch of waterway round the boat: a centreline with a bank on each side."""

import cmath
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Places

CHORD_M = 30
"""A channel leads along the chord to its centreline this far ahead. Its vanishing point lies that way."""

_BOTH = np.array([[0], [1]])
_SIDES = 2.0 * _BOTH - 1


@dataclass(frozen=True, slots=True)
class Reach:
    """The waterway's centreline in the hull's frame, at stations 1 m apart."""

    centre_m: Places
    tangents: Places
    """Of unit length."""
    half_width_m: Array

    def locate(self, places_m: Places) -> tuple[Array, Array]:
        """Each place's distance along the centreline and to starboard of it."""
        centre = self.centre_m.view(np.float64).reshape(-1, 2)
        nearness = places_m.view(np.float64).reshape(-1, 2) @ centre.T - np.abs(self.centre_m) ** 2 / 2
        nearest = nearness.argmax(axis=1)
        local = (places_m - self.centre_m[nearest]) / self.tangents[nearest]
        return nearest + local.real, local.imag

    def locate_one(self, place_m: complex) -> tuple[float, float]:
        """A place's distance along the centreline and to starboard of it."""
        nearest = int(np.abs(self.centre_m - place_m).argmin())
        local = (place_m - self.centre_m.item(nearest)) / self.tangents.item(nearest)
        return nearest + local.real, local.imag

    def cast(self, eye_m: complex, rays: Places) -> tuple[np.ndarray, Array, Array, Array]:
        """Where each ray first meets a bank: the station, the side (1 is starboard), the range (infinite for a miss),
        and how far the bank's tangent there passes from the eye.
        """
        first = min(max(round(self.locate_one(eye_m)[0]) - 1, 0), len(self.centre_m) - 2)
        banks = (self.centre_m - eye_m + 1j * _SIDES * self.tangents * self.half_width_m)[:, first:]
        # Each bank closes in from its own side, and a ray meets it where it first comes round that far.
        closed = np.maximum.accumulate(-_SIDES * np.angle(banks), axis=1)
        bearings = np.angle(rays)
        after = np.array([closed[0].searchsorted(bearings), closed[1].searchsorted(-bearings)])
        index = np.minimum(np.maximum(after, 1), banks.shape[1] - 1)
        ends = banks[_BOTH, index]
        legs = (ends - banks[_BOTH, index - 1]).conj()
        abeam_m = (legs * ends).imag * _SIDES
        ranges_m = abeam_m / np.maximum((legs * rays).imag * _SIDES, 1e-9)
        ranges_m[(index != after) | (ranges_m <= 0)] = np.inf
        nearer = (ranges_m[1] < ranges_m[0]).astype(np.intp), np.arange(len(rays))
        return first + index[nearer], 2.0 * nearer[0] - 1, ranges_m[nearer], abeam_m[nearer]

    def at(self, along_m: float) -> complex:
        """The centreline's point at a distance along it."""
        nearest = min(max(round(along_m), 0), len(self.centre_m) - 1)
        return self.centre_m.item(nearest) + self.tangents.item(nearest) * (along_m - nearest)

    def chord_rad(self, start_m: float, end_m: float) -> float:
        return cmath.phase(self.at(end_m) - self.at(start_m))

    def leads_rad(self, place_m: complex) -> float:
        """The bearing in which the channel leads from a place."""
        along_m = self.locate_one(place_m)[0]
        return self.chord_rad(along_m, along_m + CHORD_M)
