"""The demonstration: one run that keeps a lane and then berths."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from navassist.advice import Advice
from navassist_sim.closed_loop import record
from navassist_sim.evaluation.tables import describe_run
from navassist_sim.metrics import ERRORS, Scorecard
from navassist_sim.simulation import Simulation
from navassist_sim.summaries import amend_summary

MEASURE_FROM_S = 8.0
"""By then the boat has come from its start onto the lane."""
_LANE_FIGURES = (*ERRORS, "bearing_available", "steering_effort", "settle_s")


def record_demo(
    simulation: Simulation, out: Path, models: str, device: str, keep_going: Callable[[Advice], bool]
) -> dict[str, Any]:
    """Like `record`, but the errors against the lane stop counting when the boat leaves it to berth."""
    canal = Scorecard(MEASURE_FROM_S)

    def scoring(advice: Advice) -> bool:
        if advice.mode != "berth":
            canal.add(simulation.truth, advice)
        return keep_going(advice)

    errors = record(simulation, out, models, device, scoring)
    errors |= {name: figure for name, figure in canal.to_dict().items() if name in _LANE_FIGURES}
    amend_summary(out, errors=errors)
    return errors


def describe_demo(errors: dict[str, Any]) -> list[str]:
    lines, safety = ["Errors against the simulator's truth, along the canal:", *describe_run(errors)], errors["safety"]
    sides = {side: safety[f"{side}_m"] for side in ("port", "starboard", "ahead")}
    if medians := [f"{side} {figures['median']:.1f} %" for side, figures in sides.items() if figures]:
        lines.append(f"Median error of distances within 10 m: {', '.join(medians)}")
    if close := safety["close_error_m"]:
        lines.append(f"Error of hull clearance under 2 m: median {close['median']:.2f} m, p95 {close['p95']:.2f} m")
    return lines
