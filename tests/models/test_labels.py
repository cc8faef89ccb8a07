import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from navassist.common.errors import InputError
from navassist_models.labelled import PointLabel, list_photos, read_points
from navassist_models.labelled.labelme import read_labelme, write_draft
from navassist_models.labelled.masks import read_water
from photos import canal_photo, write_photos

PICTURE, MASK = canal_photo(150, 60)
WATER = MASK > 0
SKY = ~WATER & (np.arange(160)[:, None] < 40)


def painted(water, sky=None, land=(0, 0, 0)):
    pixels = np.where(WATER[..., None], water, np.where(SKY[..., None], sky or land, land))
    return Image.fromarray(pixels.astype(np.uint8))


MASKS = {
    "ones.png": (Image.fromarray(WATER.astype(np.uint8)), None),
    "one-bit.png": (Image.fromarray(WATER), None),
    "deep.png": (Image.fromarray(WATER * np.uint16(65535)), None),
    "noisy.jpg": (Image.fromarray(MASK), None),
    "soft.png": (Image.fromarray(cv2.blur(MASK, (3, 3))), None),
    "palette.png": (painted((128, 0, 0)).quantize(), None),
    "layer.png": (painted((0, 0, 255, 100), land=(255, 255, 255, 0)), None),
    "classes.png": (painted((1, 1, 1), (2, 2, 2)), "1"),
    "named.png": (painted((0, 0, 255), (0, 255, 255), (0, 128, 0)), "Blue"),
    "named.jpg": (painted((41, 167, 224), (90, 75, 164), (247, 195, 37)), "#29a7e0"),
    "inverted.png": (Image.fromarray(~MASK), "0, 0, 0"),
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_reads_the_same_however_it_was_saved(tmp_path, name):
    image, colour = MASKS[name]
    image.save(tmp_path / name)
    wrong_px_a_column = np.count_nonzero(read_water(tmp_path / name, colour) != WATER) / 320
    assert wrong_px_a_column <= {"named.jpg": 0.5, "soft.png": 0.5}.get(name, 0)


def test_the_sky_is_never_taken_for_water_unasked(tmp_path):
    painted((1, 1, 1), (2, 2, 2)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"a\.png: it has several classes \(1, 0, 2\); name the water's with --water"):
        read_water(tmp_path / "a.png")
    assert np.array_equal(read_water(tmp_path / "a.png", "nonzero"), WATER | SKY)
    with pytest.raises(InputError, match="--water wet: not a colour"):
        read_water(tmp_path / "a.png", "wet")


def test_a_phones_photo_meets_its_mask_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "masks").mkdir()
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "IMG_1.JPG", exif=exif)
    Image.fromarray(MASK).save(tmp_path / "masks" / "IMG_1.png")
    picture, mask = list_photos(tmp_path)[0].read()
    assert picture[mask][:, 2].mean() == pytest.approx(150, abs=3)
    Image.fromarray(np.rot90(MASK)).save(tmp_path / "masks" / "IMG_1.png")
    with pytest.raises(InputError, match="160x320, but its photo is 320x160; a photo is turned as its EXIF"):
        list_photos(tmp_path)[0].read()


def shape(label, points, kind="polygon"):
    return {"label": label, "points": points, "shape_type": kind}


def labelme(folder, *shapes, **keys):
    cv2.imwrite(str(folder / "a_1.jpg"), PICTURE)
    (folder / "a_1.json").write_text(json.dumps({"shapes": shapes, "imageWidth": 320, "imageHeight": 160} | keys))
    return folder


LOWER_HALF = [[0, 80], [319, 80], [319, 159], [0, 159]]


