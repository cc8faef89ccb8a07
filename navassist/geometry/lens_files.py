"""The calibrations of ROS, Kalibr and OpenCV, as the keys of a camera file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from navassist.common.errors import InputError
from navassist.common.yaml_files import MAX_YAML_BYTES, read_mapping

# OpenCV has no fixed names. These are those of its samples and tutorials, in lower case and without underscores.
_MATRIX = re.compile(r"(cameramatrix|k|m|mtx|intrinsics?|intrinsicmatrix)(\d?|l|r|left|right)")
_DISTORTION = re.compile(r"(distortioncoefficients|distortioncoeffs|distortion|distcoeffs?|dist|d)(\d?|l|r|left|right)")
_SIZES = ("imagesize", "resolution", "cameraresolution", "size")
_PINHOLE = ("plumbbob", "rationalpolynomial", "radtan", "radialtangential", "brownconrady")
_FISHEYE = ("equidistant", "equi", "fisheye", "kannalabrandt", "kannalabrandt4")
_MOUNTING = ("height_m", "height_sigma_m", "pitch_deg", "roll_deg", "yaw_deg", "latency_s", "bow_outline_px")


def read_camera_keys(path: Path, index: int = 0) -> dict[str, Any]:
    """The keys of a camera file, unchecked: our own as they are, or else those of another tool's `index`th lens."""
    given = _read_xml(path) if path.suffix.lower() == ".xml" else read_mapping(path)
    try:
        lenses = _lenses(given)
        if not 0 <= index < max(len(lenses), 1):
            raise ValueError(f"has no camera {index}: it holds {max(len(lenses), 1)}, counted from 0")
        if not lenses:
            return given
        return _keys_of(lenses[index]) | {key: given[key] for key in _MOUNTING if key in given}
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def lens_keys(size: Sequence[Any], matrix: Any, model: str | None, distortion: Any) -> dict[str, Any]:
    """From a width and height, a 3 x 3 matrix, and a named model's coefficients. Raises ValueError."""
    fx, skew, cx, below, fy, cy, *last_row = _numbers(matrix, "the camera matrix", 9)
    if fx == fy == 0:
        raise ValueError("the camera matrix is all zeros: this camera was never calibrated")
    if below or last_row != [0, 0, 1] or abs(skew) > 0.005 * abs(fx):
        raise ValueError("the camera matrix is not fx, 0, cx, 0, fy, cy, 0, 0, 1")
    terms, name = _numbers(distortion, "the distortion"), _plain(model or "")
    keys = {"width": size[0], "height": size[1], "fx": fx, "fy": fy, "cx": cx, "cy": cy}
    if name in _FISHEYE:
        # Some drivers pad the four coefficients to five.
        return keys | {"distortion_model": "equidistant", "distortion": terms if any(terms[4:]) else terms[:4]}
    if not any(terms):
        return keys
    if not name and len(terms) == 4:
        raise ValueError(
            "four distortion coefficients may be a fisheye's or not: "
            "add `distortion_model: equidistant` or `distortion_model: plumb_bob`"
        )
    if name and name not in _PINHOLE:
        raise ValueError(f"the distortion model {model!r} is not plumb_bob, rational_polynomial, radtan or equidistant")
    return keys | {"distortion": terms}


def _lenses(given: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """The keys of each lens, with its matrix as `matrix` and its coefficients as `terms`."""
    keys = _plain_keys(given)
    if cameras := [_plain_keys(keys[name]) for name in sorted(keys) if re.fullmatch(r"cam\d+", name)]:
        return [_from_kalibr(camera) for camera in cameras]
    matrices = {match[2]: keys[name] for name in keys if (match := _MATRIX.fullmatch(name))}
    terms = {match[2]: keys[name] for name in keys if (match := _DISTORTION.fullmatch(name))}
    return [keys | {"matrix": matrices[side], "terms": terms.get(side)} for side in sorted(matrices)]


def _from_kalibr(camera: dict[str, Any]) -> dict[str, Any]:
    if _plain(camera.get("cameramodel") or "pinhole") != "pinhole":
        raise ValueError(f"camera_model is {camera['cameramodel']!r}; calibrate as pinhole-radtan or pinhole-equi")
    fx, fy, cx, cy = _numbers(camera.get("intrinsics"), "intrinsics", 4)
    terms = [] if camera.get("distortionmodel") == "none" else camera.get("distortioncoeffs")
    return camera | {"matrix": [fx, 0, cx, 0, fy, cy, 0, 0, 1], "terms": terms}


def _keys_of(lens: dict[str, Any]) -> dict[str, Any]:
    size = [lens.get(f"image{side}", lens.get(side)) for side in ("width", "height")]
    if None in size:
        if not (names := [name for name in _SIZES if name in lens]):
            raise ValueError("does not say what size of picture it holds for: add image_width and image_height")
        size = list(_numbers(lens[names[0]], "the picture's size", 2))
    model = "fisheye" if lens.get("fisheyemodel") in (1, "1") else lens.get("distortionmodel")
    return lens_keys(size, lens["matrix"], model and str(model), lens["terms"])


def _numbers(given: Any, name: str, count: int | None = None) -> list[float]:
    given = given.get("data") if isinstance(given, dict) else given
    if given is None:
        raise ValueError(f"{name} is missing")
    try:
        numbers = np.array(given.split() if isinstance(given, str) else given, float).ravel().tolist()
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"{name} is not a list of numbers") from None
    if count not in (None, len(numbers)):
        raise ValueError(f"{name} has {len(numbers)} numbers, not {count}")
    return numbers


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _plain_keys(given: Any) -> dict[str, Any]:
    return {_plain(key): value for key, value in given.items()} if isinstance(given, Mapping) else {}


def _read_xml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes for a camera file")
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from None
    if root.tag != "opencv_storage":
        raise InputError(f"{path}: not OpenCV's XML, which opens with <opencv_storage>")
    return {entry.tag: entry.findtext("data", entry.text or "").strip() for entry in root}
