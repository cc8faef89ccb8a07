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
