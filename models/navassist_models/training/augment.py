"""From stored photos to a batch, by a recipe's augmentation."""

import torch

from navassist_models.training.afloat import add_objects
from navassist_models.training.batch import Batch
from navassist_models.training.cutouts import Cutouts
from navassist_models.training.foreground import add_bars, add_own_boats, add_text
from navassist_models.training.light import blind, low_light, muddy, relight
from navassist_models.training.mix import Mix
from navassist_models.training.photo_store import PhotoStore
from navassist_models.training.recipe import Augmentation
from navassist_models.training.views import views
from navassist_models.training.walls import add_walls, wall_faces


class Augmenter:
    """It paints its walls and cut-outs once, and no more of them than there are photos."""

    def __init__(self, store: PhotoStore, mix: Mix, limits: Augmentation, seed: int) -> None:
        self._store, self._limits = store, limits
        self._objects = limits.walls / 2 if limits.objects is None else limits.objects
        count = min(1000, len(store))
        self._faces = wall_faces(store, limits.materials, count, seed) if limits.walls else None
        self._cutouts = Cutouts(mix, count, seed, store.planes.device) if self._objects or limits.bows else None

    def batch(self, count: int, size: tuple[int, int], views_each: int) -> Batch:
        """From the back of the scene to the lens."""
        limits = self._limits
        batch = views(self._store, self._store.draw(count, views_each), size, limits)
        muddy(batch, batch.some(limits.weather))
        if self._faces is not None:
            add_walls(batch, batch.some(limits.walls), self._faces)
        if self._cutouts:
            add_objects(batch, batch.some(self._objects), self._cutouts)
            add_own_boats(batch, batch.some(limits.bows), self._cutouts)
        relight(batch, limits)
        low_light(batch, limits.low_light)
        blind(batch, batch.some(limits.blind))
        add_bars(batch, batch.some(limits.overlays / 2))
        add_text(batch, batch.some(limits.overlays))
        batch.picture = batch.picture.contiguous(memory_format=torch.channels_last)
        return batch
