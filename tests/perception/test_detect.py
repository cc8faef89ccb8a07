import json

import cv2
import numpy as np

from navassist.perception.networks import load_networks
from navassist_models.drawing import water_mask
from navassist_models.labelled import list_photos
from photos import canal_photo


def test_detect_writes_a_mask_an_overlay_and_a_line_for_each_still_it_can_read(cli, tmp_path):
    stills, out = tmp_path / "stills", tmp_path / "out"
    stills.mkdir()
    cv2.imwrite(str(stills / "wide.PNG"), canal_photo(300, 100, (800, 300))[0])
    cv2.imwrite(str(stills / "black.jpg"), np.zeros((90, 120), np.uint8))
    (stills / "broken.jpg").write_bytes(b"not a picture")
    result = cli("detect", stills, "--out", out)
    assert result.returncode == 2 and "broken.jpg: damaged" in result.stderr
    lines = [json.loads(line) for line in (out / "detections.jsonl").read_text().splitlines()]
    assert [line["image"] for line in lines] == ["black.jpg", "wide.PNG"]
    assert lines[0]["vanishing_point_px"] is None
    wide, black = (cv2.imread(str(out / "masks" / f"{name}.png"), cv2.IMREAD_UNCHANGED) for name in ("wide", "black"))
    assert wide.shape == (300, 800) and set(np.unique(wide)) <= {0, 255}
    assert black.shape == (90, 120) and not black.any()
    assert cv2.imread(str(out / "overlays" / "wide.jpg")).shape == (300, 800, 3)


def test_detect_overwrites_nothing(cli, tmp_path):
    for name in ("a.jpg", "a.png"):
        cv2.imwrite(str(tmp_path / name), np.zeros((8, 8), np.uint8))
    assert "would both write masks/a.png" in cli("detect", tmp_path, "--out", tmp_path / "out").stderr
    assert "never overwritten" in cli("detect", tmp_path / "a.jpg", "--out", tmp_path).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jpg", "a.png"]


def test_picked_frames_differ_can_be_seen_and_read_back_as_labels(cli, tmp_path):
    voyage, out = tmp_path / "tuesday", tmp_path / "out"
    voyage.mkdir()
    pictures = [canal_photo(100, 60)[0]] * 3 + [canal_photo(240, 80)[0], np.zeros((160, 320, 3), np.uint8)]
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(voyage / f"{index}.png"), picture)
    assert "Wrote 2 frames" in cli("detect", voyage, "--pick", 4, "--out", out).stdout
    photos = list_photos(out)
    assert [(photo.path.stem, photo.recording, photo.draft) for photo in photos] == [
        ("tuesday_0", "tuesday", True),
        ("tuesday_3", "tuesday", True),
    ]
    picture, drafted = photos[0].read()
    assert (
        np.mean(drafted == water_mask(load_networks("fast", "cpu", 1).predict(picture).water_logits, picture.shape))
        > 0.98
    )
