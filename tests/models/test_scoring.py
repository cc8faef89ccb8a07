import json
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist.common.errors import InputError
from navassist_models.description import INPUT_SIZES, SHIPPED, Description
from navassist_models.labelled import PointLabel, list_photos, read_points, recording_of
from navassist_models.percept import Percept, VanishingPoint
from navassist_models.scoring.measures import figures, measure
from photos import write_photos

EDGES = [np.linspace(0, 1, 16).tolist()] * 2
HEADER = "image,kind,x,y,confidence\n"


def half_water(folder, label, size=(1280, 400)):
    for part, suffix, value in (("images", "jpg", 255), ("masks", "png", 1)):
        (folder / part).mkdir()
        picture = np.zeros(size[::-1], np.uint8)
        picture[size[1] // 2 :] = value
        cv2.imwrite(str(folder / part / f"r_1.{suffix}"), picture)
    (folder / "vanishing_points.csv").write_text(f"{HEADER}r_1.jpg,{label},high\n")
    return list_photos(folder)[0]


def answer(first_wet_row, point):
    logits = np.repeat(np.arange(400, dtype=np.float32)[:, None] - first_wet_row + 0.5, 8, axis=1)
    return lambda picture: Percept(logits, point and VanishingPoint(*point, 1.0))


def test_figures_of_an_edge_forty_rows_too_high(tmp_path):
    photo = half_water(tmp_path, "channel,639.5,200")
    point = (639.5 + 640 * math.tan(math.radians(3)), 200)
    result = figures([measure(photo, answer(160, point), EDGES, 90, 0)])
    assert result["edge_error_px"] == 20
    assert result["land_called_water"] == 20
    assert result["pixel_accuracy"] == result["mpa"] == 90
    assert result["miou"] == pytest.approx(50 * (160 / 200 + 200 / 240), abs=0.01)
    assert result["dice"] == pytest.approx(100 * 400 / 440, abs=0.01)
    assert result["median_error_deg"] == pytest.approx(3, abs=0.01)
    assert result["turn_error_deg"] == pytest.approx(7.5), "a point that never moves misses turns of 5 and 10 degrees"
    assert (result["cell_accuracy"], result["within_5_deg"]) == (100, 100)


def test_a_missed_point_counts_as_ninety_degrees(tmp_path):
    result = figures([measure(half_water(tmp_path, "channel,600,200"), answer(200, None), EDGES, 90, 0)])
    assert (result["median_error_deg"], result["missed_points"], result["miou"]) == (90, 1, 100)


def test_a_false_point_is_counted_and_degrees_are_never_guessed(tmp_path):
    result = figures([measure(half_water(tmp_path, "none,,"), answer(200, (5, 5)), EDGES, None, 0)])
    assert (result["false_points"], result["non_channels"], result["median_error_deg"]) == (1, 1, None)


@given(
    x=st.floats(-100, 5000),
    y=st.floats(-100, 5000),
    ending=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
    gap=st.sampled_from(["", " "]),
)
def test_points_read_the_same_however_they_were_saved(tmp_path_factory, x, y, ending, mark, gap):
    path = tmp_path_factory.getbasetemp() / "points.csv"
    lines = ["Kind,Image,X,Y", "", f"channel,fjørd_1.jpg,{x!r},{y!r}", "NONE,b.jpg,,", ",,,", "unsure,c.jpg"]
    path.write_bytes((mark + ending.join(lines).replace(",", f",{gap}")).encode())
    assert read_points(path) == {"fjørd_1": PointLabel((x, y), True), "b": PointLabel(None, True), "c": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image|kind|x|y\n", "with commas"),
        (HEADER + "a.jpg,chanel,1,2,high\n", "line 2: kind is 'chanel'"),
        (HEADER + "a.jpg,channel,1,5,2,5,high\n", "line 2: more values"),
        (HEADER + "a.jpg,channel,nan,2,high\n", "finite"),
        (HEADER + "a.jpg,none,,,high\na.jpg,channel,1,2,high\n", "line 3: a.jpg has another label"),
    ],
)
def test_bad_points_are_named(tmp_path, text, cause):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_points(tmp_path / "points.csv")


def test_recordings_are_named_by_the_photo_or_else_by_its_set(tmp_path):
    names = ["H05_1_0000000550.jpg", "tes_1003.0.jpg", "old_00000090L.jpg", "0001.jpg"]
    found = [recording_of(tmp_path / "mastr" / "train" / "images" / name) for name in names]
    assert found == ["H05_1", "tes", "old", "mastr/train"]


def test_a_missing_or_misshapen_mask_is_named(cli, tmp_path):
    folder = write_photos(tmp_path / "set")
    cv2.imwrite(str(folder / "masks" / "a_1.png"), np.zeros((10, 10), np.uint8))
    assert "a_1.png: the mask is 10x10, but its photo is 320x160" in cli("score", folder).stderr
    (folder / "masks" / "a_1.png").unlink()
    result = cli("score", folder)
    assert result.returncode == 2 and "no mask for 1 of the photos: a_1.jpg" in result.stderr


def test_the_table_shows_a_recordings_name_as_it_is(cli, tmp_path):
    result = cli("score", write_photos(tmp_path / "set", ["[red]x"], 1), "--sheet", tmp_path / "worst.png")
    assert "[red]x" in result.stdout and "need --hfov" in result.stdout


def test_rs_unet_has_the_papers_parameters():
    pytest.importorskip("torch")
    from navassist_models.networks import build

    network = build(Description(architecture="rs_unet", size=INPUT_SIZES["rs_unet"]))
    assert round(sum(value.numel() for value in network.parameters()) / 1e6, 2) == 23.66


@pytest.mark.parametrize(("name", "limit_mb"), [("paper/rs_unet", 24), ("paper/alexnet", 8), ("fast/fast", 13)])
def test_shipped_weights_are_small_enough_and_have_a_card(name, limit_mb):
    assert (SHIPPED / f"{name}.onnx").stat().st_size <= limit_mb * 1e6
    assert "terms" in (SHIPPED / f"{name}.md").read_text().lower()


@pytest.mark.parametrize(("models", "miou", "median_deg"), [("fast", 98.5, 0.6), ("paper", 98.0, 3.0)])
def test_shipped_weights_on_real_test_photos(cli, real_data, tmp_path, models, miou, median_deg):
    folder = real_data / "water" / "usvinland" / "test"
    if models == "paper":
        # A fifth of the photos, as these networks are ten times as slow.
        whole, folder = folder, tmp_path / "some"
        (folder / "images").mkdir(parents=True)
        for name in ("masks", "vanishing_points.csv"):
            (folder / name).symlink_to(whole / name)
        for path in sorted((whole / "images").iterdir())[::5]:
            (folder / "images" / path.name).symlink_to(path)
    scores = json.loads(cli("score", folder, "--models", models, "--json", "--sheet", tmp_path / "worst.jpg").stdout)
    assert scores["seen"] is None
    assert scores["unseen"]["miou"] >= miou and scores["unseen"]["median_error_deg"] <= median_deg
    assert scores["unseen"]["false_points"] <= scores["unseen"]["non_channels"] / 2
