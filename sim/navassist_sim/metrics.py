"""How well one run went, against the truth."""

import math
from array import array
from typing import Any, Self

import numpy as np

from navassist.advice import Advice
from navassist_sim.safety_metrics import SafetyCard
from navassist_sim.scenario import Scenario
from navassist_sim.truth import Truth

ERRORS = ("bearing_deg", "heading_deg", "course_deg", "cross_track_m")
SETTLED_M = 0.5
_QUANTILES = (np.arange(100) + 0.5) / 100


class Scorecard:
    """Errors and steering effort count from `from_s` on. Contact, clearance and settling count from the start."""

    def __init__(self, from_s: float = 25.0, safety: SafetyCard | None = None) -> None:
        self._from_s, self._safety = from_s, safety
        self._errors = {name: array("d") for name in ERRORS}
        self._helm = array("d")
        self._true_bearings = 0
        self._clearance_m = math.inf
        self._settled_s: float | None = None
        self._first: Truth | None = None

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        """For the assistant's run of a scenario, with the safety figures too."""
        return cls(scenario.keys.measure_from_s, SafetyCard(scenario.vessel, scenario.settings))

    def add(self, truth: Truth, advice: Advice | None = None) -> None:
        if self._safety and advice:
            self._safety.add(truth, advice)
        self._first, self._last = self._first or truth, truth
        self._clearance_m = min(self._clearance_m, truth.clearance_m)
        if abs(truth.cross_track_m) > SETTLED_M:
            self._settled_s = None
        elif self._settled_s is None:
            self._settled_s = truth.t_s
        if truth.t_s < self._from_s:
            return
        perceived_deg, bearing_deg = advice.channel_bearing_deg if advice else None, None
        if truth.bearing_deg is not None:
            self._true_bearings += 1
            bearing_deg = None if perceived_deg is None else math.remainder(perceived_deg - truth.bearing_deg, 360)
        errors = (bearing_deg, truth.heading_error_deg, truth.course_error_deg, truth.cross_track_m)
        for name, error in zip(ERRORS, errors, strict=True):
            if error is not None:
                self._errors[name].append(error)
        self._helm.append(truth.helm)

    def to_dict(self, *, quantiles: bool = False) -> dict[str, Any]:
        """The figures, with None for what the run did not measure. `quantiles` lets runs be pooled."""
        assert self._first is not None
        bearings = len(self._errors["bearing_deg"])
        return {
            **{name: _spread(np.array(errors), quantiles) for name, errors in self._errors.items()},
            "bearing_available": round(bearings / self._true_bearings, 4) if self._true_bearings else None,
            "contact": self._clearance_m == 0,
            "least_clearance_m": round(self._clearance_m, 4),
            "steering_effort": round(math.sqrt(np.mean(np.square(self._helm))), 5) if self._helm else None,
            "settle_s": self._settled_s,
            "distance_m": round(self._last.along_m - self._first.along_m, 3),
            "final_speed_mps": round(self._last.speed_mps, 3),
            "duration_s": round(self._last.t_s, 3),
            "safety": self._safety.to_dict(quantiles=quantiles) if self._safety else None,
        }


def _spread(errors: np.ndarray, quantiles: bool) -> dict[str, Any] | None:
    if not len(errors):
        return None
    figures = {"bias": errors.mean(), "rms": np.sqrt(np.mean(errors**2)), "p95": np.percentile(np.abs(errors), 95)}
    if quantiles:
        figures["quantiles"] = np.quantile(np.abs(errors), _QUANTILES)
    return {name: np.round(figure, 4).tolist() for name, figure in figures.items()}
