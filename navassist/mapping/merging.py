"""One frame's scan taken into the shore that is remembered."""

from dataclasses import dataclass, replace

import numpy as np

from navassist.common.arrays import Places
from navassist.estimation.odometry import Motion
from navassist.geometry.pose import Pose
from navassist.mapping.islands import first_sightings, lost_s, sight, weigh
from navassist.mapping.matching import Expected
from navassist.mapping.points import CONFIRM_S, NO_POINTS, STEADY_S, Points
from navassist.mapping.scan import Scan
from navassist.mapping.shore_edge import follow_edge
from navassist.mapping.water_map import MAX_DRIFT_M

MAX_POINTS = 300
"""Of those that are not in the present picture."""
# Remembered points are thinned to this spacing at the hull, which doubles at the second distance.
_SPACING_M, _SPACING_DOUBLES_M = 0.1, 2.5
_ASTERN_M = 20.0
_VAGUEST_M = 25.0
# New shore must outlast a few lost or repeated frames, or in a video full of them it would never be confirmed.
_SHORT_GAP_S = 0.35
# What is lost from sight has at least this evidence, and what shows as water at most. So a second such frame in a
# row takes it below STEADY_S.
_PARTING_S = STEADY_S + 0.15


@dataclass(frozen=True, slots=True)
class Seen:
    """The shore that has been seen, by what the last picture made of it."""

    edge: Points = NO_POINTS
    """Where the water met the shore."""
    islands: Points = NO_POINTS
    """What stood in front of that."""
    kept: Points = NO_POINTS
    """The rest: out of view, hidden, or fading."""

    def joined(self) -> Points:
        return Points.joined([self.edge, self.islands, self.kept])

    @property
    def in_picture(self) -> int:
        """How many of `joined` were. They come first."""
        return len(self.edge) + len(self.islands)


def unsighted(old: Points, before: Seen, motion: Motion, since_s: float) -> Seen:
    """After a frame with no scan, `since_s` after the last with one. `old` is all of `before`, carried to now."""
    if motion.reckoned and since_s < _SHORT_GAP_S:
        return Seen(old[: len(before.edge)], old[len(before.edge) : before.in_picture], old[before.in_picture :])
    lasting = _lasts(old) & motion.reckoned
    return Seen(kept=_parted(old, (np.arange(len(old)) < before.in_picture) & lasting)[lasting])


def merged(old: Points, before: Seen, scan: Scan, motion: Motion) -> Seen:
    """After a frame with a scan. Its edge has a point for every ray, even one that is too near to range."""
    expected, order = Expected(old, scan, motion), np.arange(len(old))
    edge = follow_edge(old, expected, order < len(before.edge), scan, motion)
    # With nothing remembered there is no reason to doubt the shore.
    fresh = Points.on_rays(scan, scan.rays * edge.dips, edge.evidence_s if len(old) else CONFIRM_S)

    confirmed, hidden = old.evidence_s >= CONFIRM_S, edge.hidden
    standing = np.append(scan.islands, (scan.rays * scan.dips)[edge.jumped]) if edge.jumped.any() else scan.islands
    islands, again = NO_POINTS, np.zeros(len(old), bool)
    if len(standing):
        hits, covered = sight(standing, expected)
        hits &= ~edge.replaced
        again, hidden = np.logical_or.reduce(hits), hidden | (covered & (old.evidence_s > STEADY_S))
        new = first_sightings(standing[~hits.any(axis=1)], scan, motion, trusted=not len(old))
        islands = Points.joined([weigh(old, expected, standing, hits, scan, motion), new])

    fading = expected.in_view & ~(confirmed & hidden)
    lasting = _lasts(old) & motion.reckoned
    old = _parted(old, (order < before.in_picture) & lasting & ~fading)
    evidence_s = np.minimum(old.evidence_s, _PARTING_S) - lost_s(confirmed, expected, motion)
    old = replace(old, evidence_s=np.where(fading, evidence_s, old.evidence_s))
    stays = np.where(fading, evidence_s > 0, lasting) & ~again & ~(expected.in_view & edge.replaced)
    kept = np.flatnonzero(stays)
    return Seen(fresh, islands, old[kept[_thinned(old.places_m[kept], motion.pose)]])


def _parted(points: Points, leaving: np.ndarray) -> Points:
    return replace(points, evidence_s=np.maximum(points.evidence_s, _PARTING_S * leaving))


def _lasts(points: Points) -> np.ndarray:
    """Which points are worth keeping out of view. Far shore may drift further, and still say something."""
    ranges_m = np.abs(points.places_m)
    steady = points.drifts_m < MAX_DRIFT_M + 0.03 * ranges_m
    # What left the view near the horizon could be anywhere along its ray, even where the boat now is.
    steady &= np.abs(points.doubts_m) < np.minimum(ranges_m + 1, _VAGUEST_M)
    # It takes a little more evidence than confirms a point, as the very first frame is given that on trust.
    steady &= points.evidence_s > CONFIRM_S + 0.15
    # In open water, the nearest shore may be far astern.
    return steady & (points.places_m.real > -max(_ASTERN_M, 1.5 * ranges_m.min(initial=np.inf, where=steady)))


def _thinned(places_m: Places, pose: Pose) -> np.ndarray:
    """The indices, in order, of the first place in each cell of a grid that coarsens with distance.

    The grid lies on the map. One that moved with the boat would in time bring any two neighbours into one cell.
    """
    ranges_m = np.abs(places_m)
    levels = np.frexp(1 + ranges_m / _SPACING_DOUBLES_M)[1]
    cells = (pose.to_map(places_m) * np.ldexp(2 / _SPACING_M, -levels)).round()
    first = np.unique(cells + levels / 64, return_index=True)[1]
    if len(first) > MAX_POINTS:
        remoteness_m = ranges_m[first] - np.minimum(places_m.real[first], 0) / 2
        first = first[remoteness_m.argpartition(MAX_POINTS)[:MAX_POINTS]]
    return np.sort(first)
