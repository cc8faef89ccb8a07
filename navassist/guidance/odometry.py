"""The boat's own motion between frames, from whatever telemetry there is.

In guidance, a place or a velocity is a complex number, ahead + i starboard, so its angle is a bearing.
"""

import cmath
import math
from collections import deque
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from navassist.frame import Telemetry

Places = NDArray[np.complex128]
Place = TypeVar("Place", complex, Places)

# The gyro is smooth but drifts, and the compass is noisy but does not: the heading follows the compass this slowly.
COMPASS_LAG_S = 1.5
VELOCITY_LAG_S = 1.5
# A boat's velocity in its own frame changes slowly, so it outlasts a short loss of GNSS.
VELOCITY_KEEPS_S = 10.0


def within(value: float, limit: float) -> float:
    """The value, held between plus and minus the limit."""
    return min(max(value, -limit), limit)


@dataclass(frozen=True, slots=True)
class Motion:
    """How the hull moved since the last frame."""

    dt_s: float
    turn_rad: float
    shift_m: complex
    """In the hull's frame as it was."""
    velocity_mps: complex
    """Over the ground and smoothed, in the hull's frame. It is the pivot's, so its sideways part is the set alone."""
    turn_measured: bool
    """If not, the turn is taken as zero."""
    speed_measured: bool
    """If not, the boat is taken to make the advised speed."""
    sway_measured: bool
    """If not, the sideways velocity is the last that was measured, or zero."""

    @property
    def reckoned(self) -> bool:
        """Whether the motion is known well enough to remember things by."""
        return self.turn_measured and self.speed_measured

    def carry(self, places: Place) -> Place:
        """Fixed places, from the hull's frame as it was into the frame as it is."""
        return (places - self.shift_m) * cmath.rect(1.0, -self.turn_rad)


class Odometry:
    """Turns each frame's telemetry into the motion since the last."""

    def __init__(self, latency_s: float = 0.0, pivot_m: float = 0.0) -> None:
        self._latency_s, self._pivot_m = latency_s, pivot_m
        self._recent: deque[tuple[float, Motion]] = deque()
        self._t_s: float | None = None
        self._rate_rad_s: float | None = None
        self._heading_rad: float | None = None
        self._velocity_mps = 0j
        self._fixes = 0
        self._speed_at_s = self._sway_at_s = -math.inf

    def update(self, t_s: float, telemetry: Telemetry, assumed_speed_mps: float) -> Motion:
        dt_s = 0.0 if self._t_s is None else max(t_s - self._t_s, 0.0)
        self._t_s = t_s
        turn_rad = self._turn_rad(dt_s, telemetry)
        velocity_mps = self._measured_velocity_mps(t_s, telemetry)
        speed_measured = t_s - self._speed_at_s <= VELOCITY_KEEPS_S
        skid_mps = -1j * self._pivot_m * turn_rad / dt_s if turn_rad and dt_s else 0j
        if velocity_mps is not None:
            if self._sway_at_s < t_s:
                velocity_mps += skid_mps
            self._fixes += 1
            share = max(-math.expm1(-dt_s / VELOCITY_LAG_S), 1 / self._fixes)
            self._velocity_mps += (velocity_mps - skid_mps - self._velocity_mps) * share
        else:
            if not speed_measured:
                self._velocity_mps, self._fixes = complex(assumed_speed_mps, self._velocity_mps.imag), 0
            velocity_mps = self._velocity_mps + skid_mps
        motion = Motion(
            dt_s=dt_s,
            turn_rad=turn_rad or 0.0,
            shift_m=velocity_mps * dt_s * cmath.rect(1.0, (turn_rad or 0.0) / 2),
            velocity_mps=self._velocity_mps,
            turn_measured=turn_rad is not None,
            speed_measured=speed_measured,
            sway_measured=t_s - self._sway_at_s <= VELOCITY_KEEPS_S,
        )
        self._recent.append((t_s, motion))
        while self._recent and self._recent[0][0] <= t_s - self._latency_s:
            self._recent.popleft()
        return motion

    @property
    def exposure(self) -> tuple[complex, complex]:
        """Where the hull was and how it pointed when the latest picture was taken, in its frame as it is now."""
        # Before the first frame, the boat is taken to have moved as it does now.
        unknown_s = max(self._latency_s - sum(motion.dt_s for _, motion in self._recent), 0.0)
        place_m, turn_rad = -self._velocity_mps * unknown_s, (self._rate_rad_s or 0.0) * unknown_s
        for t_s, motion in self._recent:
            since_s = t_s - (self._recent[-1][0] - self._latency_s)
            share = 1.0 if since_s >= motion.dt_s else since_s / motion.dt_s
            place_m = (place_m - motion.shift_m * share) * cmath.rect(1.0, -motion.turn_rad * share)
            turn_rad += motion.turn_rad * share
        return place_m, cmath.rect(1.0, -turn_rad)

    def _turn_rad(self, dt_s: float, telemetry: Telemetry) -> float | None:
        rate = None if telemetry.yaw_rate_dps is None else math.radians(telemetry.yaw_rate_dps)
        compass = None if telemetry.heading_deg is None else math.radians(telemetry.heading_deg)
        before, self._rate_rad_s = self._rate_rad_s, rate
        turn = None if rate is None else (rate + (rate if before is None else before)) / 2 * dt_s
        if compass is None or self._heading_rad is None:
            self._heading_rad = compass
            return turn
        error = math.remainder(compass - self._heading_rad - (turn or 0.0), math.tau)
        turn = error if turn is None else turn + error * -math.expm1(-dt_s / COMPASS_LAG_S)
        self._heading_rad += turn
        return turn

    def _measured_velocity_mps(self, t_s: float, telemetry: Telemetry) -> complex | None:
        if telemetry.speed_mps is None:
            return None
        self._speed_at_s = t_s
        if telemetry.course_deg is None or self._heading_rad is None:
            return complex(telemetry.speed_mps, self._velocity_mps.imag)
        self._sway_at_s = t_s
        return cmath.rect(telemetry.speed_mps, math.radians(telemetry.course_deg) - self._heading_rad)
