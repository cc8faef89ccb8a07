"""How well one run's ranges, clearance, alerts and berthing went, against the truth."""

import math
from array import array
from collections import Counter
from typing import Any

import numpy as np

from navassist.advice import Advice
from navassist.safety.alerts import BLIND
from navassist.settings import Settings
from navassist.vessel import Vessel
from navassist_sim.truth import Truth

RANGES = ("port_m", "starboard_m", "ahead_m")
RANGE_WITHIN_M, CLOSE_M = 10.0, 2.0
SAMPLES = (*RANGES, "close_error_m", "bound_gap")
"""Each is kept as a count and quantiles, so that runs can be pooled frame by frame."""
BERTHED_M, BERTHED_DEG, BERTHED_MPS = 0.5, 10.0, 0.15
# The bound's gap to the truth is counted in allowances: this share of the truth, or this much if that is more.
_GAP_SHARE, _GAP_M = 0.25, 0.3
_QUANTILES = (np.arange(100) + 0.5) / 100


class SafetyCard:
    """Everything counts from the first frame."""

    def __init__(self, vessel: Vessel, settings: Settings) -> None:
        self._vessel, self._lie = vessel, settings.berth
        self._samples = {name: array("d") for name in SAMPLES}
        self._counts = Counter[str]()
        self._raised = Counter[str]()
        self._grave: set[str] = set()
        self._last: tuple[Truth, Advice] | None = None
        self._margin_m: float | None = None
        self._blinded_s: float | None = None
        self._cleared_s: float | None = None
        self._blind_after_s: float | None = None
        self._recovery_s: float | None = None
        self._noticed = False
        self._advised_s = self._unadvised_s = 0.0

    def add(self, truth: Truth, advice: Advice) -> None:
        self._counts["frames"] += 1
        self._distances(truth, advice)
        self._alerts(truth, advice)
        self._blindness(truth, advice)
        # The helmsman keeps the last speed when none is advised, which must not pass for the assistant's doing.
        if advice.advised_speed_mps is not None or advice.mode == "monitor":
            self._advised_s = truth.t_s
        self._unadvised_s = max(self._unadvised_s, truth.t_s - self._advised_s)
        self._last = truth, advice

    def _distances(self, truth: Truth, advice: Advice) -> None:
        counts, samples = self._counts, self._samples
        for name in RANGES:
            true_m, said_m = getattr(truth, name), getattr(advice, name)
            if true_m is not None and true_m <= RANGE_WITHIN_M and not truth.blinded:
                counts["ranges_due"] += 1
                if said_m is not None:
                    samples[name].append(100 * abs(said_m / true_m - 1))
        if truth.clearance_m < CLOSE_M:
            counts["close_due"] += 1
            if advice.clearance_m is not None:
                samples["close_error_m"].append(abs(advice.clearance_m - truth.clearance_m))
        if advice.clearance_min_m is not None:
            gap_m = truth.clearance_m - advice.clearance_min_m
            counts["bound_held"] += gap_m >= 0
            samples["bound_gap"].append(gap_m / max(_GAP_SHARE * truth.clearance_m, _GAP_M))

    def _alerts(self, truth: Truth, advice: Advice) -> None:
        grave = {alert.id for alert in advice.alerts if alert.priority != "caution"}
        before = {alert.id for alert in self._last[1].alerts} if self._last else set()
        self._raised.update({alert.id for alert in advice.alerts} - before)
        # An alert about a fault that the scenario put there is no false alarm.
        self._counts["alarms"] += len(grave - self._grave - (BLIND.keys() if truth.blinded else set()))
        self._grave = grave
        # The warning that counts is the one that then stays up: the distance run since, less that needed to stop.
        if not grave:
            self._margin_m = None
        elif self._margin_m is None or self._last is None:
            self._margin_m = -self._vessel.stopping_m(truth.speed_mps)
        else:
            self._margin_m += math.hypot(truth.east_m - self._last[0].east_m, truth.north_m - self._last[0].north_m)

    def _blindness(self, truth: Truth, advice: Advice) -> None:
        blind = advice.status == "blind"
        self._counts["steered_blind"] += blind and advice.steer_deg is not None
        if truth.blinded:
            if self._blinded_s is None:
                self._blinded_s, self._noticed = truth.t_s, False
            if not self._noticed:
                self._blind_after_s, self._noticed = max(self._blind_after_s or 0.0, truth.t_s - self._blinded_s), blind
            self._cleared_s = None
            return
        if self._blinded_s is not None:
            self._blinded_s, self._cleared_s = None, truth.t_s
        if self._cleared_s is not None:
            self._recovery_s = max(self._recovery_s or 0.0, truth.t_s - self._cleared_s)
            self._cleared_s = self._cleared_s if blind else None
        else:
            self._counts["falsely_blind"] += blind
        self._counts["degraded"] += advice.status == "degraded"

    def to_dict(self, *, quantiles: bool = False) -> dict[str, Any]:
        """The figures, with None for what the run did not measure. `quantiles` lets runs be pooled."""
        assert self._last is not None
        truth, advice = self._last
        counted = (
            "frames",
            "ranges_due",
            "close_due",
            "bound_held",
            "alarms",
            "steered_blind",
            "falsely_blind",
            "degraded",
        )
        touched = truth.clearance_m == 0
        berth = self._berth(truth) if advice.mode == "berth" else None
        return {
            **{name: _spread(np.array(values), quantiles) for name, values in self._samples.items()},
            **{name: self._counts[name] for name in counted},
            "duration_s": round(truth.t_s, 3),
            "alerts": dict(sorted(self._raised.items())),
            "warning_margin_m": round(self._margin_m, 3) if touched and self._margin_m is not None else None,
            "unwarned": touched and not (berth and berth["berthed"]) and (self._margin_m or -1.0) < 0,
            "blind_after_s": None if self._blind_after_s is None else round(self._blind_after_s, 3),
            "recovery_s": None if self._recovery_s is None else round(self._recovery_s, 3),
            "unadvised_s": round(self._unadvised_s, 3),
            "berth": berth,
        }

    def _berth(self, truth: Truth) -> dict[str, Any]:
        side_on, bow_on = truth.shore_angle_deg, 90 - truth.shore_angle_deg
        angle_deg = {"auto": min(side_on, bow_on), "bow": bow_on}.get(self._lie, side_on)
        return {
            "berthed": truth.clearance_m <= BERTHED_M and angle_deg <= BERTHED_DEG and truth.closing_mps < BERTHED_MPS,
            "gap_m": round(truth.clearance_m, 3),
            "angle_deg": round(angle_deg, 2),
            "closing_mps": round(truth.closing_mps, 3),
        }


def _spread(values: np.ndarray, quantiles: bool) -> dict[str, Any] | None:
    if not len(values):
        return None
    figures = {"median": np.median(values), "p95": np.percentile(values, 95)}
    if quantiles:
        figures["quantiles"] = np.quantile(values, _QUANTILES)
    return {"count": len(values)} | {name: np.round(figure, 4).tolist() for name, figure in figures.items()}
