"""NMEA 0183 sentences as readings, for logs and live links alike.

The fields are split here rather than by pynmeagps, which takes several times as long over a large log. The tests
compare the two.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import reduce
from operator import xor

from navassist.telemetry.reading import MPS_PER_KNOT, Instruments, Reading

_DAY_S = 86400
_SENTENCE = re.compile(
    rb"\$(\w\w)(RMC|GGA|GLL|GNS|VTG|ZDA|HDT|THS|HDG|HDM|VHW|ROT|XDR|SHR),"
    rb"([ -#%-)+-~]{0,250})(?:\*([0-9A-Fa-f]{2})|\s*$)"
)
# Modes and qualities that are no measurement: none, estimated by dead reckoning, typed in, or from a simulator.
_VOID_MODES, _VOID_QUALITIES = ("N", "E", "M", "S", "V"), ("", "0", "6", "7", "8")
_TRANSDUCERS = {"PTCH": "pitch_deg", "PITCH": "pitch_deg", "TRIM": "pitch_deg", "ROLL": "roll_deg", "HEEL": "roll_deg"}
_PYPILOT_NUMBER = re.compile(r"-?\d+\.\d{3}")
_HEADING_RANKS = {"HDT": 0, "THS": 0, "SHR": 0, "HDG": 1, "HDM": 2, "VHW": 3}

Fields = list[str]


class NmeaDecoder:
    """One link's or log's sentences, in the order in which they came.

    A magnetic heading is made true by `variation_deg` (east positive), else by the variation that HDG or RMC has
    stated, and is otherwise withheld. A reading's `clock_s` is UTC, in seconds from the midnight before the first.
    """

    def __init__(self, variation_deg: float | None = None) -> None:
        self.damaged = 0
        """How many sentences of the kinds that we read had a wrong checksum or an impossible field."""
        self.lacks_variation = False
        """Whether a magnetic heading has been withheld."""
        self.utc_offset_s: float | None = None
        """Added to `clock_s`, gives Unix time. None until a sentence has given the date."""
        self._given_variation_deg = variation_deg
        self._stated_variation_deg: float | None = None
        self._variation_trust = (False, False)
        self._pypilot = False
        self._instruments = Instruments()
        self._checksummed: set[tuple[bytes, bytes]] = set()
        self._clock_s: float | None = None
        self._now_s = 0.0
        self._readers: dict[bytes, Callable[[bytes, Fields], Reading]] = {
            b"RMC": self._rmc,
            b"GGA": self._gga,
            b"GLL": self._gll,
            b"GNS": self._gns,
            b"VTG": self._vtg,
            b"ZDA": self._zda,
            b"HDT": self._hdt,
            b"THS": self._ths,
            b"HDG": self._hdg,
            b"HDM": self._hdm,
            b"VHW": self._vhw,
            b"ROT": self._rot,
            b"XDR": self._xdr,
            b"SHR": self._pashr,
        }

    @property
    def variation_deg(self) -> float | None:
        """The one given, or else the best that was stated."""
        return self._stated_variation_deg if self._given_variation_deg is None else self._given_variation_deg

    def decode(self, line: bytes, received_s: float | None = None) -> Reading | None:
        """One line, with whatever stands before its `$`. None if it tells us nothing; it never raises.

        `received_s` is on any steady clock, and tells when an instrument has fallen silent.
        """
        if not (match := _SENTENCE.search(line)):
            return None
        talker, kind, body, checksum = match.groups()
        if checksum:
            self._checksummed.add((talker, kind))
            sound = reduce(xor, line[match.start(1) : match.end(3)]) == int(checksum, 16)
        else:
            # Old instruments send no checksum. From one that does, this is a sentence cut short.
            sound = (talker, kind) not in self._checksummed
        self._now_s = (self._clock_s or 0.0) if received_s is None else received_s
        try:
            if sound:
                # Older versions of a sentence have fewer fields.
                reading = self._readers[kind](talker, (body.decode().rstrip() + "," * 12).split(","))
                return reading if reading.values or reading.clock_s is not None else None
        except ValueError:
            pass
        self.damaged += 1
        return None

    def _rmc(self, talker: bytes, f: Fields) -> Reading:
        if f[1] != "A" or f[11] in _VOID_MODES:
            return Reading({}, self._time(f[0]))
        values = self._position(talker, f[2:6]) | self._velocity((talker, "RMC"), 1, _knots(f[6]), f[7])
        self._note_variation(f[9], f[10], of_compass=False)
        # GPS began in 1980.
        date = f[8] and ((int(f[8][4:]) - 80) % 100 + 1980, int(f[8][2:4]), int(f[8][:2]))
        return Reading(values, self._time(f[0], date or None))

    def _gga(self, talker: bytes, f: Fields) -> Reading:
        return Reading({} if f[5] in _VOID_QUALITIES else self._position(talker, f[1:5]), self._time(f[0]))

    def _gll(self, talker: bytes, f: Fields) -> Reading:
        void = f[5] == "V" or f[6] in _VOID_MODES
        return Reading({} if void else self._position(talker, f[:4]), self._time(f[4]))

    def _gns(self, talker: bytes, f: Fields) -> Reading:
        void = all(mode in _VOID_MODES for mode in f[5])
        return Reading({} if void else self._position(talker, f[1:5]), self._time(f[0]))

    def _vtg(self, talker: bytes, f: Fields) -> Reading:
        if f[8] in _VOID_MODES:
            return Reading({})
        speed_mps = _knots(f[4]) if f[5] == "N" and f[4] else float(f[6]) / 3.6 if f[7] == "K" and f[6] else None
        return Reading(self._velocity((talker, "VTG"), 2, speed_mps, f[0] if f[1] == "T" else ""))

    def _zda(self, _: bytes, f: Fields) -> Reading:
        # A receiver that has yet to hear a satellite counts from its factory date.
        dated = len(f[3]) == 4 and int(f[3]) >= 2000
        return Reading({}, self._time(f[0], (int(f[3]), int(f[2]), int(f[1])) if dated else None))

    def _hdt(self, talker: bytes, f: Fields) -> Reading:
        return Reading(self._heading(talker, "HDT", _number(f[0]) if f[1] == "T" else None))

    def _ths(self, talker: bytes, f: Fields) -> Reading:
        return Reading(self._heading(talker, "THS", _number(f[0]) if f[1] == "A" else None))

    def _hdg(self, talker: bytes, f: Fields) -> Reading:
        self._note_variation(f[3], f[4], of_compass=True)
        return Reading(self._heading(talker, "HDG", self._made_true(f[0], _eastward(f[1], f[2]) or 0.0)))

    def _hdm(self, talker: bytes, f: Fields) -> Reading:
        return Reading(self._heading(talker, "HDM", self._made_true(f[0]) if f[1] == "M" else None))

    def _vhw(self, talker: bytes, f: Fields) -> Reading:
        # Its speed is through the water, which is not ours.
        true_deg = float(f[0]) if f[0] and f[1] == "T" else self._made_true(f[2]) if f[3] == "M" else None
        return Reading(self._heading(talker, "VHW", true_deg))

    def _rot(self, talker: bytes, f: Fields) -> Reading:
        # The standard says degrees a minute, as other autopilots that are also named AP may. pypilot's are a second.
        by_pypilot = talker == b"AP" and (self._pypilot or _PYPILOT_NUMBER.fullmatch(f[0]))
        rate_dps = float(f[0]) / (1 if by_pypilot else 60) if f[0] and f[1] == "A" else None
        return Reading(self._instruments.take(talker, 0, self._now_s, yaw_rate_dps=rate_dps))

    def _xdr(self, talker: bytes, f: Fields) -> Reading:
        # Found by name, because some plotters put a field too many among the groups of four.
        angles = {}
        self._pypilot |= talker == b"AP" and f[3] in ("PTCH", "ROLL") and not f[4]
        for kind, value, unit, name in zip(f, f[1:], f[2:], f[3:], strict=False):
            if kind == "A" and unit == "D" and name.upper() in _TRANSDUCERS:
                # Navico's plotters write -1.3 as "-1.-3", and -0.3 as "0.-3".
                text = "-" + value.replace("-", "") if ".-" in value else value
                angles[_TRANSDUCERS[name.upper()]] = _number(text)
        return Reading(self._instruments.take((talker, "XDR"), 1, self._now_s, **angles))

    def _pashr(self, talker: bytes, f: Fields) -> Reading:
        if talker != b"PA" or f[2] != "T":
            return Reading({})
        values = self._instruments.take(talker, 0, self._now_s, roll_deg=_number(f[3]), pitch_deg=_number(f[4]))
        return Reading(values | self._heading(talker, "SHR", _number(f[1])), self._time(f[0]))

    def _position(self, talker: bytes, f: Fields) -> dict[str, float]:
        if not all(f):
            return {}
        place = _degrees(f[0], f[1], ("N", "S")), _degrees(f[2], f[3], ("E", "W"))
        return self._instruments.take_position(talker, 0, self._now_s, *place)

    def _velocity(self, instrument: object, rank: int, speed_mps: float | None, course: str) -> dict[str, float]:
        return self._instruments.take(instrument, rank, self._now_s, speed_mps=speed_mps, course_deg=_number(course))

    def _heading(self, talker: bytes, kind: str, true_deg: float | None) -> dict[str, float]:
        return self._instruments.take((talker, kind), _HEADING_RANKS[kind], self._now_s, heading_deg=true_deg)

    def _note_variation(self, size: str, side: str, *, of_compass: bool) -> None:
        """Many instruments that do not know it state zero, so any other wins over that; and a compass over a GPS."""
        variation_deg = _eastward(size, side)
        if variation_deg is not None and (trust := (variation_deg != 0, of_compass)) >= self._variation_trust:
            self._stated_variation_deg, self._variation_trust = variation_deg, trust

    def _made_true(self, magnetic: str, deviation_deg: float = 0.0) -> float | None:
        if not magnetic or not 0 <= float(magnetic) <= 360:
            return None
        if (variation_deg := self.variation_deg) is None:
            self.lacks_variation = True
            return None
        return (float(magnetic) + deviation_deg + variation_deg) % 360

    def _time(self, text: str, date: tuple[int, int, int] | None = None) -> float | None:
        if not text:
            return None
        hours, minutes, seconds = int(text[:2]), int(text[2:4]), float(text[4:])
        if not (0 <= hours < 24 and 0 <= minutes < 60 and 0 <= seconds < 61):
            raise ValueError(text)
        clock_s = of_day_s = 3600 * hours + 60 * minutes + seconds
        if self._clock_s is not None:
            clock_s += round((self._clock_s - of_day_s) / _DAY_S) * _DAY_S
        if date is not None:
            unix_s = datetime(*date, tzinfo=UTC).timestamp() + of_day_s
            if self.utc_offset_s is None or unix_s - self.utc_offset_s < clock_s - _DAY_S / 2:
                self.utc_offset_s = round(unix_s - clock_s)
            clock_s = round(unix_s - self.utc_offset_s, 3)
        self._clock_s = clock_s
        return clock_s


def _number(text: str) -> float | None:
    return float(text) if text else None


def _knots(text: str) -> float | None:
    return float(text) * MPS_PER_KNOT if text else None


def _eastward(size: str, side: str) -> float | None:
    if not size or side not in ("E", "W") or not 0 <= float(size) <= 180:
        return None
    return float(size) if side == "E" else -float(size)


def _degrees(text: str, side: str, sides: tuple[str, str]) -> float:
    degrees, minutes = divmod(float(text), 100)
    if degrees < 0 or minutes > 60:
        raise ValueError(text)
    return (degrees + minutes / 60) * (1, -1)[sides.index(side)]
