"""Intrinsics from rendered checkerboards, through lenses whose distortion is known."""

import shutil
from functools import cache

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from navassist import Camera

BARREL = Camera(width=640, height=400, fx=410, fy=408, cx=327, cy=193, distortion=[-0.25, 0.07, 0.001, -0.001])
WIDE = Camera(width=640, height=400, fx=300, fy=300, cx=318, cy=203, distortion=[0.3, 0.02, 0, 0, 0, 0.6, 0.07, 0])
PLACES = [(x, y) for y in (110, 200, 290) for x in (135, 320, 505)]
LEANS = [(25, -25), (30, 0), (20, 25), (0, -35), (-15, 20), (0, 35), (-25, -20), (-30, 5), (-20, 25)]


@cache
def rays_of(camera):
    return camera.rays(np.mgrid[: camera.height, : camera.width][::-1].transpose(1, 2, 0))


def photo(camera, place_px, lean_deg, squares=(9, 7), away=21.0):
    """A board whose middle is `away` squares from the lens."""
    middle = camera.rays(place_px)
    middle *= away / np.linalg.norm(middle)
    axes = Rotation.from_euler("xyz", [*lean_deg, 4], degrees=True).as_matrix()
    on_board = rays_of(camera) @ np.linalg.inv(np.column_stack([axes[:, :2], middle])).T
    x, y = (on_board[..., :2] / on_board[..., 2:] + np.divide(squares, 2)).transpose(2, 0, 1)
    inside = (x > 0) & (x < squares[0]) & (y > 0) & (y < squares[1]) & (on_board[..., 2] > 0)
    shade = np.where(inside, np.tanh(5 * np.sin(np.pi * x)) * np.tanh(5 * np.sin(np.pi * y)), 1.0)
    return (128 + 90 * shade + np.random.default_rng(0).normal(0, 2, x.shape)).astype(np.uint8)


def folder_of(folder, camera=BARREL, places=PLACES, leans=LEANS, **board):
    folder.mkdir()
    for index, (place, lean) in enumerate(zip(places, leans, strict=True)):
        cv2.imwrite(str(folder / f"board{index}.jpg"), photo(camera, place, lean, **board))
    return folder


@pytest.mark.parametrize(("lens", "board"), [(BARREL, {}), (WIDE, dict(squares=(8, 6), away=12.0))])
def test_the_lens_is_found_and_unusable_photos_are_named(cli, tmp_path, lens, board):
    boards = folder_of(tmp_path / "boards", lens, **board)
    cv2.imwrite(str(boards / "[sky]\n.png"), np.full((90, 90), 200, np.uint8))
    (boards / "cut.jpg").write_bytes(b"JFIF")
    shutil.copy(boards / "board1.jpg", boards / "copy.jpg")
    done = cli("calibrate", "--boards", boards, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    for said in ("[sky]\n.png: no checkerboard", "cut.jpg: damaged", "copy.jpg: the same view as board1.jpg"):
        assert said in done.stdout

    found = Camera.load(tmp_path / "out" / "camera.yaml")
    assert (found.fx, found.fy) == pytest.approx((lens.fx, lens.fy), rel=0.005)
    assert (
        np.abs(
            found.pixels(rays_of(lens)[40:361:40, 40:601:40]) - lens.pixels(rays_of(lens)[40:361:40, 40:601:40])
        ).max()
        < 2
    )
    assert found.model_fields_set == {"width", "height", "fx", "fy", "cx", "cy", "distortion"}


@pytest.mark.parametrize(
    ("views", "cause"),
    [
        (dict(places=PLACES[:4], leans=LEANS[:4]), "4 different views"),
        (dict(leans=[(2, -3)] * 9), "lean the board"),
        (dict(places=[(260 + 15 * index, 200) for index in range(9)]), "near each side"),
    ],
    ids=["few", "parallel", "central"],
)
def test_views_that_cannot_settle_the_lens_are_refused(cli, tmp_path, views, cause):
    done = cli("calibrate", "--boards", folder_of(tmp_path / "boards", **views), "--out", tmp_path / "out")
    assert (done.returncode, cause in done.stderr, (tmp_path / "out").exists()) == (2, True, False), done.stderr


def test_photos_of_two_sizes_are_refused(cli, tmp_path):
    boards = folder_of(tmp_path / "boards", places=PLACES[:1], leans=LEANS[:1])
    cv2.imwrite(str(boards / "turned.png"), np.rot90(photo(BARREL, PLACES[4], LEANS[4])))
    assert "turned.png: is 400x640" in cli("calibrate", "--boards", boards, "--out", tmp_path / "out").stderr
