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
_AHEAD_M = 30.0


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
    shore_angle_deg: float
    """Between the hull and that shore: 0 is parallel, and 90 square."""
    closing_mps: float
    """The speed of the hull's centre toward that shore."""
    port_m: float | None
    starboard_m: float | None
    """From the camera to each bank or its quay. None when the boat lies more across the waterway than along it."""
    ahead_m: float | None
    """From the camera to the shore dead ahead, if that is near."""
    blinded: bool
    """Whether a fault spoils this frame's picture."""


class Surveyor:
    """Measures a boat against its world."""

    def __init__(self, world: World, vessel: Vessel, settings: Settings) -> None:
        self._world = world
        self._lane = settings.lane_side_and_distance_m
        self._camera_m = complex(*vessel.camera_m)
        self._outline_m = np.array([complex(*corner) for corner in vessel.outline_m])
        water = shapely.get_parts(shapely.remove_repeated_points(world.water))
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(water)]
        legs = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
        self._shore = shapely.STRtree(np.asarray(shapely.linestrings(legs)))

    def measure(self, state: BoatState, orders: Actuators, *, blinded: bool = False) -> Truth:
        east_m, north_m = state.position_m.imag, state.position_m.real
        here = self._world.centreline.locate(east_m, north_m)
        camera_m = state.position_m + self._camera_m * cmath.rect(1.0, state.heading_rad)
        channel_rad = self._world.channel_rad(camera_m.imag, camera_m.real, state.heading_rad)
        speed_mps, course_rad = cmath.polar(state.velocity_mps)
        bow = cmath.rect(1.0, state.heading_rad)
        clearance_m, (start_m, end_m) = self._nearest(state.position_m, bow)
        along = (end_m - start_m) / abs(end_m - start_m)
        toward = 1j * along * math.copysign(1.0, ((start_m - state.position_m) / along).imag)
        port_m, starboard_m = self._banks_m(camera_m, state.heading_rad)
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
            clearance_m=clearance_m,
            shore_angle_deg=abs(math.degrees(math.remainder(cmath.phase(along / bow), math.pi))),
            closing_mps=(state.velocity_mps / toward).real,
            port_m=port_m,
            starboard_m=starboard_m,
            ahead_m=self._ahead_m(camera_m, bow),
            blinded=blinded,
        )

    def clearance_m(self, position_m: complex, heading_rad: float) -> float:
        return self._nearest(position_m, cmath.rect(1.0, heading_rad))[0]

    def _nearest(self, position_m: complex, bow: complex) -> tuple[float, list[complex]]:
        """The hull's clearance, and the two ends of the nearest piece of shore."""
        corners = position_m + self._outline_m * bow
        hull = shapely.polygons(np.column_stack([corners.imag, corners.real]))
        (index,), (distance_m,) = self._shore.query_nearest(hull, return_distance=True, all_matches=False)
        afloat = shapely.contains_xy(self._world.water, corners[0].imag, corners[0].real)
        ends_m = shapely.get_coordinates(self._shore.geometries[index]) @ (1j, 1)
        return float(distance_m) if afloat else 0.0, ends_m.tolist()

    def _banks_m(self, camera_m: complex, heading_rad: float) -> tuple[float | None, float | None]:
        here = self._world.centreline.locate(camera_m.imag, camera_m.real)
        if math.cos(heading_rad - here.tangent_rad) < math.cos(math.pi / 4):
            return None, None
        port_m, starboard_m = (self._world.bank_m(here.along_m, side) for side in ("port", "starboard"))
        return max(port_m + here.cross_track_m, 1e-3), max(starboard_m - here.cross_track_m, 1e-3)

    def _ahead_m(self, camera_m: complex, bow: complex) -> float | None:
        far_m = camera_m + _AHEAD_M * bow
        ray = shapely.linestrings([(camera_m.imag, camera_m.real), (far_m.imag, far_m.real)])
        crossed = self._shore.geometries[self._shore.query(ray, predicate="intersects")]
        if not len(crossed):
            return None
        crossings_m = shapely.get_coordinates(shapely.intersection(crossed, ray)) @ (1j, 1)
        return max(float(np.abs(crossings_m - camera_m).min()), 1e-3)

    def _lane_m(self, along_m: float) -> float:
        side, distance_m = self._lane
        if not side:
            return 0.0
        bank_m = self._world.bank_m(along_m, "starboard" if side > 0 else "port")
        return side * (bank_m - (self._world.width_m(along_m) / 4 if distance_m is None else distance_m))


def _signed_deg(angle_rad: float) -> float:
    return math.degrees(math.remainder(angle_rad, math.tau))
