"""Finding the photos of a labelled folder, and the labels that go with each."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures
from navassist_models.labelled.horizons import HORIZONS_FILE, read_horizons
from navassist_models.labelled.labelme import read_labelme
from navassist_models.labelled.photo import Photo
from navassist_models.labelled.points import POINTS_FILE, PointLabel, read_points
from navassist_models.labelled.regions import OBJECTS, OWN_BOAT, UNSURE
from navassist_models.labelled.table import Label

_USVINLAND = ("640_320_undistorted", "1280_640_undistorted")
_USVINLAND_PARENTS = (".", "training", "training/training", "Water Segmentation/training/training")
_LABELME_FOLDERS = ("labels", "annotations")


def recording_of(path: Path) -> str:
    """A photo's name without its frame number; for a bare number, the names of its set's folders."""
    name = re.sub(r"[ _-]?\d+(\.\d+)?[LR]?$", "", path.stem)
    folders = path.absolute().parts[:-1]
    return name or "/".join(folders[-3:-1] if folders[-1] == "images" else folders[-2:])


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _key(stem: str) -> str:
    """macOS stores an accent apart from its letter, and spreadsheets do not."""
    return unicodedata.normalize("NFC", stem)


def _by_stem(paths: Iterable[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(_key(path.stem), path)) != path:
            raise InputError(f"{other} and {path}: labels go by the name without its ending, so keep one of them")
    return found


def _parts(folder: Path) -> list[tuple[Path, Path]]:
    """Each folder of photos, with where its masks would be. From USVInland's top, only its training photos."""
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    if (folder / "images").is_dir():
        return [(folder / "images", folder / "masks")]
    if folder.name in _USVINLAND:
        return [(folder, folder.with_name(f"{folder.name}_gt"))]
    for parent in ("test",) * (folder.name == "test") + _USVINLAND_PARENTS:
        if sizes := [name for name in _USVINLAND if (folder / parent / name).is_dir()]:
            return [(folder / parent / name, folder / parent / f"{name}_gt") for name in sizes]
    return [(folder, folder / "masks")]


def photo_paths(folder: Path) -> list[Path]:
    """The photos alone, whatever their labels."""
    paths = [path for images, _ in _parts(folder) for path in list_pictures(images)]
    if not paths:
        raise InputError(f"{folder}: no photos, in it or in a folder named images")
    return paths


def _labelme_files(folder: Path, images: Path, photos: dict[str, Path]) -> dict[str, Path]:
    places = [place for place in {images, *(folder / name for name in _LABELME_FOLDERS)} if place.is_dir()]
    files = (path for place in sorted(places) for path in place.iterdir() if path.suffix.lower() == ".json")
    return _by_stem(path for path in files if _key(path.stem) in photos)


def _labelled(
    folder: Path, images: Path, masks: Path, points: dict[str, PointLabel | None], water: str | None
) -> dict[str, Photo]:
    paths = _by_stem(list_pictures(images))
    # Mask pictures overrule polygons, being what is made from them.
    files = _labelme_files(folder, images, paths)
    drawn = {stem: read_labelme(path, water, points_only=masks.is_dir()) for stem, path in files.items()}
    mask_paths = {stem: each.path for stem, each in drawn.items() if each.areas is not None}
    mask_paths |= _by_stem(list_pictures(masks)) if masks.is_dir() else {}
    missing = [path.name for stem, path in paths.items() if stem not in mask_paths]
    if missing and (mask_paths or masks.is_dir()):
        where, what = (masks, "mask") if masks.is_dir() else (images, "mask (a LabelMe water polygon)")
        raise InputError(f"{where}: no {what} for {len(missing)} of the photos: {some(missing)}")
    photos = {}
    for stem, path in paths.items():
        each = drawn.get(stem)
        point = points.get(stem, each.point if each else None)
        photos[stem] = Photo(path, recording_of(path), mask_paths.get(stem), point, water, bool(each and each.draft))
    return photos


def _table(path: Path, read: Callable[[Path], dict[str, Label]], photos: Sequence[Path]) -> dict[str, Label]:
    labels = {_key(stem): label for stem, label in read(path).items()} if path.exists() else {}
    _require_some(path, labels.keys(), photos)
    return labels


def _require_some(path: Path, named: Iterable[str], photos: Sequence[Path]) -> None:
    """Labels for none of the photos are misnamed."""
    named, stems = list(named), list(dict.fromkeys(_key(photo.stem) for photo in photos))
    if named and not set(named) & set(stems):
        raise InputError(f"{path}: it names {some(named)}, but the photos are {some(stems)}")


def list_photos(folder: Path, water: str | None = None) -> list[Photo]:
    """The photos of a labelled folder. If any has a mask, all need one. `water` is its colour or LabelMe label."""
    paths = photo_paths(folder)
    points, horizons = (
        _table(folder / POINTS_FILE, read_points, paths),
        _table(folder / HORIZONS_FILE, read_horizons, paths),
    )
    regions = {
        name: _by_stem(list_pictures(folder / name)) for name in (OBJECTS, OWN_BOAT, UNSURE) if (folder / name).is_dir()
    }
    for name, files in regions.items():
        _require_some(folder / name, files, paths)
    photos: dict[str, Photo] = {}
    for images, masks in _parts(folder):
        photos = _labelled(folder, images, masks, points, water) | photos
    return [
        replace(
            photo, horizon=horizons.get(stem), region_paths={name: files.get(stem) for name, files in regions.items()}
        )
        for stem, photo in photos.items()
    ]
