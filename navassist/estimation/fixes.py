"""What GNSS positions add to dead reckoning: they hold a logged velocity's bias in check, or stand in for it."""

import cmath
import math

import pyproj

from navassist.frame import Telemetry

_EARTH = pyproj.Geod(ellps="WGS84")
# Dead reckoning follows the fixes this slowly when there is a logged velocity, and this fast when there is none.
_AIDED_LAG_S, _ALONE_LAG_S = 5.0, 0.7
# A position that repeats is the last fix, held, for this long. After that it is a boat at rest.
_HELD_S = 1.2
_LOST_AFTER_S = 3.0
# A fix that is further off than this is a jump, and one that stays so is the new datum: the shore has not moved.
_JUMP_M, _JUMP_S = 1.5, 0.5


class FixFollower:
    """An alpha-beta filter, north + i east, which only ever uses the change from one fix to the next."""

    def __init__(self) -> None:
        self._lonlat: tuple[float, float] | None = None
        self._fix_s = self._sound_s = -math.inf
        self._off_m = self._velocity_mps = 0j
        self._count = 0
        self.holds = False
        """Whether recent fixes bear the dead reckoning out."""

    def update(
        self, t_s: float, dt_s: float, telemetry: Telemetry, bow: complex | None, logged_mps: complex | None
    ) -> tuple[complex | None, complex]:
        """The velocity that the fixes show, if they do, and the correction to this step's shift. Those two and
        `logged_mps` are in the frame of a hull that points along `bow`.
        """
        if bow is None or t_s - self._fix_s > _LOST_AFTER_S:
            self._lonlat, self._count, self.holds = None, 0, False
        if bow is None:
            return None, 0j
        if logged_mps is not None:
            self._velocity_mps = logged_mps * bow
        self._off_m -= self._velocity_mps * dt_s
        pull_m = 0j
        if telemetry.longitude_deg is not None and telemetry.latitude_deg is not None:
            lonlat = telemetry.longitude_deg, telemetry.latitude_deg
            if (lonlat != self._lonlat or t_s - self._fix_s > _HELD_S) and t_s > self._fix_s and abs(lonlat[1]) <= 90:
                pull_m = self._take(t_s, lonlat, aided=logged_mps is not None)
        if not self.holds or t_s - self._fix_s > _HELD_S + dt_s:
            return None, 0j
        return self._velocity_mps / bow, pull_m / bow

    def _take(self, t_s: float, lonlat: tuple[float, float], *, aided: bool) -> complex:
        last, since_s, self._lonlat, self._fix_s = self._lonlat, t_s - self._fix_s, lonlat, t_s
        if last is None:
            self._off_m, self._sound_s, self._count = 0j, t_s, 1
            return 0j
        azimuth_deg, _, range_m = _EARTH.inv(*last, *lonlat)
        self._off_m += cmath.rect(range_m, math.radians(azimuth_deg))
        # The first two fixes give the velocity, so nothing but a boat's top speed can gainsay them.
        if abs(self._off_m) > _JUMP_M + since_s * (1 if aided or self._count > 2 else 20):
            if t_s - self._sound_s > _JUMP_S + since_s:
                self._off_m, self._sound_s, self._count = 0j, t_s, 1
            return 0j
        self._sound_s, self._count = t_s, (count := self._count + 1)
        self.holds = aided or count * since_s > _ALONE_LAG_S
        alpha = -math.expm1(-since_s / (_AIDED_LAG_S if aided else _ALONE_LAG_S))
        if aided:
            # The first fix was as noisy as any, so the datum is the mean of the early ones.
            self._off_m *= 1 - 1 / count if count * since_s < _AIDED_LAG_S else 1
        else:
            self._velocity_mps += self._off_m / since_s * max(alpha**2 / (2 - alpha), 6 / (count * (count + 1)))
            alpha = max(alpha, 2 * (2 * count - 1) / (count * (count + 1)))
        pull_m = alpha * self._off_m
        self._off_m -= pull_m
        return pull_m
