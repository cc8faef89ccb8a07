"""The report of one run."""

import base64
import shlex
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from navassist.common.errors import InputError
from navassist.presentation.camera_panel import draw_camera
from navassist.presentation.canvas import Canvas
from navassist.presentation.logbook import PRIORITIES, STATUSES, Episode, Logbook
from navassist.presentation.pictures import Pictures, Shot
from navassist.presentation.placing import best_track
from navassist.presentation.plots import clock, run_plots
from navassist.report.graphs import status_strip, time_plot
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
from navassist.report.track_map import track_map
from navassist.voyages.summary import describe

MOST_THUMBNAILS, MOST_LISTED = 48, 1_000
_THUMBNAIL_WIDTH_PX = 420
_VIEWS = 4
_ERROR_PLOTS = ("cross_track", "bearing_error", "clearance_error")


def write_run_report(folder: Path, source: Path | None = None, force: bool | None = None) -> Path:
    """Writes the folder's report.html, and gives its path."""
    with Logbook(folder) as log, closing(Pictures(log, source)) as pictures:
        output = report_output(folder, force)
        summary, track, plots = log.run.summary(), best_track(log), run_plots(log)
        try:
            verdict, headline, errors = _verdict(summary), _headline(log, summary), _errors(summary)
            about = _about(log, summary)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{folder / 'summary.json'}: damaged ({error!r})") from None
        no_track = "This run has no positions or dead reckoning. Replay with --telemetry to get a track."
        advised = [time_plot(log, plot) for name, plot in plots.items() if name not in _ERROR_PLOTS]
        erring = [time_plot(log, plots[name]) for name in _ERROR_PLOTS if name in plots]
        return write_page(
            output,
            log.name,
            log.origin if log.simulated else f"{log.origin}. It has no truth to measure errors against.",
            verdict,
            headline,
            section("Track", track_map(log, track)) if track else section("Track", about=no_track),
            section("Advice over time", status_strip(log), *advised, about="A gap in a line is unknown, not clear."),
            section("Errors against the truth", errors, *erring) if erring else None,
            _alerts(log, pictures),
            _views(log, pictures),
            about,
        )


def _verdict(summary: dict[str, Any] | None) -> Element | None:
    errors = (summary or {}).get("errors") or {}
    if errors.get("contact"):
        return badge("contact", "alarm")
    if not (summary and summary["complete"]):
        return badge("cut short", "warning")
    berth = (errors.get("safety") or {}).get("berth")
    return berth and (badge("berthed", "ok") if berth["berthed"] else badge("not berthed", "warning"))


def _headline(log: Logbook, summary: dict[str, Any] | None) -> Element:
    ok, degraded, blind = np.bincount(log["status"].astype(int), minlength=len(STATUSES)).tolist()
    counts = [(sum(each.priority == name for each in log.episodes), name) for name in reversed(PRIORITIES)]
    raised = ", ".join(f"{count} {name}{'s' * (count > 1)}" for count, name in counts if count)
    figures = [
        ("Duration", clock(log.end_s), f"{len(log):,} frames"),
        # Rounded down, so that 100 % means every frame.
        ("Status ok", f"{100 * ok // len(log)} %", f"{degraded:,} degraded, {blind:,} blind"),
        ("Alerts", f"{len(log.episodes):,}", raised or "none raised"),
    ]
    for name, label, remark in (
        ("true_clearance_m", "Least clearance", "true, from the hull"),
        ("clearance_m", "Least clearance", "estimated, from the hull"),
        ("ahead_m", "Nearest ahead", "estimated, from the camera"),
    ):
        if log.has(name):
            least_m = np.nanmin(log[name]) if name == "true_clearance_m" else _least_lasting(log[name], log["t_s"])
            figures.append((label, number(float(least_m), 2, " m"), remark))
            break
    errors = (summary or {}).get("errors") or {}
    for name in ("bearing_deg", "cross_track_m"):
        if errors.get(name):
            figures.append((ERRORS[name][0], number(errors[name]["rms"], 2, ERRORS[name][1]), "RMS error"))
    if berth := (errors.get("safety") or {}).get("berth"):
        figures.append(("Off the quay", number(berth["gap_m"], 2, " m"), f"{berth['angle_deg']:.1f}° askew"))
    if not errors:
        steered = np.isfinite(log["steer_deg"]).mean()
        figures.append(("Steering advice", f"{100 * steered:.0f} %", "of the frames"))
    return cards(*figures)


