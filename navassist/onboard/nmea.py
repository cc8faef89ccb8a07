"""An NMEA 0183 link: telemetry in; XDR and alerts out, and on request HSC and APB."""

import asyncio
import math
import re
import time
from collections.abc import Callable

from navassist.advice import Alert
from navassist.common.arrays import within
from navassist.onboard.addresses import parse_address
from navassist.onboard.bulletin import Bulletin, Output
from navassist.onboard.links import Link, Reader
from navassist.onboard.nmea_alerts import AlertSentences
from navassist.onboard.nmea_lines import line_reader, ours
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors, sensor_clock
from navassist.telemetry.nmea import NmeaDecoder

STEERING_LOST = Alert("steering_lost", "warning", "An NMEA link is down: no steering goes out on it")
# Each transducer's name, field, type, unit and decimals. They are terse so that all of it fits 4800 baud.
SENTENCES = (
    (
        ("PORT", "port_m", "D", "M", 1),
        ("STBD", "starboard_m", "D", "M", 1),
        ("AHEAD", "ahead_m", "D", "M", 1),
        ("AGE", "age_s", "G", "", 2),
        ("ALERT", "priority", "G", "", 0),
    ),
    (
        ("CLEARMIN", "clearance_min_m", "D", "M", 2),
        ("UNSEEN", "unseen", "G", "", 0),
        ("CHANNEL", "channel_bearing_deg", "A", "D", 1),
        ("STATUS", "status", "G", "", 0),
    ),
)
_USUAL_BAUD = 4800
# A line this fast has time between its bursts for what cannot wait, and for the alerts' descriptions.
_FAST_BYTES_PER_S = 3840
_DOWN_S = 3.0
_LEAVING_BURSTS = 3
_ANY_SENTENCE = re.compile(rb"[$!]\w{4,8},")


class Steering:
    """The true heading to steer, limited in how far it leads the bow and in how fast it changes."""

    def __init__(self, max_turn_deg: float, max_turn_dps: float, period_s: float) -> None:
        self._max_turn_deg, self._max_turn_dps, self._period_s = max_turn_deg, max_turn_dps, period_s
        self._last: tuple[float, float] | None = None

    def heading_deg(self, bulletin: Bulletin) -> float | None:
        """None when nothing is to be sent: pypilot steers by a sentence even if that is flagged as void."""
        advice, last, self._last = bulletin.advice, self._last, None
        if bulletin.blind or advice.guidance == "none" or advice.steer_deg is None or advice.heading_deg is None:
            return None
        last_s, last_deg = last or (-math.inf, advice.heading_deg)
        lead_deg = math.remainder(last_deg - advice.heading_deg, 360)
        wanted_deg = within(advice.steer_deg, self._max_turn_deg)
        lead_deg += within(wanted_deg - lead_deg, self._max_turn_dps * min(bulletin.now_s - last_s, self._period_s))
        self._last = bulletin.now_s, (advice.heading_deg + within(lead_deg, self._max_turn_deg)) % 360
        return self._last[1]


class NmeaOutput(Output):
    # pypilot passes over an APB that follows the last by less than half a second.
    period_s = 0.51

    def __init__(
        self, address: str, options: Options, sensors: Sensors, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.link = Link(parse_address(address, "--nmea", _USUAL_BAUD), self.new_reader)
        self.name = f"NMEA {self.link.address}"
        self.decoder = NmeaDecoder(options.variation)
        self.lines = self.sentences = 0
        """How many have come in, and how many of those looked like NMEA."""
        self._sensors, self._clock = sensors, clock
        limits = options.max_turn_deg, options.max_turn_dps, self.period_s
        self._steering = Steering(*limits) if options.send_steering else None
        self._fast = self.link.bytes_per_s >= _FAST_BYTES_PER_S
        self._alerts = AlertSentences(clock(), described=self._fast)
        self._up_s = clock()
        self._figures_owed = self._blind = False

    @property
    def problem(self) -> str | None:
        return self.link.problem

    @property
    def troubles(self) -> list[Alert]:
        return [STEERING_LOST] if self._steering and self.problem and self._clock() - self._up_s > _DOWN_S else []

    async def run(self) -> None:
        await self.link.run()

    def new_reader(self) -> Reader:
        utc_clock = sensor_clock()

        def take(line: bytes) -> None:
            now_s = self._clock()
            self.lines, self.sentences = self.lines + 1, self.sentences + bool(_ANY_SENTENCE.search(line))
            if reading := self.decoder.decode(line, now_s):
                self._sensors.add(self, 1, reading, utc_clock.local_s(reading.clock_s, now_s))

        return line_reader(take)

    def publish(self, bulletin: Bulletin) -> None:
        self._up_s = self._up_s if self.problem else self._clock()
        heading_deg = self._steering.heading_deg(bulletin) if self._steering else None
        self._send(bulletin, b"" if heading_deg is None else ours(self._steering_bodies(heading_deg)))

    def announce(self, bulletin: Bulletin) -> None:
        self._alerts.follow(bulletin.now_s, bulletin.advice.alerts)
        if self._fast and (self._alerts.has_news or bulletin.blind != self._blind):
            self._send(bulletin, b"")

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        for _ in range(_LEAVING_BURSTS):
            if not self._fast:
                await asyncio.sleep(self.period_s)
            self._send(farewell, b"")
            if not (self._alerts.has_news or self._figures_owed):
                break

    def _send(self, bulletin: Bulletin, steering: bytes) -> None:
        """On a line that is too slow for both, the alerts and the figures take turns."""
        now_s, self._blind, figures = bulletin.now_s, bulletin.blind, _figures(bulletin)
        self._alerts.follow(now_s, bulletin.advice.alerts)
        owed = self._figures_owed
        room = self.link.bytes_per_s * self.period_s - len(steering)
        alerts = self._alerts.take(now_s, room - len(figures) * owed, at_least_one=not owed)
        self._figures_owed = bool(alerts) and len(alerts + figures) > room
        self.link.send(steering + alerts + (b"" if self._figures_owed else figures))

    def _steering_bodies(self, heading_deg: float) -> list[str]:
        true, variation_deg = _bearing(heading_deg), self.decoder.variation_deg
        magnetic = "" if variation_deg is None else _bearing(heading_deg - variation_deg)
        # The heading already closes on the lane. Given a cross-track error, an autopilot would correct it twice.
        return [f"APB,A,A,0.00000,R,N,V,V,{true},T,LANE,{true},T,{true},T,A", f"HSC,{true},T,{magnetic},M"]


def _figures(bulletin: Bulletin) -> bytes:
    bodies = []
    for transducers in SENTENCES:
        cells = ["XDR"]
        for name, field, kind, unit, decimals in transducers:
            value = bulletin.number(field)
            cells += [kind, "" if value is None else f"{within(value, 999):.{decimals}f}", unit, name]
        bodies.append(",".join(cells))
    return ours(bodies)


def _bearing(angle_deg: float) -> str:
    return f"{round(angle_deg, 1) % 360:.1f}"
