"""The report of an evaluation."""

import json
import math
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import yaml

from navassist.common.errors import InputError
from navassist.presentation import theme
from navassist.report.graphs import bar
from navassist.report.markup import (
    ERRORS,
    UNKNOWN,
    Content,
    badge,
    cards,
    number,
    report_output,
    section,
    table,
    tag,
    write_page,
)

Figures = dict[str, Any]

WORST = 10
_MOST_ROWS = 1_000
_CLOSE = "Error under 2 m, p95, m"
_WEATHER_ORDER = {name: place for place, name in enumerate(("sunny", "cloudy", "overcast", "mist", "rain"))}
_ERRORS = {key: f"{name}, {unit.strip()}" for key, (name, unit) in ERRORS.items()}


def write_evaluation_report(folder: Path, shipped: Mapping[str, Path], force: bool | None = None) -> Path:
    """Writes the folder's report.html, and gives its path. `shipped` has the scenarios that go by their names."""
    if not (folder / "results.json").exists():
        raise InputError(f"{folder}: this evaluation has no results.json yet; the command that began it resumes it")
    output = report_output(folder, force)
    try:
        results = json.loads((folder / "results.json").read_bytes())
        cases = {(case["variant"], case["scenario"]): case for case in results["scenarios"]}
        with (folder / "runs.jsonl").open("rb") as file:
            runs = [_without_quantiles(json.loads(line)) for line in file if line.endswith(b"\n")]
        # The log may hold more seeds than were last asked for.
        runs = [run for run in runs if run["seed"] < cases[run["variant"], run["scenario"]]["runs"]]
        runs.sort(key=lambda run: (run["variant"], run["scenario"], run["seed"]))
        verdict = badge("all limits met", "ok") if results["passed"] else badge("limits not met", "alarm")
        sections = [
            _headline(results, runs),
            _failures(results["scenarios"]),
            _outcomes("By variant", results["variants"]) if len(results["variants"]) > 1 else None,
            _outcomes("By scenario", results["scenarios"]),
            _safety(results["scenarios"]),
            _weather(cases, runs),
            _worst(cases, runs, {str(path): name for name, path in shipped.items()}),
        ]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"{folder}: results.json or runs.jsonl is damaged ({error!r})") from None
    subtitle = "An evaluation in the simulator. None of its figures is from a real boat."
    return write_page(output, folder.resolve().name, subtitle, verdict, *sections)


def repeat_command(case: Figures, seed: int, names: Mapping[str, str], out: str) -> str:
    """The `simulate` command that records one run of a case. `names` has the shipped scenarios by their paths."""
    words = ["navassist", "simulate", names.get(case["file"], case["file"]), "--seed", str(seed)]
    words += ["--models", case["models"]] if case["models"] != "fast" else []
    for key, value in case["changes"].items():
        words += ["--set", f"{key}={yaml.safe_dump([value], default_flow_style=True, width=math.inf).strip()[1:-1]}"]
    return shlex.join([*words, "--out", out])


def _without_quantiles(run: Figures) -> Figures:
    """They are nine tenths of a run's size, and the report needs none."""
    return {
        key: _without_quantiles(value) if isinstance(value, dict) else value
        for key, value in run.items()
        if key != "quantiles"
    }


def _name(figures: Figures) -> Element:
    if "scenario" not in figures:
        return tag("span", figures["variant"])
    return tag("span", figures["scenario"], tag("small", figures["variant"]) if figures["variant"] else None)


def _rms(runs: Sequence[Figures], error: str) -> float | None:
    """Each run counts alike, as it does in results.json."""
    values = [run[error]["rms"] for run in runs if run[error]]
    return math.sqrt(sum(value**2 for value in values) / len(values)) if values else None


def _close_error_m(runs: Sequence[Figures]) -> float | None:
    """The worst run's 95th percentile of the error in a clearance of under 2 m."""
    errors = ((run.get("safety") or {}).get("close_error_m") for run in runs)
    return max((error["p95"] for error in errors if error), default=None)


def _headline(results: Figures, runs: Sequence[Figures]) -> Element:
    cases, minutes = results["scenarios"], sum(run["duration_s"] for run in runs) / 60
    pooled = "RMS over all runs" if len(results["variants"]) == 1 else "RMS over all variants"
    return cards(
        ("Runs", f"{len(runs):,}", f"{minutes:,.1f} minutes under way"),
        ("Limits met", f"{sum(not case['failures'] for case in cases)} of {len(cases)}", "scenarios and variants"),
        ("Contacts", f"{sum(run['contact'] for run in runs):,}", "runs that touched"),
        ("Bearing error", number(_rms(runs, "bearing_deg"), 2, "°"), pooled),
        ("Cross-track error", number(_rms(runs, "cross_track_m"), 2, " m"), pooled),
    )


def _failures(cases: Sequence[Figures]) -> Element | None:
    failed = [case for case in cases if case["failures"]]
    rows = [[_name(case), tag("ul", *(tag("li", failure) for failure in case["failures"]))] for case in failed]
    return section("Limits not met", table(["Scenario", "Limit"], rows[:_MOST_ROWS], 2)) if rows else None


