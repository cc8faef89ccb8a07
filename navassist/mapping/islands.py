"""Things that stand off the shore, or appear in front of it: buoys and low boats, but also patches of reflection.

A real one stays where it is, so it comes down through the picture as the boat nears it. A reflection keeps its place
in the picture, or flickers.
"""

import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array, Places
from navassist.estimation.odometry import Motion
from navassist.mapping.matching import Expected
from navassist.mapping.points import CONFIRM_S, MAX_EVIDENCE_S, NO_POINTS, Points
from navassist.mapping.scan import Scan

_SAME_BEARING_RAD = 0.03
# One is confirmed once it has come down by this many times the slack of its dip.
_PROOF = 1.5
# Evidence grows at between these shares of the time. With the boat at rest, time alone has to serve.
_SLOWEST, _FASTEST, _AT_REST = 0.1, 0.6, 0.3
_UNDER_WAY_MPS = 0.2
# A frame without it counts this much more than a frame with it.
_MISSED = 1.5


def sight(islands: Places, expected: Expected) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each island and old point are the same; and the old points at or in front of which there is an island.

    `islands` are rays whose length is their dip.
    """
    beside = np.abs(np.angle(islands)[:, None] - expected.bearings) < _SAME_BEARING_RAD
    nearer = np.abs(islands)[:, None] - expected.dips
    return beside & (np.abs(nearer) < expected.slack), np.logical_or.reduce(beside & (nearer > -expected.slack))


def first_sightings(islands: Places, scan: Scan, motion: Motion, *, trusted: bool) -> Points:
    """Those of the very first picture are `trusted`, unless the boat's way is about to put them to the test."""
    trusted &= not motion.reckoned or abs(motion.present_velocity_mps) < _UNDER_WAY_MPS
    return Points.on_rays(scan, islands, CONFIRM_S if trusted else _SLOWEST * motion.dt_s + 1e-3)


def weigh(old: Points, expected: Expected, islands: Places, hits: np.ndarray, scan: Scan, motion: Motion) -> Points:
    """The old points that were seen again. One is held where it was first seen until it is confirmed."""
    again = np.flatnonzero(hits.any(axis=0))
    if not len(again):
        return NO_POINTS
    old = old[again]
    follows = (old.evidence_s >= CONFIRM_S) | (not motion.reckoned)
    evidence_s = old.evidence_s + motion.dt_s * np.where(follows, 1.0, _belief(expected, motion)[again])
    apart_rad = np.abs(np.angle(islands)[:, None] - expected.bearings[again])
    found = Points.on_rays(scan, islands[np.where(hits[:, again], apart_rad, np.inf).argmin(axis=0)], 0.0)
    return Points(
        np.where(follows, found.places_m, old.places_m),
        np.where(follows, found.doubts_m, old.doubts_m),
        old.drifts_m * ~follows,
        np.minimum(evidence_s, MAX_EVIDENCE_S),
    )


def lost_s(confirmed: NDArray[np.bool_], expected: Expected, motion: Motion) -> Array | float:
    """The evidence that each old point loses if this frame should show it, and does not."""
    if confirmed.all() or not motion.reckoned:
        return motion.dt_s
    return motion.dt_s * np.where(confirmed, 1.0, _MISSED * _belief(expected, motion))


def _belief(expected: Expected, motion: Motion) -> Array:
    """The share of the time that counts as evidence for an island at each old point."""
    speed_mps = abs(motion.present_velocity_mps)
    descent = speed_mps * expected.dips / expected.ranges_m
    slowest = _SLOWEST if speed_mps > _UNDER_WAY_MPS else _AT_REST
    return np.minimum(np.maximum(descent * CONFIRM_S / (_PROOF * expected.slack), slowest), _FASTEST)
