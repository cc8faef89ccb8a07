"""Results as text for a terminal."""

from collections.abc import Sequence
from itertools import groupby

from navassist_sim.evaluation.safety import Figures

_ERRORS = {
    "bearing_deg": "bearing, deg",
    "heading_deg": "heading, deg",
    "course_deg": "course, deg",
    "cross_track_m": "cross-track, m",
}


def describe_results(results: Figures) -> list[str]:
    """For each variant, a table of errors and one of outcomes; then the variants side by side, and what failed."""
    lines, totals = [], {total["variant"]: total for total in results["variants"]}
    for variant, group in groupby(results["scenarios"], lambda scenario: scenario["variant"]):
        rows = {scenario["scenario"]: scenario for scenario in group}
        named = [*rows.items(), *([("(all)", totals[variant])] if len(rows) > 1 else [])]
        lines += [f"== {variant}"] if variant else []
        lines += _errors_table(named) + _outcomes_table("scenario", named) + _safety_tables(named)
    if len(totals) > 1:
        header = ["variant", *(f"{label} RMS" for label in _ERRORS.values())]
        rms = [[name, *(_estimate(total[error]["rms"]) for error in _ERRORS)] for name, total in totals.items()]
        lines += ["== All scenarios", *_table(header, rms), *_outcomes_table("variant", list(totals.items()))]
    lines.append("In brackets: 95 % confidence intervals, over runs.")
    for scenario in results["scenarios"]:
        name = f"{scenario['scenario']} {scenario['variant']}".strip()
        lines += [f"FAILED {name}: {failure}" for failure in scenario["failures"]]
    return [*lines, "All limits were met."] if results["passed"] else lines


def describe_run(figures: Figures) -> list[str]:
    """One run's errors and how it ended."""
    rows = [[label, *map(_number, figures[name].values())] for name, label in _ERRORS.items() if figures[name]]
    ending = "CONTACT" if figures["contact"] else f"least clearance {figures['least_clearance_m']:.2f} m"
    settled = "not settled" if figures["settle_s"] is None else f"settled after {figures['settle_s']:.1f} s"
    outcome = f"{figures['distance_m']:.0f} m in {figures['duration_s']:.1f} s; {settled}; {ending}"
    lines = [*(_table(["error", "bias", "RMS", "p95"], rows) if rows else []), outcome]
    if berth := figures["safety"]["berth"]:
        lie = "{gap_m:.2f} m off, {angle_deg:.1f} degrees askew, closing at {closing_mps:.2f} m/s".format(**berth)
        lines.append(f"{'Berthed' if berth['berthed'] else 'NOT berthed'}: {lie}")
    raised = ", ".join(f"{name} x {count}" for name, count in figures["safety"]["alerts"].items())
    return [*lines, f"Alerts: {raised or 'none'}"]


def _errors_table(named: Sequence[tuple[str, Figures]]) -> list[str]:
    rows = [
        ["" if index else name, label, *map(_estimate, figures[error].values())]
        for name, figures in named
        if figures["cross_track_m"]["rms"]
        for index, (error, label) in enumerate(_ERRORS.items())
    ]
    return _table(["scenario", "error", "bias", "RMS", "p95"], rows) if rows else []


def _outcomes_table(kind: str, named: Sequence[tuple[str, Figures]]) -> list[str]:
    rows = [
        [
            name,
            f"{figures['contacts']} of {figures['runs']}",
            _number(figures["least_clearance_m"]),
            _estimate(figures["steering_effort"], 3),
            _estimate(figures["settle_s"], 1) + (f", {figures['unsettled']} never" if figures["unsettled"] else ""),
        ]
        for name, figures in named
    ]
    return _table([kind, "contacts", "least clearance, m", "steering effort", "settling, s"], rows)


def _safety_tables(named: Sequence[tuple[str, Figures]]) -> list[str]:
    distances, alerts, berths = [], [], []
    for name, figures in named:
        safety = figures["safety"]
        ranges = ["/".join(_maybe(error, 1) for error in errors) for errors in safety["range_error_percent"].values()]
        bound = [_percent(safety["min_bound_held"]), _maybe(safety["bound_gap"])]
        given = "/".join(_percent(safety[key], 0) for key in ("ranges_given", "close_given", "bound_given"))
        distances.append([name, *ranges, _maybe(safety["close_p95_m"]), *bound, given])
        warned = f"{figures['contacts'] - safety['unwarned']} of {figures['contacts']}"
        alerts.append(
            [name, f"{safety['alarms']} in {60 * safety['hours']:.1f} min", warned]
            + [_maybe(safety[key], 1) for key in ("least_warning_margin_m", "blind_after_s", "recovery_s")]
            + [_percent(safety["falsely_blind"]), _percent(safety["degraded"]), _maybe(safety["unadvised_s"], 1)]
        )
        if worst := safety["worst_berth"]:
            berths.append([name, f"{safety['berthed']} of {safety['berthings']}", *map(_number, worst.values())])
    sides = [f"{side}, % median/p95" for side in ("port", "starboard", "ahead")]
    bounds = ["under 2 m: p95, m", "bound held, %", "gap / allowed", "given, %"]
    blindness = ["blind after, s", "recovery, s", "falsely blind, %", "degraded, %", "unadvised, s"]
    return [
        *_table(["scenario", *sides, *bounds], distances),
        *_table(["scenario", "warnings and alarms", "contacts warned in time", "least margin, m", *blindness], alerts),
        *(
            _table(["scenario", "berthed", "widest gap, m", "worst angle, deg", "fastest, m/s"], berths)
            if berths
            else []
        ),
    ]


def _maybe(value: float | None, decimals: int = 2) -> str:
    return "-" if value is None else _number(value, decimals)


def _percent(share: float | None, decimals: int = 2) -> str:
    return _maybe(None if share is None else 100 * share, decimals)


def _table(header: list[str], rows: Sequence[list[str]]) -> list[str]:
    # Plain text, because a terminal's width must not cut figures short in a CI log.
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    ruled = [header, ["-" * width for width in widths], *rows]
    return [*("  ".join(map(str.ljust, row, widths)).rstrip() for row in ruled), ""]


def _number(value: float, decimals: int = 2) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def _estimate(estimate: Figures | None, decimals: int = 2) -> str:
    if estimate is None:
        return "-"
    interval = estimate["ci95"] and ", ".join(_number(end, decimals) for end in estimate["ci95"])
    return _number(estimate["value"], decimals) + (f" [{interval}]" if interval else "")
