"""The safety figures of runs taken together, in which each frame counts alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from navassist_sim.safety_metrics import RANGES

Figures = dict[str, Any]


def pool_safety(runs: Sequence[Figures]) -> Figures:
    """From each run's `SafetyCard`. Where a scenario can set a limit, the figure has the limit's name."""

    def total(name: str) -> int:
        return sum(run[name] for run in runs)

    def samples(*names: str) -> list[Figures]:
        return [run[name] for run in runs for name in names if run[name]]

    def count(*names: str) -> int:
        return sum(sample["count"] for sample in samples(*names))

    def known(name: str) -> list[Any]:
        return [run[name] for run in runs if run[name] is not None]

    by_side = {name: [_quantile(samples(name), share) for share in (0.5, 0.95)] for name in RANGES}
    measured = [figures for figures in by_side.values() if None not in figures]
    berths = known("berth")
    return {
        "hours": round(total("duration_s") / 3600, 3),
        "range_error_percent": by_side,
        "range_median_percent": max((median or 0.0 for median, _ in measured), default=None),
        "range_p95_percent": max((p95 or 0.0 for _, p95 in measured), default=None),
        "ranges_given": _share(count(*RANGES), total("ranges_due")),
        "close_p95_m": _quantile(samples("close_error_m"), 0.95),
        "close_given": _share(count("close_error_m"), total("close_due")),
        "min_bound_held": _share(total("bound_held"), count("bound_gap")),
        "bound_given": _share(count("bound_gap"), total("frames")),
        "bound_gap": _quantile(samples("bound_gap"), 0.5),
        "alarms": total("alarms"),
        "alerts": dict(sorted(sum((Counter(run["alerts"]) for run in runs), Counter()).items())),
        "unwarned": total("unwarned"),
        "least_warning_margin_m": min(known("warning_margin_m"), default=None),
        "blind_after_s": max(known("blind_after_s"), default=None),
        "recovery_s": max(known("recovery_s"), default=None),
        "unadvised_s": max(known("unadvised_s"), default=None),
        "steered_blind": total("steered_blind"),
        "falsely_blind": _share(total("falsely_blind"), total("frames")),
        "degraded": _share(total("degraded"), total("frames")),
        "berthings": len(berths),
        "berthed": sum(berth["berthed"] for berth in berths),
        "min_berthed": _share(sum(berth["berthed"] for berth in berths), len(berths)),
        "worst_berth": {name: max(b[name] for b in berths) for name in ("gap_m", "angle_deg", "closing_mps")}
        if berths
        else None,
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _quantile(samples: Sequence[Figures], share: float) -> float | None:
    if not samples:
        return None
    values = np.array([sample["quantiles"] for sample in samples])
    weights = np.broadcast_to(np.array([[sample["count"]] for sample in samples]), values.shape)
    return round(float(np.quantile(values.ravel(), share, weights=weights.ravel(), method="inverted_cdf")), 3)
