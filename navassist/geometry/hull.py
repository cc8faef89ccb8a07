"""Distances from a hull's outline. Places are complex numbers in the hull's frame, ahead + i starboard."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
import shapely

from navassist.common.arrays import Array, Places

_TOLERANCE_M = 0.01


class Outline:
    """The convex hull of some corners, so the gap between a catamaran's bows counts as boat."""

    def __init__(self, corners_m: Sequence[tuple[float, float]]) -> None:
        ring = shapely.get_coordinates(shapely.MultiPoint(corners_m).convex_hull.simplify(_TOLERANCE_M).normalize())
        # Normalised rings run clockwise. These run the other way, so that the inside is to the left of each edge.
        self.corners_m: Places = (ring[:0:-1] @ (1, 1j)).astype(complex)
        edges_m = np.roll(self.corners_m, -1) - self.corners_m
        self._lengths_m = np.abs(edges_m)[:, None]
        self._along = edges_m[:, None] / self._lengths_m
        self._corners = self.corners_m.tolist()
        self.radius_m = float(np.abs(self.corners_m).max())

    def gaps_m(self, places_m: Places) -> Places:
        """From the nearest point of the hull to each place; 0 inside it."""
        local_m = (places_m - self.corners_m[:, None]) * self._along.conj()
        outside = local_m.imag.min(axis=0) < 0
        local_m -= np.minimum(np.maximum(local_m.real, 0), self._lengths_m)
        edge = np.abs(local_m).argmin(axis=0)
        return local_m[edge, np.arange(len(edge))] * self._along[edge, 0] * outside

    def depths_m(self, places_m: Places) -> Array:
        """How far inside the hull each place is; negative outside."""
        return ((places_m - self.corners_m[:, None]) * self._along.conj()).imag.min(axis=0)

    def reach_m(self, direction: complex) -> float:
        """How far the hull extends from its centre in a direction of unit length."""
        back = direction.conjugate()
        return max((corner * back).real for corner in self._corners)

    def runs_m(self, places_m: Places, direction: complex, slack_m: Array | float) -> Array:
        """How far the hull can slide in a direction before it meets each place. Infinite for one that it misses by more
        than `slack_m`, and for a place that it slides away from.
        """
        back = direction.conjugate()
        turned = [corner * back for corner in self._corners]
        first = min(range(len(turned)), key=lambda index: (turned[index].imag, -turned[index].real))
        front = turned[first:] + turned[:first]
        front = front[: max(range(len(front)), key=lambda index: (front[index].imag, front[index].real)) + 1]
        local_m = places_m * back
        middle_m, half_m = (front[0] + front[-1]) / 2, (front[-1].imag - front[0].imag) / 2
        runs_m = local_m.real - np.interp(local_m.imag, [at.imag for at in front], [at.real for at in front])
        hit = (np.abs(local_m.imag - middle_m.imag) < half_m + slack_m) & (runs_m > -half_m / 2)
        return np.where(hit, np.maximum(runs_m, 0.0), math.inf)

    @classmethod
    def around(cls, place_m: complex, radius_m: float) -> "Outline":
        """A small octagon, which stands in for a camera when the hull is not known."""
        corners = (place_m + cmath.rect(radius_m, math.tau * (index + 0.5) / 8) for index in range(8))
        return cls([(corner.real, corner.imag) for corner in corners])
