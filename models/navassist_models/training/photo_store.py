"""A recipe's photos, held on the training device."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import torch
from torch import Tensor

from navassist_models.labelled import Photo
from navassist_models.labelled.regions import OBJECTS, ONLY_WATER_KNOWN
from navassist_models.training.mix import Mix
from navassist_models.training.recipe import PhotoSet

STORED_SIZE = (320, 640)
LOW_CONFIDENCE_WEIGHT = 0.25


class PhotoStore:
    """One row a photo in each tensor. Positions are shares of the frame."""

    def __init__(self, mix: Mix, size: tuple[int, int], device: torch.device, scene: bool = False) -> None:
        """`size` is the network's. For a small one the photos are halved, as sampling them whole would alias."""
        halved = all(2 * wanted <= stored for wanted, stored in zip(size, STORED_SIZE, strict=True))
        self.size = (STORED_SIZE[0] // 2, STORED_SIZE[1] // 2) if halved else STORED_SIZE
        entries = []
        odds = []
        for photo_set, photos in mix:
            entries += [(photo, photo_set) for photo in photos]
            odds += [photo_set.share / len(photos)] * len(photos)
        self.recordings = tuple(sorted({photo.recording for photo, _ in entries}))
        self.odds = torch.tensor(odds, device=device)
        self.planes = torch.empty(len(entries), 7 if scene else 5, *self.size, dtype=torch.uint8, device=device)
        """Blue, green, red, water and how unsure that is; for the `scene` heads also objects and the own boat."""
        with ThreadPoolExecutor() as pool:
            rows = list(pool.map(self._load, range(len(entries)), *zip(*entries, strict=True)))
        labels = torch.tensor(rows, dtype=torch.float32, device=device)
        self.point = labels[:, :2]
        self.channel, self.label_weight, self.aspect, self.masked, self.border = labels[:, 2:7].T
        self.horizon, self.horizon_weight = labels[:, 7:10], labels[:, 10]
        """Its rows at the left edge, the middle and the right edge."""

    def __len__(self) -> int:
        return len(self.planes)

    def _load(self, index: int, photo: Photo, photo_set: PhotoSet) -> list[float]:
        picture, mask = photo.read()
        rows, columns = picture.shape[:2]
        water = np.zeros((rows, columns), np.uint8) if mask is None else mask.astype(np.uint8) * np.uint8(255)
        method = cv2.INTER_AREA if columns >= self.size[1] else cv2.INTER_LINEAR
        regions = photo.regions(picture.shape)
        unsure = np.zeros_like(water) if regions.unsure is None else regions.unsure
        if OBJECTS not in photo.region_paths and not photo_set.dry:
            # Masks of water pass over small things, so not even their water is known to be empty.
            unsure = np.maximum(unsure, ~regions.own_boat * np.uint8(ONLY_WATER_KNOWN))
        labels = np.dstack([water, unsure, (regions.objects > 0) * np.uint8(255), regions.own_boat * np.uint8(255)])
        planes = np.dstack([cv2.resize(each, self.size[::-1], interpolation=method) for each in (picture, labels)])
        self.planes[index] = torch.from_numpy(planes).permute(2, 0, 1)[: self.planes.shape[1]]
        xy_px = photo.point.xy_px if photo.point else None
        x, y = ((xy_px[0] + 0.5) / columns, (xy_px[1] + 0.5) / rows) if xy_px else (0.5, 0.5)
        weight = LOW_CONFIDENCE_WEIGHT if photo.point or photo_set.no_channel else 0
        weight = 1 if photo.point and photo.point.confident else weight
        masked = mask is not None or photo_set.dry
        horizon = [0.5, 0.5, 0.5, 0.0]
        if label := photo.horizon:
            horizon = [*((row + 0.5) / rows for row in label.rows_px), 1 if label.confident else LOW_CONFIDENCE_WEIGHT]
        return [x, y, xy_px is not None, weight, columns / rows, masked, photo_set.ignore_border_px / 640, *horizon]

    def draw(self, count: int, views: int) -> Tensor:
        """Random photos in the recipe's proportions, each `views` times running."""
        return torch.multinomial(self.odds, -(-count // views), replacement=True).repeat_interleave(views)[:count]

    def cell_edges(self, cells: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Quantiles of the labelled points and their mirror images, in x and in y."""
        even = np.linspace(0, 1, cells + 1)
        points = self.point[self.channel > 0].clamp(0, 1).cpu().numpy()
        edges = np.tile(even, (2, 1))
        if len(points):
            x, y = np.concatenate([points[:, 0], 1 - points[:, 0]]), points[:, 1]
            # A part of the even grid keeps the cells from collapsing where labels repeat, and the outer ones usable.
            edges[:, 1:-1] = 0.75 * np.array([np.quantile(v, even[1:-1]) for v in (x, y)]) + 0.25 * even[1:-1]
        x_edges, y_edges = edges.round(5).tolist()
        return tuple(x_edges), tuple(y_edges)
