"""Where to run in a channel so as to clear what stands in it, and how far that track is free."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array

TRACKS = 41
# A track that is free is worth this many metres of leaving the lane.
_FREE_TRACK_M = 25.0
# Changing one's mind costs something, so that a post dead ahead is passed on one side.
_CHANGE_COST = 0.5
_TOUCHING_M = 0.15


@dataclass(frozen=True, slots=True)
class Passage:
    """What the boat needs of a track. Distances are from the hull's centre, along the channel and across it."""

    across_m: float
    """Where the boat is now."""
    slope: float
    lag_m: float
    """It carries on across the channel at that slope for this far, before it answers the helm."""
    lookahead_m: float
    """Then it closes on a new offset exponentially, over this distance."""
    bow_m: float
    half_width_m: float
    """Half of what the hull sweeps."""
    margin_m: float
    horizon_m: float

    def gaps_m(self, offsets_m: Array, along_m: Array, across_m: Array) -> Array:
        """From the hull's side to each shore point (columns), on the track to each offset (rows)."""
        # The fore part of the hull gets there before the centre has closed as much of the way.
        run_m = np.maximum(along_m - self.bow_m / 2, 0)
        carried_m = self.across_m + self.slope * np.minimum(run_m, self.lag_m)
        closed = -np.expm1(np.minimum(self.lag_m - run_m, 0) / self.lookahead_m)
        return np.abs(offsets_m[:, None] * closed + (carried_m * (1 - closed) - across_m)) - self.half_width_m

    def free_m(self, offset_m: float, along_m: Array, across_m: Array) -> float:
        """From the bow to the first shore on a track."""
        blocking = (self.gaps_m(np.array([offset_m]), along_m, across_m)[0] < _TOUCHING_M) & (along_m > self.bow_m / 2)
        return float(along_m[blocking].min()) - self.bow_m if blocking.any() else math.inf

    def choose(
        self, lane_m: float, last_m: float, room_m: float, along_m: Array, across_m: Array, certainty: Array
    ) -> float:
        """The offset to steer for: the lane's if that is clear, else the nearest within `room_m` that is.

        Shore gets a share of the margin by its certainty, so that a passing wrong patch beside the track is no swerve.
        """
        near = (along_m > 0) & (along_m < self.horizon_m)
        along_m, across_m, margins_m = along_m[near], across_m[near], self.margin_m * certainty[near]
        if (self.gaps_m(np.array([lane_m]), along_m, across_m) >= margins_m).all():
            return lane_m
        reach_m = 4 * (self.half_width_m + self.margin_m)
        offsets_m = np.linspace(max(last_m - reach_m, -room_m), min(last_m + reach_m, room_m), TRACKS)
        offsets_m = np.append(offsets_m, [lane_m, last_m])
        # A gap that is too small is no better for being one side of a point than the other.
        shortfall = np.clip(1 - self.gaps_m(offsets_m, along_m, across_m) / margins_m, 0, 1)
        urgency = np.minimum(2 * (1 - along_m / self.horizon_m), 1)
        danger = (shortfall**2 * urgency).max(axis=1)
        cost = _FREE_TRACK_M * danger + np.abs(offsets_m - lane_m) + _CHANGE_COST * np.abs(offsets_m - last_m)
        # Against a wall right across the channel, one track is as bad as another.
        best = cost.argmin()
        return float(offsets_m[best]) if shortfall[best].max() < 1 or danger[best] < danger[-2] / 4 else lane_m
