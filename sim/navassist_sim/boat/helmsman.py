"""Whoever turns advice into throttle and helm."""

import cmath
import math
from dataclasses import dataclass

from navassist.common.arrays import within
from navassist_sim.boat.dynamics import Actuators, Hull, resistance

MAX_TURN_RATE_RAD_S = math.radians(30)
SPEED_LAG_S = 1.0
# The time over which the helmsman learns the extra thrust that the wind needs.
TRIM_S = 8.0


@dataclass(frozen=True, slots=True)
class Command:
    """An order to the helmsman. None keeps the last heading, or the last speed."""

    steer_deg: float | None = None
    """The change of heading, positive to starboard."""
    speed_mps: float | None = None
    """Through the water. 0 stops the boat over the ground, as far as thrust ahead and astern can."""

    def __post_init__(self) -> None:
        if not all(math.isfinite(value or 0.0) for value in (self.steer_deg, self.speed_mps)):
            raise ValueError(f"{self} is not finite")


class Helmsman:
    """Holds a heading and a speed. It knows the boat's handling and feels its motion, but sees no banks."""

    def __init__(self, hull: Hull, turn_lag_s: float) -> None:
        self._hull, self._turn_lag_s = hull, turn_lag_s
        self._heading_rad, self._speed_mps = hull.heading_rad, hull.u
        self._speed_trim_mps = 0.0

    def order(self, command: Command) -> None:
        if command.steer_deg is not None:
            self._heading_rad = self._hull.heading_rad + math.radians(command.steer_deg)
        if command.speed_mps is not None:
            self._speed_mps = command.speed_mps

    def work(self, dt_s: float, current_mps: complex) -> Actuators:
        """The throttle and helm for the next `dt_s`."""
        return Actuators(self._throttle(dt_s, current_mps), self._helm())

    def _throttle(self, dt_s: float, current_mps: complex) -> float:
        hull, model = self._hull, self._hull.model
        wanted_mps = self._speed_mps or -(current_mps * cmath.rect(1.0, -hull.heading_rad)).real
        error_mps = wanted_mps - hull.u
        # Trimming only near the wanted speed keeps a change of speed from winding it up.
        if abs(error_mps) < 0.2:
            self._speed_trim_mps += error_mps * dt_s / TRIM_S
        lag_s = max(SPEED_LAG_S, 2 * model.thrust.lag_s)
        force_n = resistance(model.surge, wanted_mps) + model.surge.inertia * (error_mps + self._speed_trim_mps) / lag_s
        return within(force_n / (model.thrust.ahead_n if force_n > 0 else model.thrust.astern_n), 1.0)

    def _helm(self) -> float:
        hull, model = self._hull, self._hull.model
        rate = within((self._heading_rad - hull.heading_rad) / self._turn_lag_s, MAX_TURN_RATE_RAD_S)
        # A rate loop three times as quick as the heading loop round it hardly overshoots.
        moment_nm = resistance(model.yaw, rate, hull.u) + model.yaw.inertia * (rate - hull.r) * 3 / self._turn_lag_s
        moment_nm += model.sway_yaw_inertia_kgm * hull.u * hull.r
        full_nm = hull.full_helm_nm()
        return within(moment_nm / full_nm, 1.0) if full_nm else 0.0
