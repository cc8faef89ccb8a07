"""A run as a table for a spreadsheet, and as GeoJSON for a map."""

import csv
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from navassist.advice import Advice
from navassist.common.arrays import Places
from navassist.common.outputs import Output
from navassist.presentation.logbook import PRIORITIES, Logbook
from navassist.presentation.placing import pieces, positioned_track, shoreline

_NAMES = tuple(field.name for field in fields(Advice))
_POINTS = ("vanishing_point_px", "raw_vanishing_point_px")
_GEOJSON_OPENING = b'{"type": "FeatureCollection", "features": [{"type": "Feature", "properties": {"kind": "track"}'
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def export_outputs(log: Logbook, folder: Path, *, force: bool) -> tuple[Output, Output]:
    """advice.csv and track.geojson. Only in the run's own folder is an earlier export sure to be of this same run."""
    in_run = folder.resolve() == log.run.folder.resolve()
    columns = {name.encode() for name in _cells(log.advice(0))}

    def is_table(opening: bytes) -> bool:
        """One from an earlier version has fewer columns. One with a column more is someone's work."""
        return in_run and opening.startswith(b"t_s,frame,") and set(opening.splitlines()[0].split(b",")) <= columns

    def is_chart(opening: bytes) -> bool:
        return in_run and opening.startswith(_GEOJSON_OPENING)

    table = Output(folder / "advice.csv", force, is_own=is_table)
    return table, Output(folder / "track.geojson", force, is_own=is_chart)


def write_csv(log: Logbook, output: Output) -> None:
    """A row a frame. An empty cell is unknown."""
    with output.writing() as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(_cells(log.advice(0)))
        rows.writerows(map(_inert, _cells(advice).values()) for advice in log.run.advice())


def write_geojson(log: Logbook, output: Output) -> bool:
    """The track, the shoreline and the alerts. It writes nothing, and says so, for a run with no positions."""
    track = positioned_track(log)
    if track is None or (projection := track.projection) is None:
        return False

    def coordinates(places_m: Places) -> list[list[float]]:
        return list(projection.lonlat(places_m).round(8).tolist())

    def feature(shape: str, points: list[Any], **properties: Any) -> dict[str, Any]:
        return {"type": "Feature", "properties": properties, "geometry": {"type": shape, "coordinates": points}}

    def lines(kind: str, parts: list[Places]) -> list[dict[str, Any]]:
        # A line across the date line would be drawn the long way round the world.
        lonlats = (np.array(coordinates(part)) for part in parts)
        cut = (np.split(each, np.flatnonzero(np.abs(np.diff(each[:, 0])) > 180) + 1) for each in lonlats)
        whole = [piece.tolist() for each in cut for piece in each if len(piece) > 1]
        if len(whole) == 1:
            return [feature("LineString", whole[0], kind=kind)]
        return [feature("MultiLineString", whole, kind=kind)] if whole else []

    fixes_m = track.places_m[np.isfinite(track.places_m)]
    features = lines("track", pieces(track.line())) or [feature("MultiPoint", coordinates(fixes_m), kind="track")]
    features += lines("shoreline", shoreline(log, track))
    for each in log.episodes:
        if np.isfinite(place_m := track.places_m[[each.first]]).all():
            words = {"id": each.id, "priority": each.priority, "text": each.text, "t_s": log.t_s(each.first)}
            features.append(feature("Point", coordinates(place_m)[0], kind="alert", **words))
    with output.writing() as draft:
        draft.write_text(json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False) + "\n")
    return True


def _cells(advice: Advice) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name in _NAMES:
        value = getattr(advice, name)
        if name in _POINTS:
            cells[name.replace("_px", "_x_px")], cells[name.replace("_px", "_y_px")] = value or (None, None)
        elif name == "unseen":
            cells[name] = None if value is None else " ".join(value) or "none"
        elif name == "alerts":
            cells[name] = " ".join(alert.id for alert in value)
            cells["alert_priority"] = max((alert.priority for alert in value), key=PRIORITIES.index, default=None)
            cells["alert_text"] = "; ".join(alert.text for alert in value)
        else:
            cells[name] = value
    return cells


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
