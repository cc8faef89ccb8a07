"""Masks, overlays and detections for stills, each taken alone."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures, read_picture, write_picture
from navassist.perception.networks import Networks
from navassist.perception.percept import Percept
from navassist_models.drawing import overlay, water_mask


def find_stills(sources: Sequence[Path]) -> list[Path]:
    """The pictures given, and those in the folders given. Their results are named by stem, so stems must differ."""
    by_stem: dict[str, Path] = {}
    for source in sources:
        found = [source] if source.is_file() else list_pictures(source)
        if not found:
            raise InputError(f"{source}: no pictures in this folder")
        for path in found:
            if not (other := by_stem.setdefault(path.stem.casefold(), path)).samefile(path):
                raise InputError(f"{other} and {path} would both write masks/{path.stem}.png; detect them separately")
    return list(by_stem.values())


def _rounded(values: Sequence[float] | None) -> list[float] | None:
    return None if values is None else [round(value, 2) for value in values]


def _line(path: Path, percept: Percept) -> dict[str, Any]:
    horizon = percept.horizon
    return {
        "image": path.name,
        "vanishing_point_px": _rounded(percept.point_px),
        "horizon_px": _rounded((horizon.left_px, horizon.right_px) if horizon else None),
        "horizon_sigma_px": horizon and round(horizon.sigma_px, 2),
        "objects": [
            {"box_px": _rounded(each.box_px), "foot_px": _rounded(each.foot_px), "score": round(each.score, 3)}
            for each in percept.objects
        ],
    }


def detect(stills: Iterable[Path], networks: Networks, out: Path) -> list[str]:
    """Writes the results for every still that can be read, and returns what was wrong with the others."""
    problems = []
    for path in stills:
        try:
            picture = read_picture(path)
        except InputError as error:
            problems.append(str(error))
            continue
        percept = networks.predict(picture)
        water = water_mask(percept.water_logits, picture.shape)
        for folder, suffix, drawn in (
            ("masks", ".png", water * np.uint8(255)),
            ("overlays", ".jpg", overlay(picture, percept)),
        ):
            (out / folder).mkdir(parents=True, exist_ok=True)
            write_picture(out / folder / f"{path.stem}{suffix}", drawn)
        with (out / "detections.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(_line(path, percept)) + "\n")
    return problems
