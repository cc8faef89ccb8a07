"""What training minimises."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from navassist_models.networks.fast import CONTEXT_CHANNELS
from navassist_models.networks.layers import PointReadout, standardise
from navassist_models.training.batch import Batch
from navassist_models.training.views import move


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def dice_focal(logits: Tensor, water: Tensor, known: Tensor) -> Tensor:
    """The shoreline paper's joint loss: Dice over both classes, plus focal loss with gamma 2."""
    wet = logits.sigmoid()
    dice = 1 - sum(
        ((2 * (guess * truth * known).sum() + 1) / (((guess + truth) * known).sum() + 1)) / 2
        for guess, truth in ((wet, water), (1 - wet, 1 - water))
    )
    # The miss, squared, is the paper's (1 - p)^2 on whole pixels, and also serves pixels that the edge divides.
    entropy = functional.binary_cross_entropy_with_logits(logits, water, reduction="none")
    return dice + weighted_mean((wet - water).square() * entropy, known)


def cross_entropy(logits: Tensor, water: Tensor, known: Tensor) -> Tensor:
    """What the shoreline paper measures its joint loss against."""
    return weighted_mean(functional.binary_cross_entropy_with_logits(logits, water, reduction="none"), known)


def edge_entropy(logits: Tensor, water: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy that weighs most the few pixels by the shoreline, where ranges are won and lost.

    Away from it land counts double, as land called water is the dangerous mistake.
    """
    nearby = functional.avg_pool2d(functional.avg_pool2d(water, 2), 5, 1, 2, count_include_pad=False)
    edge = functional.interpolate(((nearby > 0.02) & (nearby < 0.98)).float(), scale_factor=2.0)
    entropy = functional.binary_cross_entropy_with_logits(logits, water, reduction="none")
    return weighted_mean(entropy, known * edge) + 1.5 * weighted_mean(entropy, known * (1 - edge) * (2 - water))


def water_loss(outputs: dict[str, Tensor], batch: Batch, kind: str, edge_weight: float) -> Tensor:
    """The recipe's loss, with the edge term and the coarse head's where they apply."""
    logits = outputs["water"].float()
    loss = (dice_focal if kind == "joint" else cross_entropy)(logits, batch.water, batch.known)
    if edge_weight:
        loss = loss + edge_weight * edge_entropy(logits, batch.water, batch.known)
    if "coarse_water" in outputs:
        water, known = (functional.avg_pool2d(plane, 16) for plane in (batch.water, batch.known))
        loss = loss + 0.3 * cross_entropy(outputs["coarse_water"].float(), water, known)
    return loss


def _shares(position: Tensor, centres: Tensor) -> Tensor:
    """Splits each position between the two nearest cells, so that their mean is the position itself."""
    upper = torch.searchsorted(centres, position.contiguous()).clamp(1, len(centres) - 1)
    index = upper - ((centres[upper] - position) / (centres[upper] - centres[upper - 1])).clamp(0, 1)
    return (1 - (torch.arange(len(centres), device=centres.device) - index[:, None]).abs()).clamp(min=0)


def point_loss(outputs: dict[str, Tensor], batch: Batch, readout: PointReadout) -> Tensor:
    """The right cell, the right place within it, the same place in two views, and whether there is a point."""
    point, channel = outputs["point"][:, :2], outputs["point"][:, 3]
    target = _shares(batch.point[:, 1], readout.ys)[:, :, None] * _shares(batch.point[:, 0], readout.xs)[:, None, :]
    cell = functional.cross_entropy(outputs["cells"].flatten(1), target.flatten(1), reduction="none")
    miss = (point - batch.point).abs()
    loss = weighted_mean(0.25 * cell + 20 * miss[:, 0] + 5 * miss[:, 1], batch.point_weight)

    # Labels are rough, but two views of one photo must agree exactly.
    pairs = len(point) // 2 * 2
    first, second = move(batch.photo_from_view, point)[:pairs].view(-1, 2, 2).unbind(1)
    both = (batch.point_weight[:pairs] > 0).view(-1, 2).all(1)
    loss = loss + weighted_mean(20 * (first - second)[:, 0].abs().clamp(max=0.05), both.float())

    there = functional.binary_cross_entropy_with_logits(channel, batch.channel * 0.98 + 0.01, reduction="none")
    return loss + weighted_mean(there, batch.channel_weight)


def drift_loss(outputs: dict[str, Tensor], earlier: dict[str, Tensor], batch: Batch) -> Tensor:
    """How far each head has left an earlier network's answer, on the photos that have no label for it."""
    was, now = earlier["point"], outputs["point"]
    there = was[:, 3].sigmoid()
    cells, earlier_cells = (each["cells"].flatten(1).log_softmax(1) for each in (outputs, earlier))
    place = functional.kl_div(cells, earlier_cells, reduction="none", log_target=True).sum(1)
    place = place + 20 * (now - was)[:, :2].abs().sum(1)
    point = there * place + functional.binary_cross_entropy_with_logits(now[:, 3], there, reduction="none")
    unmasked = (batch.known.amax((1, 2, 3), keepdim=True) == 0).expand_as(batch.known).float()
    water = cross_entropy(outputs["water"].float(), earlier["water"].float().sigmoid(), unmasked)
    return 0.1 * (point * batch.point_unlabelled).mean() + 10 * water


class Teacher(nn.Module):
    """Holds the fast network's features to those of a general vision model, which knows many more materials."""

    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__()
        model = timm.create_model(name, pretrained=True, dynamic_img_size=True).eval().requires_grad_(False)
        # In a list, so that it is neither trained nor saved.
        self._model = [model.to(device)]
        self.project = nn.Sequential(
            nn.Conv2d(CONTEXT_CHANNELS, 512, 1),
            nn.GELU(),
            nn.Conv2d(512, model.get_submodule("norm").weight.numel(), 1),  # type: ignore[operator]
        )

    def forward(self, context: Tensor, picture: Tensor) -> Tensor:
        model = self._model[0]
        with torch.no_grad():
            size = [cells * patch for cells, patch in zip(context.shape[2:], model.patch_embed.patch_size, strict=True)]  # type: ignore[union-attr, arg-type]
            shown = standardise(functional.interpolate(picture.flip(1), size, mode="bilinear"))
            target = model.forward_intermediates(shown, 1, norm=True, intermediates_only=True)[0]  # type: ignore[operator]
        return 1 - functional.cosine_similarity(self.project(context).float(), target.float()).mean()
