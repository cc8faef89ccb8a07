"""Runs taken together: figures with confidence intervals, and whether they meet a scenario's limits."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from navassist_sim.evaluation.plan import Case
from navassist_sim.evaluation.safety import Figures, pool_safety
from navassist_sim.metrics import ERRORS
from navassist_sim.scenario import Limits

FORMAT_VERSION = 1
RESAMPLES = 1_000
_BATCH_VALUES = 2_000_000


def results(cases: Sequence[tuple[Case, list[Figures]]]) -> Figures:
    """The contents of results.json, from each case's runs in order of seed."""
    scenarios, variants = [], dict[str, list[Figures]]()
    for case, runs in cases:
        figures = pool(runs)
        heading: Figures = {"variant": case.variant, "scenario": case.name, "file": str(case.scenario.path)}
        heading |= {"changes": dict(case.changes), "models": case.models, "model_hashes": dict(case.model_hashes)}
        scenarios.append(heading | figures | {"failures": failures(figures, case.scenario.keys.limits)})
        variants.setdefault(case.variant, []).extend(runs)
    return {
        "format_version": FORMAT_VERSION,
        "passed": not any(scenario["failures"] for scenario in scenarios),
        "scenarios": scenarios,
        "variants": [{"variant": variant} | pool(runs) for variant, runs in variants.items()],
    }


def pool(runs: Sequence[Figures]) -> Figures:
    """Each run counts alike. Frames of one run are not independent, so the intervals resample whole runs."""
    figures: Figures = {"runs": len(runs)}
    for name in ERRORS:
        measured = [run[name] for run in runs if run[name]]
        figures[name] = {
            "bias": _estimate([each["bias"] for each in measured], _mean),
            "rms": _estimate([each["rms"] for each in measured], lambda rms: np.sqrt(_mean(rms**2))),
            "p95": _estimate([each["quantiles"] for each in measured], lambda sizes: np.percentile(sizes, 95, axis=1)),
        }
    for name in ("bearing_available", "steering_effort", "settle_s"):
        figures[name] = _estimate([run[name] for run in runs if run[name] is not None], _mean)
    contacts = sum(run["contact"] for run in runs)
    interval = binomtest(contacts, len(runs)).proportion_ci()
    return figures | {
        "safety": pool_safety([run["safety"] for run in runs if run.get("safety")]),
        "unsettled": sum(run["settle_s"] is None for run in runs),
        "contacts": contacts,
        "contact_rate_ci95": [round(float(interval.low), 4), round(float(interval.high), 4)],
        "least_clearance_m": min(run["least_clearance_m"] for run in runs),
        "least_distance_m": min(run["distance_m"] for run in runs),
        "final_speed_mps": max(run["final_speed_mps"] for run in runs),
    }


def failures(figures: Figures, limits: Limits) -> list[str]:
    """Each limit that pooled figures do not meet, in words."""

    def value(estimate: Figures | None) -> float | None:
        return estimate["value"] if estimate else None

    found = figures["safety"] | {
        "contacts": figures["contacts"],
        "bearing_rms_deg": value(figures["bearing_deg"]["rms"]),
        "heading_rms_deg": value(figures["heading_deg"]["rms"]),
        "course_rms_deg": value(figures["course_deg"]["rms"]),
        "cross_track_rms_m": value(figures["cross_track_m"]["rms"]),
        "settle_s": None if figures["unsettled"] else value(figures["settle_s"]),
        "final_speed_mps": figures["final_speed_mps"],
        "min_clearance_m": figures["least_clearance_m"],
        "min_distance_m": figures["least_distance_m"],
    }
    failed = []
    for name, limit in limits.model_dump(exclude_none=True).items():
        if found[name] is None:
            failed.append(f"{name}: not measured, against a limit of {limit:g}")
        elif found[name] < limit if name.startswith("min_") else found[name] > limit:
            failed.append(f"{name}: {found[name]:g}, against a limit of {limit:g}")
    return failed


def _mean(samples: np.ndarray) -> np.ndarray:
    return samples.mean(axis=1)


def _estimate(values: Sequence[Any], statistic: Callable[[np.ndarray], np.ndarray]) -> Figures | None:
    """A statistic of the runs and its 95 % percentile-bootstrap interval, which one run cannot give.

    `statistic` is given many samples at once, one in each row.
    """
    if not values:
        return None
    runs, rng = np.array(values), np.random.default_rng(0)
    interval = None
    if len(runs) > 1:
        batches = np.array_split(range(RESAMPLES), min(RESAMPLES * runs.size // _BATCH_VALUES + 1, RESAMPLES))
        picks = (rng.integers(len(runs), size=(len(batch), len(runs))) for batch in batches)
        resampled = np.concatenate([statistic(runs[picked].reshape(len(picked), -1)) for picked in picks])
        interval = np.percentile(resampled, [2.5, 97.5]).round(4).tolist()
    return {"value": round(float(statistic(runs.reshape(1, -1))[0]), 4), "ci95": interval}
