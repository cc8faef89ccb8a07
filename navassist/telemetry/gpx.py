"""A GPX track. It is streamed, since gpxpy would hold a long one at many times its size; the tests compare the two."""

import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from navassist.common.errors import InputError
from navassist.telemetry.log import Samples, TelemetryLog
from navassist.telemetry.reading import LIMITS

# GPX 1.0 has these itself, and 1.1 in extensions such as Garmin's.
_FIELDS = {"speed": "speed_mps", "course": "course_deg"}


def read_gpx(path: Path) -> TelemetryLog:
    """The timed points of all its tracks. A receiver's course is no heading."""
    samples, count, untimed = Samples(), 0, 0
    names: dict[str, str] = {}
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    parents: list[ElementTree.Element] = []
    with path.open("rb") as file:
        # A blank line before the declaration is common, and not XML.
        block = file.read(65536).lstrip()
        try:
            while block:
                parser.feed(block)
                for event, element in parser.read_events():
                    if event == "start":
                        names.setdefault(element.tag, element.tag.rpartition("}")[2])
                        parents.append(element)
                    elif names[parents.pop().tag] == "trkpt" and parents:
                        count += 1
                        texts = {names[part.tag]: (part.text or "").strip() for part in element.iter()}
                        if not texts.get("time"):
                            untimed += 1
                        elif texts.get("fix") != "none":
                            samples.add(*_point(element.attrib | texts))
                        parents[-1].remove(element)
                block = file.read(65536)
        except (ElementTree.ParseError, LookupError) as error:
            raise InputError(f"{path}: not well-formed XML ({error})") from None
        except ValueError as error:
            raise InputError(f"{path}: track point {count}: {error}") from None
    if count == untimed:
        raise InputError(f"{path}: holds no track points with times; a planned route cannot be matched to frames")
    notes = [f"{untimed} track points have no time, and were left out."] * bool(untimed)
    notes += ["The GPX file is cut short; what it holds was used."] * bool(parents)
    # Editors join tracks in any order.
    series = {name: (t[order := t.argsort(kind="stable")], v[order]) for name, (t, v) in samples.series().items()}
    return TelemetryLog(series, utc_offset_s=0.0, notes=notes)


def _point(texts: dict[str, str]) -> tuple[float, dict[str, float]]:
    try:
        time = datetime.fromisoformat(texts["time"])
    except ValueError:
        raise ValueError(f"its time, {texts['time'][:40]!r}, is not like 2024-05-17T09:30:00Z") from None
    wanted = {"lat": "latitude_deg", "lon": "longitude_deg"} | {tag: _FIELDS[tag] for tag in _FIELDS if texts.get(tag)}
    values = {name: _number(tag, texts.get(tag, ""), name) for tag, name in wanted.items()}
    # Phones write -1 for a speed or course that they do not know.
    known = {name: value for name, value in values.items() if value >= 0 or name not in _FIELDS.values()}
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp(), known


def _number(tag: str, text: str, name: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise ValueError(f"{tag} is {text[:40]!r}, which is not a number") from None
    if tag not in _FIELDS and not (math.isfinite(value) and abs(value) <= LIMITS[name][1]):
        raise ValueError(f"{tag} is {text[:40]}, which is out of range")
    return value
