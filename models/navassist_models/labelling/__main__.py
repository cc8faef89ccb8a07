"""`python -m navassist_models.labelling DATA OUT` writes the folders that the `fast-scene` recipe trains on."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from navassist.common.pictures import list_pictures, read_picture, write_picture
from navassist.common.yaml_files import Strict, read_yaml
from navassist_models import usvinland
from navassist_models.description import SHIPPED
from navassist_models.labelled import Photo, list_photos
from navassist_models.labelled.horizons import HorizonLabel, write_horizons
from navassist_models.labelled.points import POINTS_FILE
from navassist_models.labelled.regions import NOTHING_KNOWN, Regions, write_regions
from navassist_models.labelling.horizon import far_edge
from navassist_models.labelling.teachers import Teachers
from navassist_models.labelling.things import Mask, detected, small_pieces, undetected
from navassist_models.labelling.water import WaterTeacher, fused
from navassist_models.runtime import open_session

_WATER_TEACHER = {
    "scenes": (1, 2.0),
    "usvinland": (10, 1.0),
    "intcatch": (16, 1.0),
    "mastr": (50, 1.0),
    "tampere": (50, 1.0),
}
"""Every how many photos of each set it is fitted to, and their weight."""
_DETECT_EVERY = {"scenes": 1, "intcatch": 3, "mastr": 8}
_FEW_BOATS = ("usvinland", "tampere")
_UNLABELLED = ("boats", "marinas", "narrowboat")
_HOLD_OUT_EVERY = 5
_SPECK_PX = 150

Labelled = tuple[Path, Mask, Regions, HorizonLabel | None]


class Review(Strict):
    """Photos are named as `folder/stem`."""

    own_boat: dict[str, list[list[float]]]
    objects: dict[str, list[list[float]]]
    horizon_rows: dict[str, tuple[float, float, float]]
    """By recording: its far shore's rows at the left edge, the middle and the right edge."""
    rejected: list[str]


def _mask(photo: Photo) -> Mask:
    water = photo.read()[1]
    assert water is not None
    return water


def _fixed_bow(photos: list[Photo]) -> Mask:
    """What is never water, and reaches the middle of the bottom edge."""
    dry = np.mean([_mask(photo) for photo in photos[::4]], 0) < 0.1
    dry[:, :12] = dry[:, -12:] = False
    pieces = cv2.connectedComponents(dry[:-12].view(np.uint8))[1]
    return np.pad(pieces == pieces[-1, dry.shape[1] // 2], ((0, 12), (0, 0)), "edge")


def _true_water(name: str, photos: list[Photo], teachers: Teachers, review: Review) -> Iterator[Labelled]:
    bow = _fixed_bow(photos) if name == "tampere" else None
    for index, photo in enumerate(photos):
        water = _mask(photo)
        if name == "intcatch":
            # Its masks have specks in open water that are nothing.
            water = water | small_pieces(~water, _SPECK_PX)
        if name in _DETECT_EVERY and index % _DETECT_EVERY[name] == 0:
            regions = detected(photo.path, water, teachers, exact=True)
        else:
            regions = undetected(water, np.zeros_like(water) if bow is None else bow & ~water, name in _FEW_BOATS)
        horizon = far_edge(water) if name in ("mastr", "intcatch") else usvinland.horizon(photo.recording, water.shape)
        if rows := review.horizon_rows.get(photo.recording):
            horizon = HorizonLabel(*rows, confident=False)
        yield photo.path, water, regions, horizon


def _taught_water(folder: Path, teachers: Teachers, teacher: WaterTeacher, review: Review) -> Iterator[Labelled]:
    student = open_session(SHIPPED / "fast" / "fast.onnx")
    for index, path in enumerate(list_pictures(folder), 1):
        if index % _HOLD_OUT_EVERY == 0 or (key := f"{folder.name}/{path.stem}") in review.rejected:
            continue
        picture = read_picture(path)
        shown = cv2.resize(picture, student.get_inputs()[0].shape[2:0:-1])
        logits = student.run(["water"], {"picture": shown[None]})[0][0, 0]
        water, unsure = fused(teacher.logits(teachers.features(path)), logits, picture.shape)
        boxes = {"own_boxes": review.own_boat.get(key, []), "object_boxes": review.objects.get(key, [])}
        regions = detected(path, water, teachers, exact=False, **boxes)
        outlined = (regions.objects > 0) | regions.own_boat
        assert regions.unsure is not None
        regions.unsure[unsure & ~outlined] = NOTHING_KNOWN
        # These were taken from higher up, where even a far shore lies well below the horizon.
        horizon = far_edge(water)
        yield (
            path,
            water & ~outlined,
            regions,
            replace(horizon, confident=False) if horizon and horizon.confident else None,
        )


def _write(folder: Path, photos: Iterable[Labelled]) -> None:
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    horizons = {}
    for path, water, regions, horizon in track(photos, folder.as_posix()):
        shutil.copyfile(path, folder / "images" / path.name)
        write_picture(folder / "masks" / f"{path.stem}.png", water * np.uint8(255))
        write_regions(folder, path.stem, regions)
        if horizon:
            horizons[path.name] = horizon
    write_horizons(folder, horizons)


def label(data: Path, out: Path) -> None:
    """Folders that `out` has already are left as they are. The teachers' answers are kept in `out/cache`."""
    teachers, review = Teachers(out / "cache"), read_yaml(Path(__file__).with_name("review.yaml"), Review)
    sets = {name: list_photos(data / "water" / name / "train") for name in _WATER_TEACHER}
    for name, photos in sets.items():
        if not (folder := out / "water" / name / "train").exists():
            _write(folder, _true_water(name, photos, teachers, review))
            if (points := data / "water" / name / "train" / POINTS_FILE).exists():
                shutil.copyfile(points, folder / POINTS_FILE)
    teacher = WaterTeacher(
        [
            (teachers.features(photo.path), _mask(photo), weight)
            for name, (every, weight) in _WATER_TEACHER.items()
            for photo in sets[name][::every]
        ]
    )
    for name in _UNLABELLED:
        if not (folder := out / "taught" / name).exists():
            _write(folder, _taught_water(data / "unlabelled" / name, teachers, teacher, review))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    label(Path(sys.argv[1]), Path(sys.argv[2]))
