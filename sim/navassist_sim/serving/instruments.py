"""The boat's NMEA 0183 side: its instruments, and a heading pilot that steers on APB or HSC as pypilot does."""

import math
from contextlib import suppress

from pynmeagps import NMEAParseError, NMEAReader, NMEATypeError

from navassist.frame import Telemetry
from navassist.onboard.nmea_lines import sentence
from navassist.telemetry.reading import MPS_PER_KNOT

_DEG_PER_MILE = 300.0


def sentences(t_s: float, state: Telemetry) -> bytes:
    """RMC, HDT, ROT and XDR, on a day that begins with the run."""
    bodies = []
    if state.latitude_deg is not None and state.longitude_deg is not None:
        clock = f"{int(t_s // 3600) % 24:02d}{int(t_s // 60) % 60:02d}{t_s % 60:06.3f}"
        place = f"{_angle(state.latitude_deg, 2, 'NS')},{_angle(state.longitude_deg, 3, 'EW')}"
        way = f"{(state.speed_mps or 0) / MPS_PER_KNOT:.3f},{state.course_deg or 0:.2f}"
        bodies.append(f"GPRMC,{clock},A,{place},{way},010125,0.0,E,A")
    if state.heading_deg is not None:
        bodies += [f"HEHDT,{state.heading_deg:.2f},T", f"HEROT,{60 * (state.yaw_rate_dps or 0):.1f},A"]
        bodies.append(f"YXXDR,A,{state.pitch_deg or 0:.2f},D,PTCH,A,{state.roll_deg or 0:.2f},D,ROLL")
    return b"".join(map(sentence, bodies))


class HeadingPilot:
    """It adds its own correction for cross-track error, ignores the validity flags, and keeps its last heading."""

    def __init__(self) -> None:
        self.heading_deg: float | None = None

    def hear(self, line: bytes) -> None:
        with suppress(NMEAParseError, NMEATypeError, ValueError, IndexError):
            message = NMEAReader.parse(line + b"\r\n")
            kind, cells = (message.msgID, message.payload) if message else ("", [])
            if kind == "APB" and cells[13] == "T":
                self._order(float(cells[12]) + _DEG_PER_MILE * float(cells[2]) * (-1 if cells[3] == "L" else 1))
            elif kind == "HSC" and cells[1] == "T":
                self._order(float(cells[0]))

    def steer_deg(self, state: Telemetry) -> float | None:
        if self.heading_deg is None or state.heading_deg is None:
            return None
        return math.remainder(self.heading_deg - state.heading_deg, 360)

    def _order(self, heading_deg: float) -> None:
        if math.isfinite(heading_deg):
            self.heading_deg = heading_deg


def _angle(degrees: float, digits: int, sides: str) -> str:
    whole, minutes = divmod(round(60 * abs(degrees), 6), 60)
    return f"{int(whole):0{digits}d}{minutes:09.6f},{sides[degrees < 0]}"
