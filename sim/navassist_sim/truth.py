"""What is true of the boat in its waterway. The assistant never sees it."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
import shapely

from navassist.settings import Settings
from navassist.vessel import Vessel
from navassist_sim.boat.dynamics import Actuators
from navassist_sim.boat.state import BoatState
from navassist_sim.world import World

# A boat slower than this over the ground has no course to speak of.
_LEAST_WAY_MPS = 0.2


@dataclass(frozen=True, slots=True)
class Truth:
    """One row of truth.csv. Errors are positive to starboard."""

    t_s: float
    east_m: float
    north_m: float
    heading_deg: float
    bearing_deg: float | None
    """Where the channel leads from the camera, relative to the bow. None in open water and near a dead end."""
    cross_track_m: float
    """Of the hull's centre, from the lane."""
    yaw_rate_dps: float
    throttle: float
    helm: float
    heading_error_deg: float
    """The bow against the centreline's tangent."""
    course_error_deg: float | None
    """The ground track against the tangent."""
    along_m: float
    speed_mps: float
    """Over the ground."""
    pitch_deg: float
    roll_deg: float
    clearance_m: float
    """From the hull to the nearest shore; 0 is contact."""


class Surveyor:
    """Measures a boat against its world."""

    def __init__(self, world: World, vessel: Vessel, settings: Settings) -> None:
        self._world = world
        self._lane = settings.lane_side_and_distance_m
        self._camera_m = complex(*vessel.camera_m)
        self._outline_m = np.array([complex(*corner) for corner in vessel.outline_m])
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(world.water))]
        legs = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
        self._shore = shapely.STRtree(np.asarray(shapely.linestrings(legs)))

    def measure(self, state: BoatState, orders: Actuators) -> Truth:
        east_m, north_m = state.position_m.imag, state.position_m.real
        here = self._world.centreline.locate(east_m, north_m)
        camera_m = state.position_m + self._camera_m * cmath.rect(1.0, state.heading_rad)
        channel_rad = self._world.channel_rad(camera_m.imag, camera_m.real, state.heading_rad)
        speed_mps, course_rad = cmath.polar(state.velocity_mps)
        return Truth(
            t_s=state.t_s,
            east_m=east_m,
            north_m=north_m,
            heading_deg=math.degrees(state.heading_rad) % 360,
            bearing_deg=None if channel_rad is None else _signed_deg(channel_rad - state.heading_rad),
            cross_track_m=here.cross_track_m - self._lane_m(here.along_m),
            yaw_rate_dps=math.degrees(state.yaw_rate_rad_s),
            throttle=orders.throttle,
            helm=orders.helm,
            heading_error_deg=_signed_deg(state.heading_rad - here.tangent_rad),
            course_error_deg=_signed_deg(course_rad - here.tangent_rad) if speed_mps > _LEAST_WAY_MPS else None,
            along_m=here.along_m,
            speed_mps=speed_mps,
            pitch_deg=math.degrees(state.pitch_rad),
            roll_deg=math.degrees(state.roll_rad),
            clearance_m=self.clearance_m(state.position_m, state.heading_rad),
        )

    def clearance_m(self, position_m: complex, heading_rad: float) -> float:
        corners = position_m + self._outline_m * cmath.rect(1.0, heading_rad)
        if not shapely.contains_xy(self._world.water, corners[0].imag, corners[0].real):
            return 0.0
        hull = shapely.polygons(np.column_stack([corners.imag, corners.real]))
        return float(self._shore.query_nearest(hull, return_distance=True, all_matches=False)[1][0])

    def _lane_m(self, along_m: float) -> float:
        side, distance_m = self._lane
        if not side:
            return 0.0
        bank_m = self._world.bank_m(along_m, "starboard" if side > 0 else "port")
        return side * (bank_m - (self._world.width_m(along_m) / 4 if distance_m is None else distance_m))


def _signed_deg(angle_rad: float) -> float:
    return math.degrees(math.remainder(angle_rad, math.tau))
