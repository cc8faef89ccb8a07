"""Masks, overlays and vanishing points for stills, each taken alone."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from navassist.perception.networks import Networks
from navassist_models.drawing import overlay, water_mask
from navassist_models.errors import InputError
from navassist_models.pictures import list_pictures, read_picture, write_picture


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


def detect(stills: Iterable[Path], networks: Networks, out: Path) -> list[str]:
    """Writes the results for every still that can be read, and returns what was wrong with the others."""
    problems = []
    for path in stills:
        try:
            picture = read_picture(path)
        except InputError as error:
            problems.append(str(error))
            continue
        logits, point = networks.predict(picture)
        water = water_mask(logits, picture.shape)
        for folder, suffix, drawn in (
            ("masks", ".png", water * np.uint8(255)),
            ("overlays", ".jpg", overlay(picture, water, point)),
        ):
            (out / folder).mkdir(parents=True, exist_ok=True)
            write_picture(out / folder / f"{path.stem}{suffix}", drawn)
        line = {"image": path.name, "vanishing_point_px": point and [round(value, 2) for value in point]}
        with (out / "detections.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
    return problems
