"""`--check`: a few seconds of the real thing, with nothing sent that could move the boat, and what is wrong with it."""

import os
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from navassist.common.errors import InputError
from navassist.frame import Telemetry
from navassist.onboard.assembly import assemble, cautions
from navassist.onboard.bulletin import Bulletin, Output
from navassist.onboard.feeds import FileFeed
from navassist.onboard.mavlink import RATES_HZ, MavlinkOutput
from navassist.onboard.nmea import NmeaOutput
from navassist.onboard.options import Options
from navassist.onboard.recorder import recording_id
from navassist.onboard.service import LOST_SHARE, Service
from navassist.onboard.systemd import STATE_DIRECTORY
from navassist.safety.alerts import BAD_MOUNTING, CAMERA_KNOCKED, LENS_OBSCURED

# Long enough for the rates that were asked for to show, and for a Signal K server's silence to.
_WITH_LINKS_S, _CAMERA_ALONE_S, _LONGEST_S = 4.5, 2.0, 8.0
_PARAMETERS = ("PRX1_TYPE", "AVOID_ENABLE", "AVOID_MARGIN")
_PRX_MAVLINK, _AVOID_BY_PROXIMITY = 2, 2
_QUANTITIES = {"position": "latitude_deg", "speed": "speed_mps", "true heading": "heading_deg", "attitude": "pitch_deg"}


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "wrong"]
    text: str


class _Witness(Output):
    """Remembers what the steps gave."""

    def __init__(self) -> None:
        self.size_px = (0, 0)
        self.times_s: list[float] = []
        self.latencies_s: list[float] = []
        self.blind: Counter[str] = Counter()
        self.alerts: dict[str, str] = {}
        self.quantities: set[str] = set()

    def take(self, bulletin: Bulletin) -> None:
        report, telemetry = bulletin.report, bulletin.report.telemetry or Telemetry()
        self.quantities |= {name for name, field in _QUANTITIES.items() if getattr(telemetry, field) is not None}
        if report.picture is not None:
            self.size_px = report.picture.shape[1], report.picture.shape[0]
            self.times_s.append(report.t_s)
            self.latencies_s.append(report.latency_s)
            self.blind.update(alert.text for alert in report.advice.alerts[:1] if bulletin.blind)
            self.alerts |= {alert.id: alert.text for alert in report.advice.alerts}


def check(options: Options, interrupted: Callable[[], bool] = lambda: False) -> list[Finding]:
    service, witness = assemble(options, harmless=True), _Witness()
    for output in service.outputs:
        if isinstance(output, MavlinkOutput) and options.send_obstacles:
            output.parameters = dict.fromkeys(_PARAMETERS)
    if isinstance(service.feed, FileFeed):
        service.feed.lingers = True
    least_s, start_s = _WITH_LINKS_S if service.outputs else _CAMERA_ALONE_S, time.monotonic()
    links, service.outputs = service.outputs, [*service.outputs, witness]
    service.start()
    while service.running and not interrupted():
        first_s = witness.times_s[0] if witness.times_s else start_s + _LONGEST_S - least_s
        if time.monotonic() > first_s + least_s:
            break
        time.sleep(0.05)
    findings = [*_camera(service, witness, options)]
    for link in links:
        findings += _link(link, options)
    try:
        service.stop()
    except InputError as error:
        findings = [Finding("wrong", str(error))]
    else:
        findings += _telemetry(witness.quantities, options)
    findings += _disk(options.record, options.record_cap_mb) if options.record else []
    return findings + [Finding("note", text) for text in cautions(options, service)]


def _camera(service: Service, seen: _Witness, options: Options) -> Iterator[Finding]:
    feed, camera, count = service.feed, service.assistant.camera, len(seen.times_s)
    if count < 2:
        slow = f"its frames cannot be decoded, or take this computer longer than --expiry-s {options.expiry_s:g}"
        yield Finding(
            "wrong", f"Camera {feed.name}: {feed.problem or (slow if feed.received > 1 else 'one frame only')}"
        )
        return
    period_s, latency_s = (seen.times_s[-1] - seen.times_s[0]) / (count - 1), statistics.median(seen.latencies_s)
    pace = f"{1 / period_s:.0f} frames a second used, advice {1e3 * latency_s:.0f} ms after each"
    if period_s + latency_s > LOST_SHARE * options.expiry_s:
        yield Finding("wrong", f"Camera {feed.name}: only {pace}. Lower the picture's size, or raise --expiry-s")
    else:
        yield Finding("ok", "Camera {}: {}x{}, {}".format(feed.name, *seen.size_px, pace))
    if seen.blind.total() > count / 2:
        yield Finding("wrong", f"Picture: {seen.blind.most_common(1)[0][0]}")
    elif LENS_OBSCURED.id in seen.alerts:
        yield Finding("wrong", f"Picture: {LENS_OBSCURED.text}")
    if slip := seen.alerts.get(BAD_MOUNTING.id) or seen.alerts.get(CAMERA_KNOCKED.id):
        yield Finding("wrong", f"Calibration: {slip}")
    elif camera.has_field_of_view and camera.height_m is not None:
        known = f"Calibration: suits the picture's shape; {camera.height_m:g} m above the water"
        if camera.pitch_deg is None:
            yield Finding("note", f"{known}, but no pitch, so that is learnt from the pictures")
        else:
            yield Finding("ok", f"{known}, {camera.pitch_deg:g} degrees down")


