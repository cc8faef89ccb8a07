"""Small labelled folders: a straight canal between brown banks, whose point wanders."""

import cv2
import numpy as np


def canal_photo(x, y, size=(320, 160), seed=0):
    columns, rows = size
    mask = np.zeros((rows, columns), np.uint8)
    cv2.fillPoly(mask, [np.array([[x, y], [x + 2 * columns, 2 * rows], [x - 2 * columns, 2 * rows]])], 255)
    picture = np.where(mask[..., None] > 0, (150, 110, 60), (50, 90, 130))
    noise = np.random.default_rng(seed).normal(0, 6, picture.shape)
    return np.clip(picture + noise, 0, 255).astype(np.uint8), mask


def write_photos(folder, recordings=("a", "b"), count=4, size=(320, 160)):
    (folder / "images").mkdir(parents=True)
    (folder / "masks").mkdir()
    lines = ["image,kind,x,y,confidence"]
    for recording in recordings:
        for index in range(count):
            x, y = size[0] // 3 + 20 * index, size[1] // 3 + 4 * index
            picture, mask = canal_photo(x, y, size, index)
            cv2.imwrite(str(folder / "images" / f"{recording}_{index}.jpg"), picture)
            cv2.imwrite(str(folder / "masks" / f"{recording}_{index}.png"), mask)
            lines.append(f"{recording}_{index}.jpg,channel,{x},{y},high")
    (folder / "vanishing_points.csv").write_text("\n".join(lines) + "\n")
    return folder


def write_lakes(folder, count=4):
    """Open water under a tilted horizon, with a red float in it."""
    for part in ("images", "masks", "objects", "own_boat"):
        (folder / part).mkdir(parents=True)
    lines = ["image,y_left,y_right"]
    y, x = np.mgrid[:320, :640]
    for index in range(count):
        left, right = 110 + 10 * index, 150 - 8 * index
        afloat, bow = np.hypot(x - 60, y - 230) < 15, y > 295 + abs(x - 320) * (index == 0) + 99 * (index > 0)
        water = (y > left + (right - left) * x / 639) & ~afloat & ~bow
        picture = np.select([afloat[..., None], water[..., None]], [(30, 30, 220), (150, 110, 60)], (200, 200, 200))
        cv2.imwrite(str(folder / "images" / f"lake_{index}.png"), picture.astype(np.uint8))
        for part, plane in (("masks", water), ("objects", afloat), ("own_boat", bow)):
            cv2.imwrite(str(folder / part / f"lake_{index}.png"), plane * np.uint8(255))
        lines.append(f"lake_{index}.png,{left},{right}")
    (folder / "horizons.csv").write_text("\n".join(lines) + "\n")
    return folder
