"""The edge of the water on each ray, steadied from frame to frame."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array
from navassist.estimation.odometry import Motion
from navassist.mapping.matching import Expected
from navassist.mapping.points import CONFIRM_S, MAX_EVIDENCE_S, STEADY_S, Points
from navassist.mapping.scan import FARTHEST_M, Scan

_SAME_BEARING_RAD = 0.05
_SMOOTHING_S = 0.25
# A reflection that is called land makes a range jump nearer, by up to this ratio.
_MOST_JUMP = 4.0
# A jump is followed at these rates, as shares of the range in a second: slowly toward the boat, and faster away.
_TOWARD, _AWAY = 0.3, 1.2


@dataclass(frozen=True, slots=True)
class Edge:
    """One frame's."""

    dips: Array
    evidence_s: Array
    jumped: NDArray[np.bool_]
    """The rays on which the picture shows land much nearer than `dips`."""
    replaced: NDArray[np.bool_]
    """The old points that these take the place of."""
    hidden: NDArray[np.bool_]
    """The old points of which the picture says nothing."""


def follow_edge(old: Points, expected: Expected, heirs: NDArray[np.bool_], scan: Scan, motion: Motion) -> Edge:
    """`heirs` are the old points that were the last frame's edge."""
    count, dt_s = len(scan.rays), motion.dt_s
    dips = np.maximum(scan.dips, least_dip := scan.height_m / FARTHEST_M)
    rays = np.array([np.maximum(expected.after - 1, 0), np.minimum(expected.after, count - 1)])
    nearer = dips[rays] - expected.dips
    apart_rad = np.abs(scan.bearings[rays] - expected.bearings)
    beside = (apart_rad < _SAME_BEARING_RAD) & ~scan.unranged[rays]
    same = beside & (np.abs(nearer) < expected.slack) & (heirs | (old.evidence_s >= CONFIRM_S))
    replaced = same[0] | same[1]
    weights = 1 / (apart_rad + 1e-4)
    # Along a bank the dip changes from ray to ray, so a point is held against the line between its two.
    between = (nearer * weights).sum(axis=0) / weights.sum(axis=0)
    misses = np.where(same[0] & same[1], between, nearer) * (in_fan := rays[0] != rays[1])
    # One that has just left the fan of rays has no such line, and counts only where there is no other.
    weights *= in_fan + 1e-3

    def mean(links: NDArray[np.bool_], misses: Array) -> tuple[NDArray[np.bool_], Array, Array]:
        """For each ray: whether it has a link, how much nearer it is than its links, and their evidence."""
        at = links.ravel().nonzero()[0]
        to, shares, evidence_s = rays.take(at), weights.take(at), np.zeros(count)
        np.maximum.at(evidence_s, to, old.evidence_s.take(at, mode="wrap"))
        total = np.bincount(to, shares, count)
        return total > 0, np.bincount(to, shares * misses.take(at), count) / (total + 1e-9), evidence_s

    known, nearer_by, evidence_s = mean(same, misses)
    evidence_s = np.minimum(evidence_s + dt_s, MAX_EVIDENCE_S)
    # When most of the picture jumps, it is the memory that is wrong.
    unknown = count - np.count_nonzero(known)
    steadying = motion.reckoned and unknown < 2 / 3 * count
    steadied = np.maximum(dips - nearer_by * math.exp(-dt_s / _SMOOTHING_S) * steadying, least_dip)
    jumped = np.zeros(count, bool)
    if unknown:
        # What jumps about is known by its bearing.
        ratios = dips[rays] / expected.dips
        loose = (ratios > 1) | (old.evidence_s < STEADY_S) | (not steadying)
        akin = beside & heirs & ~replaced & ~known[rays] & loose & (ratios < _MOST_JUMP) & (ratios > 1 / _MOST_JUMP)
        moved, nearer_by, before_s = mean(akin, nearer)
        before, before_s = (dips - nearer_by)[moved], before_s[moved]
        if steadying:
            # Steady shore stays where it is, until the jumps have worn its evidence down.
            toward = 1 + _TOWARD * dt_s * (before_s <= STEADY_S)
            steadied[moved] = np.minimum(np.maximum(dips[moved], before / (1 + _AWAY * dt_s)), before * toward)
            jumped = moved & (dips > 1.05 * steadied)
        worn_s = np.minimum(np.maximum(STEADY_S - 1e-3, before_s - dt_s), before_s + 0.6 * dt_s)
        evidence_s[moved] = np.maximum(worn_s, evidence_s[moved])
        replaced |= (akin[0] | akin[1]) & (old.evidence_s <= STEADY_S)
    # A ray that is blocked, or ends at what may yet prove false, says nothing of what it hides.
    hidden = ((evidence_s < MAX_EVIDENCE_S)[rays] & (nearer > 0)) | scan.blocked[rays]
    return Edge(steadied, evidence_s, jumped, replaced, hidden[0] | hidden[1])
