"""`python tests/buoy_course.py DATA OUT` writes a labelled folder of real buoys that no weights were trained on."""

import shutil
import sys
from pathlib import Path

import numpy as np
import yaml

from navassist.common.pictures import read_picture
from navassist_models.labelled.regions import ONLY_WATER_KNOWN, Regions, write_regions


def write_buoy_course(data, out):
    (out / "images").mkdir(parents=True)
    for stem, boxes in yaml.safe_load((Path(__file__).parent / "perception" / "buoy_course.yaml").read_text()).items():
        photo = Path(shutil.copy(data / "unlabelled" / "buoy-course" / f"{stem}.jpg", out / "images"))
        objects, unsure = np.zeros((2, *read_picture(photo).shape[:2]), np.uint8)
        for number, (x0, y0, x1, y1) in enumerate(boxes["objects"], 1):
            objects[y0:y1, x0:x1] = number
        for x0, y0, x1, y1 in boxes["unsure"]:
            unsure[y0:y1, x0:x1] = ONLY_WATER_KNOWN
        write_regions(out, stem, Regions(objects, np.zeros_like(objects, bool), unsure))
    return out


if __name__ == "__main__":
    write_buoy_course(*map(Path, sys.argv[1:]))
