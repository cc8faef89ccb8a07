"""Surge, sway and yaw of a hull, in the notation of Fossen's Handbook of Marine Craft Hydrodynamics.

A vector on the water is a complex number, north + i east, so that its angle is a heading, and ahead + i starboard in
the hull's frame. The Munk moment is left out: on these small hulls it is not told apart from the damping.
"""

import cmath
import math
from dataclasses import dataclass

from navassist.common.arrays import within
from navassist.vessel import Axis, Dynamics

MAX_STEP_S = 0.02
# Half the density of air, times a drag coefficient of 0.9.
WIND_PRESSURE_KG_PER_M3 = 0.55


@dataclass(frozen=True, slots=True)
class Actuators:
    """Orders to the machinery, each from -1 to 1."""

    throttle: float = 0.0
    """The share of full thrust; negative is astern."""
    helm: float = 0.0
    """The share of full rudder, or of the thrusters' greatest difference; positive turns to starboard."""

    def __post_init__(self) -> None:
        if not math.isfinite(self.throttle + self.helm):
            raise ValueError(f"{self} is not finite")


def resistance(axis: Axis, velocity: float, surge_mps: float = 0.0) -> float:
    """The force or moment with which the water opposes a velocity."""
    return _damping(axis, velocity, surge_mps) * velocity


def _damping(axis: Axis, velocity: float, surge_mps: float) -> float:
    return axis.linear + axis.quadratic * abs(velocity) + axis.per_surge * abs(surge_mps)


class Hull:
    """A boat's state, and the equations that move it. `u` and `v` are through the water."""

    def __init__(self, model: Dynamics, position_m: complex = 0j, heading_rad: float = 0.0, speed_mps: float = 0.0):
        self.model = model
        self.position_m, self.heading_rad = position_m, heading_rad
        self.u, self.v, self.r = speed_mps, 0.0, 0.0
        self.thrust_n = min(resistance(model.surge, speed_mps), model.thrust.ahead_n)
        self.helm = 0.0

    def ground_velocity_mps(self, current_mps: complex) -> complex:
        return complex(self.u, self.v) * cmath.rect(1.0, self.heading_rad) + current_mps

    def full_helm_nm(self) -> float:
        """The turning moment of full helm, now. A rudder's depends on the flow over it, and reverses astern."""
        thrust, rudder = self.model.thrust, self.model.rudder
        if rudder is None:
            return (thrust.ahead_n + thrust.astern_n) / 2 * (thrust.arm_m or 0.0)
        force_n = rudder.lift_kg_per_m * self.u * abs(self.u) + rudder.wash * max(self.thrust_n, 0.0)
        return force_n * math.radians(rudder.max_deg) * rudder.arm_m

    def advance(self, orders: Actuators, dt_s: float, current_mps: complex = 0j, wind_mps: complex = 0j) -> None:
        """Moves on by `dt_s` under constant orders. Current and wind are velocities over the ground."""
        thrust = self.model.thrust
        throttle, helm = within(orders.throttle, 1.0), within(orders.helm, 1.0)
        thrust_n = throttle * (thrust.ahead_n if throttle > 0 else thrust.astern_n)
        if self.model.rudder is None:
            # Each thruster has its own limits, and turning comes before speed.
            spare_n = abs(helm) * (thrust.ahead_n + thrust.astern_n) / 2
            thrust_n = min(max(thrust_n, spare_n - thrust.astern_n), thrust.ahead_n - spare_n)
        steps = math.ceil(dt_s / MAX_STEP_S - 1e-9)
        for _ in range(steps):
            self._actuate(thrust_n, helm, dt_s / steps)
            self._move(dt_s / steps, current_mps, wind_mps)

    def _actuate(self, thrust_n: float, helm: float, dt_s: float) -> None:
        share = -math.expm1(-dt_s / self.model.thrust.lag_s)
        self.thrust_n += (thrust_n - self.thrust_n) * share
        if rudder := self.model.rudder:
            change = (helm - self.helm) * -math.expm1(-dt_s / rudder.lag_s)
            self.helm += within(change, rudder.rate_dps / rudder.max_deg * dt_s)
        else:
            self.helm += (helm - self.helm) * share

    def _move(self, dt_s: float, current_mps: complex, wind_mps: complex) -> None:
        model, u, v, r = self.model, self.u, self.v, self.r
        m11, m22, m33, m23 = model.surge.inertia, model.sway.inertia, model.yaw.inertia, model.sway_yaw_inertia_kgm
        air = (wind_mps - current_mps) * cmath.rect(1.0, -self.heading_rad) - complex(u, v)
        pressure = WIND_PRESSURE_KG_PER_M3 * abs(air) * air
        turning_nm = self.helm * self.full_helm_nm()

        x = self.thrust_n + pressure.real * model.windage_m2[0] + m22 * v * r + m23 * r * r
        y = pressure.imag * model.windage_m2[1] - m11 * u * r - (turning_nm / model.rudder.arm_m if model.rudder else 0)
        n = turning_nm - m23 * u * r
        # Damping is taken at the end of the step, which is stable however stiff a user's figures are.
        d11, d22, d33 = _damping(model.surge, u, 0.0), _damping(model.sway, v, u), _damping(model.yaw, r, u)
        y, n = y - d22 * v, n - d33 * r
        m22, m33 = m22 + d22 * dt_s, m33 + d33 * dt_s
        determinant = m22 * m33 - m23 * m23
        self.u += (x - d11 * u) / (m11 + d11 * dt_s) * dt_s
        self.v += (m33 * y - m23 * n) / determinant * dt_s
        self.r += (m22 * n - m23 * y) / determinant * dt_s
        self.heading_rad += self.r * dt_s
        self.position_m += self.ground_velocity_mps(current_mps) * dt_s
