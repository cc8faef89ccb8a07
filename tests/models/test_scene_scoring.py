import math

import cv2
import numpy as np
import pytest

from navassist.common.errors import InputError
from navassist_models.labelled import list_photos
from navassist_models.labelled.horizons import HorizonLabel
from navassist_models.labelling.horizon import far_edge
from navassist_models.percept import Detection, Horizon, Percept
from navassist_models.scoring.measures import figures, measure

EDGES = [np.linspace(0, 1, 16).tolist()] * 2
NOTHING = np.full((4, 4), -1, np.float32)


@pytest.fixture
def folder(tmp_path):
    picture = np.zeros((320, 640), np.uint8)
    picture[130:] = 255
    for part in ("images", "objects", "unsure"):
        (tmp_path / part).mkdir()
    for stem in ("lake_1", "lake_2"):
        cv2.imwrite(str(tmp_path / "images" / f"{stem}.png"), picture)
    return tmp_path


def scored(folder, percept_of, hfov_deg=None):
    return figures([measure(photo, percept_of, EDGES, hfov_deg, 0) for photo in list_photos(folder)[:1]])


@pytest.mark.parametrize(
    "colours", [[(1, 1, 1), (2, 2, 2), (9, 9, 9)], [(255, 255, 255)] * 3, [(0, 0, 128), (0, 128, 0), (7, 0, 0)]]
)
def test_recall_by_size_and_false_objects_however_the_objects_are_painted(folder, colours):
    objects, unsure = np.zeros((320, 640, 3), np.uint8), np.zeros((320, 640), np.uint8)
    objects[200:205, 10:15], objects[200:210, 100:110], objects[150:250, 300:400] = colours
    unsure[:, 600:] = 128
    cv2.imwrite(str(folder / "objects/lake_1.png"), objects)
    cv2.imwrite(str(folder / "unsure/lake_1.png"), unsure)
    right, piece, false, unsure = (
        (99.5, 199.5, 109.5, 211.5),
        (310, 160, 320, 170),
        (500, 200, 510, 210),
        (610, 9, 620, 19),
    )
    percept = Percept(NOTHING, None, tuple(Detection(box, None, 1) for box in (right, piece, false, unsure)))
    result = scored(folder, lambda picture: percept)
    assert [result[f"recall_{size}_px"] for size in ("under_8", "8_to_16", "16_to_32", "over_32")] == [0, 100, None, 0]
    assert (result["objects"], result["recall"], result["false_objects"], result["foot_error_px"]) == (3, 50, 1, 2)
    assert not list_photos(folder)[1].regions((320, 640)).objects.any()


def test_labels_of_another_size_or_for_other_photos_are_named(folder):
    cv2.imwrite(str(folder / "objects/lake_1.png"), np.ones((10, 20), np.uint8))
    with pytest.raises(InputError, match=r"objects/lake_1\.png: the mask is 20x10"):
        list_photos(folder)[0].regions((320, 640))
    (folder / "horizons.csv").write_text("image,y_left,y_right\nlake_1.png,high,3\n")
    with pytest.raises(InputError, match="line 2: y_left is 'high'"):
        list_photos(folder)
    (folder / "horizons.csv").write_text("image,y_left,y_right\npond_1.png,1,3\n")
    with pytest.raises(InputError, match="it names pond_1"):
        list_photos(folder)


def test_the_horizon_is_measured_in_degrees_and_a_constant_one_fails_to_follow_the_tilts(folder):
    (folder / "horizons.csv").write_text("Image;y_left;y_right\nlake_1.png;129,5;129,5\n")

    def following(picture):
        left, right = (picture[:, column, 0].argmax() - 1 + 8 for column in (0, -1))
        return Percept(NOTHING, None, (), NOTHING, Horizon(left, right, 6))

    result = scored(folder, following, 90)
    assert result["horizon_median_deg"] == pytest.approx(math.degrees(8 / (1.4 * 320)), abs=0.15)
    assert result["tilt_error_deg"] < 0.15 and result["horizon_roll_deg"] < 0.15 and result["within_2_sigma"] == 100
    constant = scored(folder, lambda picture: Percept(NOTHING, None, (), NOTHING, Horizon(117.5, 117.5, 1)), 90)
    assert constant["tilt_error_deg"] == pytest.approx(3, abs=0.05) and constant["within_2_sigma"] == 20
    assert scored(folder, lambda picture: Percept(NOTHING, None, (), NOTHING), 90)["horizon_median_deg"] == 90


def test_a_far_shore_gives_a_label_past_a_near_boat_and_a_canal_gives_none():
    y, x = np.mgrid[:320, :640]
    lake = (y > 100 + 0.1 * x) & ~((abs(x - 200) < 60) & (y < 200))
    label = far_edge(lake)
    assert label.rows_px == pytest.approx(HorizonLabel(100, 132, 164).rows_px, abs=0.7)
    assert far_edge(y > 100 + 0.6 * abs(x - 320)) is None