def test_labelme_cuts_a_boat_out_of_the_water_whichever_was_drawn_first(tmp_path):
    boat, point = shape("boat", [[29, 109], [10, 100]], "rectangle"), shape("Vanishing point", [[150.5, 79]], "point")
    [photo] = list_photos(labelme(tmp_path, boat, shape("Water", LOWER_HALF), point))
    assert np.count_nonzero(photo.read()[1]) == 320 * 80 - 20 * 10
    assert (photo.point, photo.recording, photo.draft) == (PointLabel((150.5, 79), True), "a", False)
    [photo] = list_photos(labelme(tmp_path, shape("水面", LOWER_HALF), flags={"no_channel": True}), water="水面")
    assert photo.read()[1].mean() == 0.5 and photo.point == PointLabel(None, True)


@pytest.mark.parametrize(
    ("shapes", "keys", "cause"),
    [
        ([shape("watr", LOWER_HALF)], {}, "did you mean water"),
        ([shape("river", LOWER_HALF)], {}, "only river; name the water's label with --water"),
        ([shape("water", LOWER_HALF, "linestrip")], {}, "encloses nothing"),
        ([shape("vp", [[1, 2]], "point")] * 2, {}, "keep one"),
        ([shape("water", [[0, 1e30]] * 3)], {}, "not as LabelMe writes it"),
        ([shape("water", LOWER_HALF)], {"imageWidth": 640}, "the mask is 640x160"),
    ],
)
def test_a_doubtful_labelme_file_is_named(tmp_path, shapes, keys, cause):
    with pytest.raises(InputError, match=rf"a_1\.json: .*{cause}"):
        list_photos(labelme(tmp_path, *shapes, **keys))[0].read()


def test_a_photo_that_was_skipped_in_labelme_is_named(tmp_path):
    shutil.copy(labelme(tmp_path, shape("water", LOWER_HALF)) / "a_1.jpg", tmp_path / "a_2.jpg")
    with pytest.raises(InputError, match=r"no mask .* for 1 of the photos: a_2\.jpg"):
        list_photos(tmp_path)


@settings(max_examples=20)
@given(x=st.integers(0, 319), y=st.integers(20, 130), buoy=st.integers(20, 300), dry=st.booleans())
def test_a_draft_reads_back_as_the_answer_that_it_was_made_from(tmp_path_factory, x, y, buoy, dry):
    path = tmp_path_factory.getbasetemp() / "draft.json"
    water = (cv2.circle(canal_photo(x, y)[1], (buoy, 140), 9, 0, -1) > 0) & (not dry)
    write_draft(path.with_suffix(".jpg"), water, None if dry else (x, y))
    drawn = read_labelme(path)
    assert np.count_nonzero(drawn.mask((320, 160)) != water) / 320 < 0.7
    assert drawn.draft and drawn.areas is not None and drawn.point == PointLabel(None if dry else (x, y), True)
    path.write_text(path.read_text().replace('"no_water"', '"seen": true, "no_water"'))
    assert not read_labelme(path).draft


def test_a_spreadsheet_with_semicolons_a_title_and_paths(tmp_path):
    (tmp_path / "p.csv").write_text("My river\n\nImage;Kind;x;y\nC:\\river\\a_1.5.JPG;channel;410,5;146\nb.2;none\n")
    assert read_points(tmp_path / "p.csv") == {"a_1.5": PointLabel((410.5, 146), True), "b.2": PointLabel(None, True)}


def test_usvinlands_own_layout_gives_its_test_photos_only_when_named(tmp_path):
    top = tmp_path / "Water Segmentation"
    for split, size, name in (
        ("training", "640_320", "H05_1"),
        ("training", "1280_640", "X01_1"),
        ("test", "640_320", "W06_1"),
    ):
        made = write_photos(top / split / split / "made", [name], 1)
        (made / "images").rename(made.parent / f"{size}_undistorted")
        (made / "masks").rename(made.parent / f"{size}_undistorted_gt")
        shutil.rmtree(made)
    for folder, recordings in (
        (tmp_path, {"H05_1", "X01_1"}),
        (top, {"H05_1", "X01_1"}),
        (top / "training/training/640_320_undistorted", {"H05_1"}),
        (top / "test", {"W06_1"}),
    ):
        assert {photo.recording for photo in list_photos(folder) if photo.read()[1].any()} == recordings
