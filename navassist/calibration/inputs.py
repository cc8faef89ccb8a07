"""What the user hands to a calibration, checked."""

from pathlib import Path

from navassist.calibration.finding import Found
from navassist.calibration.lens import LENS_KEYS
from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures
from navassist.geometry.camera import Camera
from navassist.voyages.camera_choice import choose_camera

MAX_PHOTOS = 200
_WIDTH_ERROR = 0.02


def given_camera(
    own: Camera | None, name: str | None, index: int | None, hfov_deg: float | None, height_m: float | None
) -> Camera:
    """As for a replay, but a clip's own camera lends only its lens: its mounting is what is to be found."""
    lens = own and Camera(**own.model_dump(include=LENS_KEYS))
    camera = choose_camera(lens, name, index=index, hfov_deg=hfov_deg, height_m=height_m)
    # The doubt in a file's height is not that of a height measured since.
    return camera if height_m is None else camera.model_copy(update={"height_sigma_m": None})


def measured_width(width_m: float | None, sigma_m: float | None) -> Found | None:
    if width_m is None:
        if sigma_m is not None:
            raise InputError("--reach-width-sigma: needs --reach-width")
        return None
    if not 1 <= width_m <= 200:
        raise InputError(f"--reach-width: {width_m:g} is not between 1 and 200 metres")
    if sigma_m is not None and not 0 <= sigma_m < width_m:
        raise InputError(f"--reach-width-sigma: {sigma_m:g} is not between 0 and the width")
    return Found(width_m, _WIDTH_ERROR * width_m if sigma_m is None else sigma_m)


def board_photos(folder: Path) -> list[Path]:
    photos = list_pictures(folder)
    if not 0 < len(photos) <= MAX_PHOTOS:
        raise InputError(f"{folder}: holds {len(photos)} pictures; give about 15 photos, and at most {MAX_PHOTOS}")
    return photos
