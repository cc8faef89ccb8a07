"""Steadying the distances to the banks, which one picture can only give by extending them a long way abeam."""

from navassist.geometry.shore import Range

# The tracked banks are good to this share of their distance, which is all that a picture's fit has to beat.
_TRACKED_ERROR = 0.02
_WILD = 0.2
_MEMORY_S = 2.0


class SteadyDistance:
    """One side's. It weighs each picture's fit against the bank that has been tracked over many, by how much the fit
    has been jumping about. So a clean edge is reported as it is, whatever the tracker holds.
    """

    def __init__(self) -> None:
        self._offset = self._variance = self._span_s = 0.0

    def update(self, fitted: Range | None, tracked_m: float | None, dt_s: float) -> Range | None:
        if tracked_m is None:
            self._offset = self._variance = self._span_s = 0.0
        if fitted is None or tracked_m is None:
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
