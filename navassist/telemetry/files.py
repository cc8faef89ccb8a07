"""Opening whatever a user names as a log. Its kind is told from its first bytes, since a .log may be anything."""

import re
from collections.abc import Mapping
from pathlib import Path

from navassist.common.errors import InputError
from navassist.telemetry.log import TelemetryLog

MAX_LOG_BYTES = 1_000_000_000

_SENTENCE = re.compile(rb"[$!]\w{5},")


def read_log(
    path: str | Path,
    *,
    variation_deg: float | None = None,
    columns: Mapping[str, str] | None = None,
    rate_hz: float | None = None,
) -> TelemetryLog:
    """An NMEA 0183 log, a GPX track, an ArduPilot .tlog or .BIN, or a CSV.

    `variation_deg`, east positive, makes magnetic headings true. `columns` says what a CSV's columns are, as in
    `{"speed_kn": "Fahrt"}`. `rate_hz` times an NMEA log that has no times. A log is empty only if its notes name what
    it needs.
    """
    path = Path(path)
    if rate_hz is not None and not 0.2 <= rate_hz <= 1000:
        raise InputError(f"--telemetry-rate: {rate_hz:g} is not between 0.2 and 1000")
    try:
        head = _head(path)
        # Each reader is loaded only when it is needed: pymavlink alone takes a tenth of a second.
        if b"\xa3\x95\x80" in head[:1024]:
            from navassist.telemetry.dataflash import read_dataflash

            log = read_dataflash(path)
        elif head[:1] == b"\0" and (head[8:9] in (b"\xfd", b"\xfe") or path.suffix.lower() == ".tlog"):
            from navassist.telemetry.tlog import read_tlog

            log = read_tlog(path)
        elif b"<gpx" in head or path.suffix.lower() == ".gpx":
            from navassist.telemetry.gpx import read_gpx

            log = read_gpx(path)
        elif _SENTENCE.search(head):
            from navassist.telemetry.nmea_log import read_nmea

            log = read_nmea(path, variation_deg, rate_hz)
        else:
            from navassist.telemetry.csv_log import read_csv

            log = read_csv(path, variation_deg, columns or {})
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not log.series and not any(" --" in note for note in log.notes):
        raise InputError(" ".join([f"{path}: no values of position, speed, heading or attitude.", *log.notes]))
    return log


def _head(path: Path) -> bytes:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{path}: not a file")
    if not size:
        raise InputError(f"{path}: the file is empty")
    if size > MAX_LOG_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_LOG_BYTES:,} bytes for a log; cut it to the voyage")
    with path.open("rb") as file:
        return file.read(65536)
