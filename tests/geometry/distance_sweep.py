"""Prints the errors of the distances from exact masks of random canals: python tests/geometry/distance_sweep.py"""

import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from canal import Canal, advise, rig

KINDS = ("straight", "bend", "bend ahead", "boat and post", "dead end")
SIZES = ((640, 320), (640, 360), (640, 480), (1280, 720))


def draw(kind, random):
    between, side = random.uniform, random.choice([-1, 1])
    width, height = SIZES[random.integers(len(SIZES))]
    camera = rig(
        width=width,
        height=height,
        hfov_deg=between(60, 100),
        height_m=between(0.4, 2.5),
        pitch_deg=between(0, 14),
        roll_deg=between(-8, 8),
        yaw_deg=between(-8, 8),
        distortion=[-0.15, 0.03, 0.001, 0] if random.random() < 0.2 else [],
    )
    if kind == "straight":
        return camera, Canal(between(1, 10), between(1, 10), between(-18, 18))
    canal = Canal(between(2, 7), between(3, 7), between(-9, 9))
    if kind.startswith("bend"):
        canal.radius_m = side * math.exp(between(math.log(30), math.log(400)))
        canal.bend_from_m = between(25, 50) if kind == "bend ahead" else -math.inf
    elif kind == "dead end":
        canal.end_m = between(20, 40)
    else:
        stern_m, post_m = between(5, 20), -0.7 * canal.port_m
        boat = (stern_m, stern_m + between(3, 7), canal.starboard_m - between(1, 2), canal.starboard_m)
        canal.boxes = (boat, (9, 9.3, post_m, post_m + 0.25))
    return camera, canal


def main():
    random, pairs = np.random.default_rng(11), defaultdict(list)
    for kind in KINDS * 100:
        camera, canal = draw(kind, random)
        mask = canal.mask(camera)
        advice = advise(camera, mask)
        pairs[kind] += [(advice.port_m, canal.port_m), (advice.starboard_m, canal.starboard_m)]
        if kind == "straight":
            unpitched = advise(camera.model_copy(update={"pitch_deg": None}), mask)
            pairs["straight, pitch estimated"] += [
                (unpitched.port_m, canal.port_m),
                (unpitched.starboard_m, canal.starboard_m),
            ]
            across_m = canal.starboard_m if canal.heading_deg > 0 else -canal.port_m
            pairs["straight, ahead"].append((advice.ahead_m, across_m / math.sin(math.radians(canal.heading_deg))))
    print("| Canal | Distances | `null` | Median | 95th percentile | Worst | Over 3 % |\n" + "|---" * 7 + "|")
    for kind, both in pairs.items():
        errors = np.array([100 * abs(found / true - 1) for found, true in both if found])
        figures = " | ".join(f"{error:.2f} %" for error in np.percentile(errors, [50, 95, 100]))
        print(f"| {kind} | {len(both)} | {len(both) - len(errors)} | {figures} | {(errors > 3).sum()} |")


if __name__ == "__main__":
    main()
