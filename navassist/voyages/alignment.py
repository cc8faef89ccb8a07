"""Placing a log against the frames: by a given offset, by both clocks, or by the picture's turning."""

import math
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from navassist.common.errors import InputError
from navassist.geometry.camera import Camera
from navassist.telemetry.log import TelemetryLog
from navassist.telemetry.matching import LogTurning, Match, NoMatch
from navassist.voyages.turning import picture_turning
from navassist.voyages.voyage import Alignment, Voyage

_DAY_S = 86400
_ZONES_S = range(-12 * 3600, 14 * 3600 + 1, 3600)
# Each time that so much of the picture has been followed, the log is searched.
_SEARCH_AFTER_S = (30.0, 60.0, 150.0, 300.0)
# Degrees to a picture's width, at its centre, for lenses from 15 to 140 degrees wide.
_ANY_LENS = (15.0, 315.0)
# A course turns less than the hull does.
_KNOWN_LENS = (0.5, 1.5)


def align(voyage: Voyage, log: TelemetryLog, name: object, offset_s: float | None, camera: Camera | None) -> Voyage:
    """The voyage with a log's telemetry in place of its own. `name` is the file that an error names."""
    if not log.series:
        return replace(voyage, notes=voyage.notes + log.notes)
    if offset_s is None:
        alignment, how = _settle(voyage, log, name, _best_known(camera, voyage.camera))
    elif voyage.overlaps(log, log.start_s + offset_s):
        alignment, how = Alignment("offset", offset_s), "--telemetry-offset"
    else:
        raise InputError(
            f"{name}: it lasts {log.end_s - log.start_s:.1f} s, so frames that start {offset_s:g} s into it miss it; "
            "set --telemetry-offset to the seconds into the log at the first frame"
        )
    note = f"The telemetry was aligned by {how}: the first frame is {alignment.offset_s:z.2f} s into the log."
    voyage = replace(voyage, alignment=alignment, notes=[*voyage.notes, note])
    return voyage.with_telemetry(log, log.start_s + alignment.offset_s)


def _best_known(*cameras: Camera | None) -> Camera:
    return max(filter(None, [*cameras, Camera()]), key=lambda camera: camera.has_field_of_view)


def _settle(voyage: Voyage, log: TelemetryLog, name: object, camera: Camera) -> tuple[Alignment, str]:
    if _spans_the_frames(voyage, log):
        return Alignment("span", -log.start_s), "its own times, which run from 0 to the last frame"
    by_clocks, why_not = _by_clocks(voyage, log)
    # A clock that is set by hand may be minutes out, so the picture is asked first.
    if by_clocks and not voyage.clock_is_set_by_hand:
        return by_clocks, "absolute time" + " of day, since the log has no date" * (not log.has_date)
    try:
        match = _by_turning(voyage, log, camera, list(_SEARCH_AFTER_S[: 2 if by_clocks else None]))
    except NoMatch as error:
        if by_clocks:
            return by_clocks, "absolute time, from a camera's clock that may be set wrong"
        raise InputError(
            f"{name}: cannot tell where the frames lie in this log: {why_not}, and {error}. "
            "Set --telemetry-offset to the seconds into the log at the first frame"
        ) from None
    # The picture shows the boat as it was `latency_s` before the frame's time.
    alignment = Alignment("turning", round(float(match.clock_s + camera.latency_s - log.start_s), 3))
    return alignment, f"matching the picture's turning to the log's {match.by} (correlation {match.correlation:.2f})"


def _spans_the_frames(voyage: Voyage, log: TelemetryLog) -> bool:
    """Whether the log was timed from the first frame to the last, as a CSV made for these frames is."""
    if log.utc_offset_s is not None or voyage.duration_s is None:
        return False
    return abs(log.start_s) <= 0.5 and abs(log.end_s - voyage.duration_s) <= 1.0


def _by_clocks(voyage: Voyage, log: TelemetryLog) -> tuple[Alignment | None, str]:
    """The alignment, or why there is none."""
    if voyage.start_utc_s is None or log.utc_offset_s is None:
        lacking = "the frames have" if voyage.start_utc_s is None else "the log has"
        return None, f"{lacking} no absolute time"
    offset_s = voyage.start_utc_s - log.utc_offset_s - log.start_s

    def fitting(zones_s: range) -> list[float]:
        offsets_s = {offset_s - zone_s for zone_s in zones_s}
        if not log.has_date:
            offsets_s = {each_s % _DAY_S - day_s for each_s in offsets_s for day_s in (0, _DAY_S)}
        return [each_s for each_s in offsets_s if voyage.overlaps(log, log.start_s + each_s)]

    as_stated, in_any_zone = fitting(range(1)), fitting(_ZONES_S)
    if as_stated and not (voyage.clock_is_set_by_hand and len(in_any_zone) > len(as_stated)):
        return Alignment("absolute", round(as_stated[0], 3)), ""
    logged = " to ".join(_utc(clock_s + log.utc_offset_s, log.has_date) for clock_s in (log.start_s, log.end_s))
    why_not = f"the frames start at {_utc(voyage.start_utc_s, True)} and the log runs from {logged} UTC"
    if in_any_zone:
        offsets = " or ".join(f"{each_s:.1f}" for each_s in sorted(in_any_zone)[:4])
        why_not += f" (if the camera keeps local time, the offset may be {offsets})"
    return None, why_not


def _by_turning(voyage: Voyage, log: TelemetryLog, camera: Camera, searches_s: list[float]) -> Match:
    logged = LogTurning(log)
    degrees, gains = 100.0, (_ANY_LENS[0] / 100, _ANY_LENS[1] / 100)
    if camera.has_field_of_view:
        sized = camera if camera.width else camera.for_frame(100, 100)
        degrees, gains = math.degrees((sized.width or 0) / sized.matrix[0, 0]), _KNOWN_LENS
    steps = [(0.0, 0.0)]

    def search() -> Match:
        times_s, widths = np.array(steps).T
        return logged.find(times_s, widths * degrees, gains)

    with closing(iter(voyage)) as moments:
        for step in picture_turning(moments, camera.roll_deg):
            steps.append(step)
            if step[0] >= searches_s[-1]:
                break
            if step[0] >= searches_s[0]:
                searches_s.pop(0)
                with suppress(NoMatch):
                    return search()
    return search()


def _utc(unix_s: float, with_date: bool) -> str:
    time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(abs(unix_s), 1e11))
    return time.strftime("%Y-%m-%d %H:%M:%S" if with_date else "%H:%M:%S")