def _link(link: Output, options: Options) -> Iterator[Finding]:
    if link.problem:
        yield Finding("wrong", f"{link.name}: {link.problem}")
    elif isinstance(link, MavlinkOutput):
        yield from _autopilot(link, options)
    elif isinstance(link, NmeaOutput) and link.lines and not link.sentences:
        yield Finding("wrong", f"{link.name}: what comes in is not NMEA. Is the baud rate right?")
    elif isinstance(link, NmeaOutput):
        damaged = f", {link.decoder.damaged} damaged" if link.decoder.damaged else ""
        yield Finding("note" if damaged else "ok", f"{link.name}: open, {link.sentences} sentences heard{damaged}")
        if link.decoder.lacks_variation:
            yield Finding("note", f"{link.name}: a magnetic heading goes unused. Set --variation")
    else:
        yield Finding("ok", f"{link.name}: open")


def _autopilot(link: MavlinkOutput, options: Options) -> Iterator[Finding]:
    rates = ", ".join(f"{name} at {link.rates_hz[name]} Hz" for name in RATES_HZ)
    if link.rates_hz["ATTITUDE"] < 5:
        yield Finding("wrong", f"{link.name}: the rates that were asked for do not come ({rates}). Is the link slow?")
    else:
        yield Finding("ok", f"{link.name}: {rates}")
    if (options.on_blind or options.send_obstacles) and not link.is_rover:
        effect = "--on-blind hold would do nothing" if options.on_blind else "it may ignore obstacles"
        yield Finding("wrong" if options.on_blind else "note", f"Autopilot: not ArduPilot Rover, so {effect}")
    if (options.rc_mode_channel or options.rc_ack_channel) and not link.rates_hz["RC_CHANNELS"]:
        yield Finding("wrong", "Autopilot: it sends no RC channels")
    if not options.send_obstacles:
        return
    kind, enabled, margin_m = (link.parameters[name] for name in _PARAMETERS)
    if kind is None or enabled is None:
        yield Finding(
            "note", "Autopilot: it did not give its parameters. Obstacles need PRX1_TYPE=2 and AVOID_ENABLE=7"
        )
    elif kind != _PRX_MAVLINK:
        yield Finding("wrong", f"Autopilot: PRX1_TYPE is {kind:g}, so it ignores obstacles. Set it to 2, and reboot")
    elif not int(enabled) & _AVOID_BY_PROXIMITY:
        yield Finding("wrong", f"Autopilot: AVOID_ENABLE is {enabled:g}, so it does not brake. Set it to 7")
    else:
        yield Finding("ok", f"Autopilot: brakes for obstacles, with an AVOID_MARGIN of {margin_m or 0:g} m")


def _telemetry(known: set[str], options: Options) -> Iterator[Finding]:
    if known:
        yield Finding("ok", f"Telemetry: {', '.join(name for name in _QUANTITIES if name in known)}")
    if options.send_steering and "true heading" not in known:
        yield Finding("wrong", "Telemetry: no true heading, so no steering can be sent")
    if "true heading" not in known or not known & {"position", "speed"}:
        yield Finding("note", "Telemetry: without speed and heading, shore that leaves the picture is not remembered")


def _disk(folder: Path, cap_mb: float) -> list[Finding]:
    try:
        continued = recording_id(folder) is not None
    except InputError as error:
        return [Finding("wrong", f"Recorder: {error}")]
    place = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    awaited = folder.absolute().is_relative_to(STATE_DIRECTORY) and not STATE_DIRECTORY.exists()
    if not place.is_dir() or not (awaited or os.access(place, os.W_OK)):
        return [Finding("wrong", f"Recorder: cannot write in {place}")]
    free_mb = shutil.disk_usage(place).free / 1e6
    room = f"Recorder {folder}: {free_mb:,.0f} MB free, for a cap of {cap_mb:,.0f}"
    if free_mb < cap_mb:
        return [Finding("note" if continued else "wrong", f"{room}, so the disk may fill. Lower --record-cap-mb")]
    return [Finding("ok", room + f"; systemd makes {STATE_DIRECTORY} when it first starts the service" * awaited)]
