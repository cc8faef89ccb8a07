"""The fifth stage of the step: the course and speed that the mode calls for. The governor has the last word."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.advice import Guidance
from navassist.common.arrays import Array, Places, within
from navassist.estimation.ego import EgoState
from navassist.guidance.berthing import Berthing
from navassist.guidance.lane import LaneKeeper
from navassist.mapping.points import MAX_EVIDENCE_S, SUSPECT_S
from navassist.mapping.world import World
from navassist.settings import Settings
from navassist.vessel import Vessel

# Remembered shore that may be further than this from where it seems is not steered round.
_VAGUEST_M = 3.5
# What is only suspected gets this share of the margin, so that it does not push the boat toward what is known.
_SUSPECTED = 0.6


@dataclass(frozen=True, slots=True)
class Plan:
    """What guidance would like. None is no wish."""

    guidance: Guidance = "none"
    steer_rad: float | None = None
    speed_mps: float | None = None
    free_m: float = math.inf
    """How far the boat may run along the planned track, and still have the wanted gap ahead."""
    lane_offset_m: float | None = None
    """What is steered for, to starboard of the reach's centreline."""


class Planner:
    """For one mode."""

    def __init__(self, vessel: Vessel, settings: Settings) -> None:
        self._vessel, self._settings = vessel, settings
        self._cruise_mps = settings.cruise_speed_mps or vessel.cruise_speed_mps
        self._lane, self._berthing = LaneKeeper(vessel, settings, self._cruise_mps), Berthing(vessel, settings)

    def plan(self, ego: EgoState, world: World) -> Plan:
        if self._settings.mode == "monitor":
            return Plan()
        return self._to_quay(ego, world) if self._settings.mode == "berth" else self._along_channel(ego, world)

    def _along_channel(self, ego: EgoState, world: World) -> Plan:
        settings, reach, channel = self._settings, world.reach, ego.channel
        baselines = {"raw_point": channel.raw_bearing_rad, "point": channel.bearing_rad}
        steer_rad = baselines.get(settings.steering, channel.bearing_rad if channel.is_channel else None)
        guidance: Guidance = "none" if steer_rad is None else "channel"
        shore_m, certainty = _obstacles(world)
        follows_a_bank = settings.lane_side_and_distance_m[1] is not None
        if reach and (reach.is_channel or follows_a_bank) and world.scan and settings.steering == "lane":
            velocity_mps = ego.motion.velocity_mps + 1j * reach.slip_mps
            course = self._lane.along(reach.shape, reach.banks_seen, velocity_mps, shore_m, certainty)
            steer_rad, guidance = course.steer_rad, "bank" if steer_rad is None else "channel"
        else:
            course = self._lane.straight(steer_rad or 0.0, shore_m, certainty)
        steer_rad = steer_rad and within(settings.steer_gain * steer_rad, math.radians(settings.max_steer_deg))
        return Plan(guidance, steer_rad, self._cruise_mps, self._short_of(course.free_m, world), course.offset_m)

    def _to_quay(self, ego: EgoState, world: World) -> Plan:
        if world.quay is None:
            # It may yet come into view, so the boat keeps its heading, slowly, while there is room.
            free_m = self._short_of(self._lane.straight(0.0, *_obstacles(world)).free_m, world)
            return Plan(speed_mps=min(2 * self._vessel.steerage_mps, self._cruise_mps), free_m=free_m)
        steer_rad, speed_mps = self._berthing.approach(world.quay, world.hull, ego.motion)
        steer_rad = within(steer_rad, math.radians(self._settings.max_steer_deg))
        return Plan("berth", steer_rad, min(speed_mps, self._cruise_mps))

    def _short_of(self, free_m: float, world: World) -> float:
        """A track is only as free as it is seen: no further than the farthest water, and not at all with none ahead."""
        if (scan := world.scan) is None or not scan.rays[0].imag < 0 < scan.rays[-1].imag:
            return 0.0
        # What stops the boat must stay in the picture, where it can be seen to have gone.
        return min(free_m, float(scan.ranges_m.max())) - max(self._settings.stop_short_m, 1.3 * scan.near_m)


def _obstacles(world: World) -> tuple[Places, Array]:
    """The places to steer round, each with a certainty that grows to 1. It is negative for what is only suspected."""
    points = world.points
    sharp = (points.drifts_m == 0) | (np.abs(points.margins_m) < _VAGUEST_M)
    afloat = world.water.is_open(points.places_m)
    suspects = afloat & ~points.confirmed & (points.evidence_s >= SUSPECT_S)
    if (scan := world.scan) and suspects.any():
        # What lies close in front of other shore is far more often its reflection.
        local_m = (points.places_m[suspects] - scan.camera_m) / scan.facing
        beside = scan.bearings.searchsorted(np.angle(local_m)) + np.arange(-3, 3)[:, None]
        suspects[suspects] = scan.ranges_m.take(beside, mode="clip").max(axis=0) > 3 * np.abs(local_m)
    at = np.flatnonzero(sharp & (points.confirmed | suspects))
    certainty = np.where(afloat[at], 1.0, (points.evidence_s[at] / MAX_EVIDENCE_S).clip(max=1) ** 1.5)
    return points.places_m[at], np.where(points.confirmed[at], certainty, -_SUSPECTED)
