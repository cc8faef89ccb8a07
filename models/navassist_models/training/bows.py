"""A made-up own bow at the foot of training photos.

Without it a network learns that all above a large near object is land, and is lost on a boat that shows its deck.
"""

import torch
from torch import Tensor

from navassist_models.training.batch import Batch, Dice, pixel_centres, ramp, sample
from navassist_models.training.walls import draw_faces


def add_bows(batch: Batch, which: slice, faces: Tensor) -> None:
    """Covers the foot of some pictures with a pointed, round or square bow, which has no reflection."""
    picture = batch.picture[which]
    if not len(picture):
        return
    dice, size = Dice(len(picture), picture.device), picture.shape[2:]
    u, v = pixel_centres(size, picture.device)
    below_point = (2 * batch.point[which, 1] - 0.85) * (batch.point_weight[which] > 0) - (
        batch.point_weight[which] == 0
    ) * 1.0
    tip = torch.maximum(dice.uniform(-0.3, 0.85), below_point.view(-1, 1, 1, 1))
    across = (u - dice.spread(0.8)) / dice.scale(0.25, 1.6)
    outline = (across.abs() - dice.uniform(-0.4, 0.4).clamp(min=0)).clamp(min=0) ** dice.scale(1, 3)
    inside = v - tip - outline * (1.05 - tip)

    depth = 1 / (v - tip + dice.uniform(0.2, 1.5)).clamp(min=0.1)
    face = draw_faces(faces, dice.count)
    deck = sample(face, across * depth * dice.scale(0.1, 1), depth * dice.scale(0.2, 1) + dice.uniform(-1, 1))
    # Gunwales and rails run along the outline.
    rails = torch.randn(dice.count, 1, 16, 1, device=picture.device)
    gunwale = ramp(dice.uniform(0, 0.4) - inside, 0.01)
    deck = deck * (1 + dice.uniform(0, 0.5) * gunwale * sample(rails, torch.zeros_like(inside), inside * 5 - 1))
    deck = deck * dice.scale(0.6, 1.5) * (1 + dice.uniform(0, 0.2) * dice.clouds(size, (5, 7)))

    cover = ramp(inside, 3 / size[0])
    batch.picture[which] = torch.lerp(picture, deck.clamp(0, 1), cover)
    batch.water[which] *= 1 - cover
    batch.known[which] = torch.maximum(batch.known[which], cover)
