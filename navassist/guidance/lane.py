"""Holding a lane: the course to steer, and the speed at which it is safe."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Places, within
from navassist.geometry.reach import Reach
from navassist.guidance.passing import Passage
from navassist.settings import Settings
from navassist.vessel import Vessel

_MAX_APPROACH_RAD = math.radians(35)
_LEAST_APPROACH_RAD = math.radians(2)
_MAX_CRAB_RAD = math.radians(40)
_STERN_GAP_M = 0.3
_FINE_M = 0.5
_BANK_M = 0.3
_LEAST_WAY_MPS = 0.5
# The lane keeps to the narrowest part of this stretch ahead.
_NARROWS_AHEAD_M = 15


@dataclass(frozen=True, slots=True)
class Course:
    steer_rad: float
    free_m: float
    """From the bow to the first shore on the track that this leads along."""
    offset_m: float | None = None
    """What is steered for, to starboard of the centreline: the lane, or a track past something in it."""


class LaneKeeper:
    """Line-of-sight guidance along a reach."""

    def __init__(self, vessel: Vessel, settings: Settings, cruise_mps: float) -> None:
        self._vessel, self._settings, self._cruise_mps = vessel, settings, cruise_mps
        # A slow helm needs a long look ahead to be stable.
        self._lookahead_m = max(cruise_mps * max(settings.lookahead_s, 3.5 * vessel.turn_lag_s), 3.0)
        self._offset_m: float | None = None

    def along(
        self, reach: Reach, banks_seen: tuple[bool, bool], velocity_mps: complex, shore_m: Places, certainty: Array
    ) -> Course:
        """The course along the lane, for a boat with that velocity over the ground."""
        vessel = self._vessel
        way_mps = max(velocity_mps.real, _LEAST_WAY_MPS)
        crab_rad = within(math.atan2(velocity_mps.imag, way_mps), _MAX_CRAB_RAD)
        here_m, centre_m = reach.locate_one(0j)
        # The centre skids outward in a turn, and steering by it would weave. The pivot goes where the bow points.
        across_m = reach.locate_one(cmath.rect(vessel.pivot_m, crab_rad))[1]
        half_width_m = float(reach.half_width_m[round(here_m) :][:_NARROWS_AHEAD_M].min())
        slope = math.sin(crab_rad - reach.chord_rad(here_m, here_m + 2 * vessel.pivot_m + 1))
        passage = self._passage(across_m, slope, velocity_mps)

        shore_along_m, shore_across_m = reach.locate(shore_m)
        shore_along_m -= here_m
        room_m = max(half_width_m - passage.half_width_m - passage.margin_m / 2, 0.0)
        lane_m = within(self._lane_m(half_width_m, banks_seen), room_m)
        last_m = lane_m if self._offset_m is None else within(self._offset_m, room_m)
        self._offset_m = offset_m = passage.choose(
            lane_m, last_m, room_m, shore_along_m, shore_across_m, abs(certainty)
        )

        # A distant bank gives the lane less exactly, so the last of the way is closed more gently, and the direction is
        # taken over a longer stretch.
        bank_m, off_m = half_width_m - abs(lane_m), offset_m - across_m
        fine_m = within(off_m, _FINE_M)
        closing = (off_m - fine_m) / self._lookahead_m + fine_m / max(self._lookahead_m, bank_m)
        approach_rad, span_m = within(math.atan(closing), _MAX_APPROACH_RAD), max(5.0, 0.7 * bank_m)
        # Turning away from a bank swings the stern toward it.
        away = math.copysign(1.0, approach_rad)
        gap_m = half_width_m + away * centre_m - vessel.half_beam_m - _STERN_GAP_M
        swing_rad = math.asin(within(gap_m / (vessel.length_m - vessel.bow_m), 1.0)) + away * crab_rad
        approach_rad = within(approach_rad, max(swing_rad / 2, _LEAST_APPROACH_RAD))
        # By the time that the boat answers the helm, it will be this much further round the bend.
        answer_m = here_m + vessel.pivot_m + way_mps * vessel.turn_lag_s
        tangent_rad = reach.chord_rad(answer_m - span_m, answer_m + span_m)
        # A boat that may only brush the bank is better steered off it than stopped, which would cost it its steerage.
        on_bank = np.abs(shore_across_m) > half_width_m - _BANK_M
        shore_across_m += on_bank * np.copysign(passage.half_width_m - vessel.half_beam_m, shore_across_m)
        free_m = passage.free_m(offset_m, shore_along_m[certainty > 0], shore_across_m[certainty > 0])
        return Course(tangent_rad + approach_rad - crab_rad, free_m, offset_m)

    def straight(self, steer_rad: float, shore_m: Places, certainty: Array) -> Course:
        """A straight run on a bearing, where there is no lane to hold."""
        self._offset_m = None
        local_m = shore_m[certainty > 0] * cmath.rect(1.0, -steer_rad)
        return Course(steer_rad, self._passage(0.0, 0.0, 0j).free_m(0.0, local_m.real, local_m.imag))

    def _passage(self, across_m: float, slope: float, velocity_mps: complex) -> Passage:
        vessel = self._vessel
        # A crabbing hull sweeps a wider track. Taken at the present speed, it would hold a stopped boat for good.
        sweep = min(abs(velocity_mps.imag) / self._cruise_mps, math.sin(_MAX_CRAB_RAD))
        return Passage(
            across_m=across_m,
            slope=slope * within(velocity_mps.real / self._cruise_mps, 1.0),
            lag_m=max(velocity_mps.real, self._cruise_mps) * vessel.turn_lag_s,
            lookahead_m=self._lookahead_m,
            bow_m=vessel.bow_m,
            half_width_m=vessel.half_beam_m + vessel.length_m / 2 * sweep,
            margin_m=self._settings.passing_margin_m,
            horizon_m=vessel.bow_m + max(3 * self._lookahead_m, 20.0),
        )

    def _lane_m(self, half_width_m: float, banks_seen: tuple[bool, bool]) -> float:
        """The chosen lane, to starboard of the centreline. A bank that has never been seen is not steered by."""
        side, distance_m = self._settings.lane_side_and_distance_m
        if not side or not banks_seen[side > 0] or (distance_m is None and not all(banks_seen)):
            return 0.0
        return side * (half_width_m / 2 if distance_m is None else half_width_m - distance_m)
