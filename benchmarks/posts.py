"""How often a thin post in front of a bank is given its foot: `python benchmarks/posts.py [MODELS]`. Simulation."""

import math
import sys

import numpy as np

from navassist.geometry.camera import Camera
from navassist.perception.networks import load_networks
from navassist_models.labelled.regions import Regions
from navassist_sim.render import Pose, Renderer
from navassist_sim.world import Banks, Waterway, World
from navassist_sim.world.specs import WEATHERS, Post

CAMERA = Camera(width=640, height=320, hfov_deg=72, height_m=1, pitch_deg=9)
WORLDS, FRAMES, RANGE_M, WITHIN_PX = 30, 5, 12, 4


def main(models: str = "fast", first_seed: int = 0) -> None:
    networks, found = load_networks(models), {weather: [] for weather in WEATHERS}
    for seed in range(first_seed, first_seed + WORLDS):
        rng, weather = np.random.default_rng(seed), WEATHERS[seed % len(WEATHERS)]
        post = Post(kind="post", at_m=40, offset_m=rng.choice([-1, 1]) * rng.uniform(2, 4.5), diameter_m=0.12)
        world = World(Waterway(centreline_m=[(0, 0), (0, 200)], width_m=12), Banks(), [post], seed)
        renderer = Renderer(world, CAMERA, weather, seed)
        for _ in range(FRAMES):
            east_m = rng.uniform(-1, 1)
            north_m = post.at_m - math.sqrt(RANGE_M**2 - (post.offset_m - east_m) ** 2)
            view = renderer.render(Pose(east_m, north_m, *np.radians(rng.normal(0, (3, 1, 2)))), rng.uniform(0, 60))
            [(left, _, right, foot)] = Regions(view.objects, view.own_boat).boxes().values()
            boxes = [each.box_px for each in networks.predict(view.picture).objects]
            found[weather].append(
                any(
                    x0 < right and x1 > left and x1 - x0 < 25 and abs(y1 - foot) <= WITHIN_PX for x0, _, x1, y1 in boxes
                )
            )
    for name, hits in (*found.items(), ("all", np.concatenate(list(found.values())))):
        print(f"{name:9}{100 * np.mean(hits):5.1f} % of {len(hits)}")


if __name__ == "__main__":
    main(*sys.argv[1:2], *map(int, sys.argv[2:3]))
