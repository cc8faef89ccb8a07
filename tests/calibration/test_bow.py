"""The own bow's outline, in made-up clips and on real voyages."""

import cv2
import numpy as np
import pytest

from canal import Canal, rig
from navassist import Frame
from navassist.calibration.bow import BowFinder
from navassist.calibration.finding import Undetermined
from navassist.common.pictures import list_pictures, read_mask, read_picture
from navassist.perception.networks import load_networks

CAMERA = rig(width=320, height=160)
BOW = [[(100, 160), (150, 110), (175, 110), (220, 160)]]
HULLS = [[(0, 125), (50, 120), (70, 160), (0, 160)], [(320, 125), (270, 120), (250, 160), (320, 160)]]


def filled(polygons, shape=(160, 320)):
    return cv2.fillPoly(np.zeros(shape, np.uint8), [np.round(each).astype(np.int32) for each in polygons], 1) > 0


def outline_of(boat, canal=Canal(), taken_for_water=False, moving=True, paint=(220, 220, 220)):  # noqa: B008
    finder, random, water = BowFinder(320, 160), np.random.default_rng(0), canal.mask(CAMERA)
    shore = random.integers(60, size=water.shape)
    for _ in range(30):
        changing = random.integers(60, size=water.shape)
        grey = np.where(water, 110 + changing, changing if moving else shore)
        called_water = water | boat if taken_for_water else water & ~boat
        finder.add(np.where(boat[..., None], paint, grey[..., None]).astype(np.uint8), called_water - np.float32(0.5))
    return finder.outline()


@pytest.mark.parametrize("taken_for_water", [False, True])
@pytest.mark.parametrize("polygons", [BOW, HULLS], ids=["bow", "catamaran"])
def test_the_outline_covers_the_boat_and_little_water(polygons, taken_for_water):
    boat = filled(polygons)
    found = filled([outline_of(boat, taken_for_water=taken_for_water)])
    assert found[boat].mean() > 0.98 and found.sum() < 1.15 * boat.sum()


def test_a_bow_as_light_as_the_water_is_found_by_its_colour():
    boat = filled(BOW)
    assert filled([outline_of(boat, taken_for_water=True, paint=(80, 140, 200))])[boat].mean() > 0.95


@pytest.mark.parametrize("canal", [Canal(), Canal(5, 0.5)])
def test_a_bank_is_no_bow_even_when_it_fills_a_corner(canal):
    assert outline_of(filled([]), canal) == ()


def test_a_moored_boat_cannot_tell_its_bow_from_a_jetty():
    assert isinstance(outline_of(filled(BOW), moving=False), Undetermined)


def real_outline(paths):
    networks, finder = load_networks("fast", "cpu", threads=1), BowFinder(*read_picture(paths[0]).shape[1::-1])
    for path in paths:
        finder.add(picture := read_picture(path), networks(Frame(picture, 0.0)).water_logits)
    return finder.outline()


@pytest.mark.parametrize("voyage", ["channel", "dock", "open"])
def test_a_real_bow(real_data, voyage):
    folder = real_data / "water/tampere/train"
    paths = [path for path in list_pictures(folder / "images") if path.name.startswith(voyage)][::5]
    ever_water = np.any([read_mask(folder / "masks" / f"{path.stem}.png") for path in paths], axis=0)
    boat, found = (each[125:-10, 10:-10] for each in (~ever_water, filled([real_outline(paths)], ever_water.shape)))
    assert found[boat].mean() > 0.98 and found.sum() < 1.1 * boat.sum()


@pytest.mark.parametrize("recording", ["H05_2", "N02_6", "W06_3", "X31_1"])
def test_no_bow_is_found_where_none_is_in_view(real_data, recording):
    paths = list_pictures(real_data / "water/usvinland/train/images")
    assert real_outline([path for path in paths if path.name.startswith(recording)]) == ()
