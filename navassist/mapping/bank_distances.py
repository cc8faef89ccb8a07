"""Steadying the distances to the banks, which one picture can only give by extending them a long way abeam."""

import cmath
import statistics
from collections import deque

from navassist.estimation.odometry import Motion
from navassist.mapping.shore import Bank, Range

# The tracked banks are good to this share of their distance, which is all that a picture's fit has to beat.
_TRACKED_ERROR = 0.02
_WILD = 0.2
_MEMORY_S = 2.0
_MOST_FITS = 64


class SteadyDistance:
    """One side's: `sign` is -1 for port and 1 for starboard.

    It weighs each picture's fit against the bank that has been tracked over many, by how much the fit has been jumping
    about. So a clean edge is reported as it is, whatever the tracker holds. Where no waterway is tracked, as in a
    basin, the middle of the recent fits stands in.
    """

    def __init__(self, sign: int, camera_m: complex) -> None:
        self._sign, self._camera_m = sign, camera_m
        self._offset = self._variance = self._span_s = 0.0
        self._fits: deque[tuple[float, float]] = deque(maxlen=_MOST_FITS)
        self._t_s = self._closed_m = 0.0
        self._along = 1 + 0j

    def update(self, bank: Bank | None, tracked_m: float | None, motion: Motion) -> Range | None:
        if not motion.reckoned:
            self._fits.clear()
            self._offset = self._variance = self._span_s = 0.0
            return bank.distance if bank else None
        self._remember(bank, motion)
        if bank is None:
            return None
        fitted, dt_s = bank.distance, motion.dt_s
        if tracked_m is None:
            tracked_m = statistics.median(distance_m for _, distance_m in self._fits) - self._closed_m
        if tracked_m <= 0:
            return fitted
        offset = fitted.value_m / tracked_m - 1
        if not self._span_s:
            self._offset = offset
        jump = offset - self._offset
        self._span_s = min(self._span_s + max(dt_s, 1e-3), _MEMORY_S)
        share = min(dt_s / self._span_s, 1.0)
        self._offset += share * jump
        self._variance += share * (min(jump**2, _WILD**2) - self._variance)
        trust = _TRACKED_ERROR**2 / (_TRACKED_ERROR**2 + max(self._variance, jump**2))
        return Range(tracked_m * (1 + trust * offset), fitted.sigma_m)

    def _remember(self, bank: Bank | None, motion: Motion) -> None:
        """Each fit is kept with how far the camera had closed on the bank by then."""
        self._t_s += motion.dt_s
        self._along = cmath.rect(1.0, bank.direction_rad) if bank else self._along * motion.back
        self._closed_m += self._sign * ((motion.shift_m + 1j * motion.turn_rad * self._camera_m) / self._along).imag
        while self._fits and self._fits[0][0] < self._t_s - _MEMORY_S:
            self._fits.popleft()
        if bank:
            self._fits.append((self._t_s, bank.distance.value_m + self._closed_m))