def _outcomes(title: str, groups: Sequence[Figures]) -> Element:
    def ends(error: str) -> list[float]:
        return [max(rms["ci95"] or [rms["value"]]) for group in groups if (rms := group[error]["rms"])]

    most = {error: max(ends(error), default=0.0) for error in _ERRORS}

    def estimate(group: Figures, error: str) -> Content:
        if not (rms := group[error]["rms"]):
            return UNKNOWN
        hint = "{:.2f} to {:.2f}".format(*rms["ci95"]) if rms["ci95"] else None
        return tag("span", number(rms["value"]), bar(rms["value"], rms["ci95"], most[error]), title=hint)

    rows: list[list[Content]] = [
        [
            _name(group),
            badge("not met", "alarm") if group.get("failures") else badge("met", "ok") if "failures" in group else "",
            *(estimate(group, error) for error in _ERRORS),
            f"{group['contacts']} of {group['runs']}",
            number(group["least_clearance_m"]),
        ]
        for group in groups[:_MOST_ROWS]
    ]
    header = ["", "Limits" * ("failures" in groups[0]), *_ERRORS.values(), "Contacts", "Least clearance, m"]
    about = "RMS errors, with 95 % confidence intervals over runs as whiskers."
    about += f" The first {_MOST_ROWS:,} are shown; results.json has all." * (len(groups) > _MOST_ROWS)
    return section(title, table(header, rows, 2), about=about)


def _safety(cases: Sequence[Figures]) -> Element | None:
    rows: list[list[Content]] = [
        [
            _name(case),
            *(number(safety[key], 1, " %") for key in ("range_median_percent", "range_p95_percent")),
            number(safety["close_p95_m"], 2, " m"),
            number(None if safety["min_bound_held"] is None else 100 * safety["min_bound_held"], 1, " %"),
            str(safety["alarms"]),
            f"{case['contacts'] - safety['unwarned']} of {case['contacts']}" if case["contacts"] else UNKNOWN,
            f"{safety['berthed']} of {safety['berthings']}" if safety["berthings"] else UNKNOWN,
        ]
        for case in cases[:_MOST_ROWS]
        if (safety := case.get("safety"))
    ]
    header = ["", "Range error, median", "Range error, p95", "Error under 2 m, p95", "Lower bound held"]
    header += ["Warnings and alarms", "Contacts warned in time", "Berthed"]
    return section("Distances and safety", table(header, rows)) if rows else None


def _weather(cases: Mapping[tuple[str, str], Figures], runs: Sequence[Figures]) -> Element:
    weathers = sorted({run["weather"] for run in runs}, key=lambda name: _WEATHER_ORDER.get(name, math.inf))
    groups: dict[tuple[str, ...], list[Figures]] = {}
    for run in runs:
        for key in ((run["variant"], run["weather"]), (run["variant"], run["scenario"], run["weather"])):
            groups.setdefault(key, []).append(run)
    rows: list[list[Content]] = [
        [
            tag("span", weather, tag("small", variant) if variant else None),
            *(number(_rms(group, error)) for error in _ERRORS),
            f"{sum(run['contact'] for run in group)} of {len(group)}",
            number(min(run["least_clearance_m"] for run in group)),
            number(_close_error_m(group)),
        ]
        for variant in dict.fromkeys(variant for variant, _ in cases)
        for weather in weathers
        if (group := groups.get((variant, weather)))
    ]
    totals = table(
        ["", *_ERRORS.values(), "Contacts", "Least clearance, m", f"{_CLOSE} (worst run)"], rows[:_MOST_ROWS]
    )

    errors_m = {key: [_rms(groups.get((*key, name), ()), "cross_track_m") for name in weathers] for key in cases}
    errors_m = {key: row for key, row in errors_m.items() if any(error_m is not None for error_m in row)}
    most_m = max((error_m or 0.0 for row in errors_m.values() for error_m in row), default=0.0)

    def heat(error_m: float | None) -> Content:
        if error_m is None:
            return UNKNOWN
        shade = f"background:{theme.DOUBT}{round(150 * error_m / (most_m or 1)):02x}"
        return tag("span", number(error_m), class_="heat", style=shade)

    grid = [[_name(cases[key]), *map(heat, row)] for key, row in list(errors_m.items())[:_MOST_ROWS]]
    crossed = [tag("h3", "Cross-track error by scenario and weather, m"), table(["", *weathers], grid)] * bool(grid)
    return section("By weather", totals, *crossed, about="RMS errors. Each run counts alike.")


def _worst(cases: Mapping[tuple[str, str], Figures], runs: Sequence[Figures], names: Mapping[str, str]) -> Element:
    def fault(run: Figures) -> str | None:
        case, safety = cases[run["variant"], run["scenario"]], run.get("safety") or {}
        if safety.get("unwarned"):
            return "contact, unwarned"
        # Some scenarios drive the boat into things, to see whether it warns.
        if run["contact"] and (not safety or any(each.startswith("contacts:") for each in case["failures"])):
            return "contact"
        return "not berthed" if safety.get("berth") and not safety["berth"]["berthed"] else None

    def badness(run: Figures) -> tuple[float, ...]:
        failed = bool(cases[run["variant"], run["scenario"]]["failures"])
        errors_m = _rms([run], "cross_track_m") or 0.0, _close_error_m([run]) or 0.0
        return bool(fault(run)), failed, *errors_m, -run["least_clearance_m"]

    rows: list[list[Content]] = []
    for place, run in enumerate(sorted(runs, key=badness, reverse=True)[:WORST], 1):
        words = ", ".join(filter(None, [run["scenario"], run["variant"], f"seed {run['seed']}", run["weather"]]))
        command = tag(
            "code", repeat_command(cases[run["variant"], run["scenario"]], run["seed"], names, f"worst-{place}")
        )
        mark = badge(found, "alarm") if (found := fault(run)) else None
        figures = [*(number(_rms([run], error)) for error in _ERRORS), number(run["least_clearance_m"])]
        rows.append([tag("div", f"{words} ", mark, command), *figures, number(_close_error_m([run]))])
    about = "Contacts and failed berthings first, then runs of scenarios that failed, then by their errors."
    return section(
        "Worst runs",
        table(["Run, and the command that repeats it", *_ERRORS.values(), "Least clearance, m", _CLOSE], rows),
        about=about,
    )