def _least_lasting(values: np.ndarray, times_s: np.ndarray) -> float:
    """The least median of about half a second, and at least three figures: one frame may be wrong."""
    known, period_s = values[np.isfinite(values)], float(np.median(np.diff(times_s))) if len(times_s) > 1 else 1.0
    half = min(max(round(0.25 / max(period_s, 1e-3)), 1), 15)
    return float(np.median(sliding_window_view(np.pad(known, half, "reflect"), 2 * half + 1), axis=1).min())


def _errors(summary: dict[str, Any] | None) -> Element | None:
    errors = (summary or {}).get("errors") or {}
    rows = [
        [label, *(number(errors[name][key], 2, unit) for key in ("bias", "rms", "p95"))]
        for name, (label, unit) in ERRORS.items()
        if errors.get(name)
    ]
    return table(["Error, over the measured part of the run", "Bias", "RMS", "95th percentile"], rows) if rows else None


def _alerts(log: Logbook, pictures: Pictures) -> Element:
    if not log.episodes:
        return section("Alerts", about="None was raised.")
    # The first of each kind comes before any repeat, so that one frequent alert does not crowd out the rest.
    firsts = {(each.id, each.priority): each for each in reversed(log.episodes)}
    ranked = sorted(log.episodes, key=lambda each: (firsts[each.id, each.priority] is not each, -each.rank))
    pictured, listed = (sorted(ranked[:most], key=lambda each: each.first) for most in (MOST_THUMBNAILS, MOST_LISTED))

    def when(episode: Episode) -> tuple[str, str]:
        start_s, end_s = log.t_s(episode.first), log.t_s(min(episode.last + 1, len(log) - 1))
        return clock(start_s, tenths=True), number(end_s - start_s, 1, " s")

    figures = (
        _figure(
            log,
            pictures.at(each.first),
            badge(each.priority, each.priority),
            "{}, for {}".format(*when(each)),
            tag("p", each.text),
        )
        for each in pictured
    )
    gallery = tag("div", *figures, class_="gallery")
    if len(pictured) == len(log.episodes):
        return section("Alerts", gallery)
    rows = [(badge(each.priority, each.priority), each.text, *when(each)) for each in listed]
    label = f"List {len(listed):,} of the {len(log.episodes):,} alerts"
    everything = tag("details", tag("summary", label), table(["Priority", "Alert", "At", "For"], rows, words=2))
    about = "The first of each kind and then the gravest are pictured. `navassist export` gives every one."
    return section("Alerts", gallery, everything, about=about)


def _views(log: Logbook, pictures: Pictures) -> Element:
    indices = dict.fromkeys(np.linspace(0, len(log) - 1, 2 * _VIEWS + 1)[1::2].round().astype(int).tolist())
    figures = (_figure(log, pictures.at(index), clock(log.t_s(index), tenths=True)) for index in indices)
    about = "The shoreline is the solid line, the horizon is dashed, and the vanishing point is ringed."
    return section("What the camera saw", tag("div", *figures, class_="gallery"), about=about)


def _figure(log: Logbook, shot: Shot, *caption: Content) -> Element:
    if shot.picture is None:
        return tag("figure", tag("figcaption", *caption, tag("p", shot.problem, class_="about")))
    aspect = min(max(shot.picture.shape[0] / shot.picture.shape[1], 0.25), 0.75)
    canvas = Canvas(np.empty((round(aspect * _THUMBNAIL_WIDTH_PX), _THUMBNAIL_WIDTH_PX, 3), np.uint8), 1.4)
    draw_camera(canvas, log, shot)
    jpeg = cv2.imencode(".jpg", canvas.pixels, (cv2.IMWRITE_JPEG_QUALITY, 75))[1].tobytes()
    image = tag("img", src=f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}", alt=f"Frame {shot.index}")
    return tag("figure", image, tag("figcaption", *caption))


def _about(log: Logbook, summary: dict[str, Any] | None) -> Element:
    info = log.run.info
    lines = describe(summary) if summary else ["It has no summary: it was killed, or is still going."]
    if hand_s := (summary or {}).get("hand_steered_s"):
        lines.append(f"It was steered from the keyboard for {hand_s:.1f} s, so its errors are not the assistant's.")
    lines += log.run.notes
    networks = ", ".join(f"{name} ({digest[:12]})" for name, digest in (info.get("models") or {}).items())
    lines.append(f"Made by navassist {info.get('navassist', UNKNOWN)}, with {networks or 'no networks'}")
    command = tag("code", shlex.join(["navassist", "view", str(log.run.folder)]))
    return section("About this run", tag("ul", *(tag("li", line) for line in lines)), tag("h3", "To see it"), command)
