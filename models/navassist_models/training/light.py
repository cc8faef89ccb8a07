"""Changes of colour, weather and camera quality, which leave the labels as they are."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from navassist_models.training.batch import Batch, Dice, pixel_centres
from navassist_models.training.recipe import Augmentation


def _recoloured(picture: Tensor, dice: Dice, limits: Augmentation) -> Tensor:
    """Turns the hue about the grey axis, and scales saturation and value."""
    grey = picture.mean(1, keepdim=True)
    hue = dice.spread(math.radians(limits.hue_deg))
    chroma = (picture - grey) * hue.cos() + (picture.roll(1, 1) - picture.roll(-1, 1)) * (hue.sin() / math.sqrt(3))
    saturation = (1 + dice.uniform(-1, 1) * limits.saturation) * ~dice.chance(limits.weather / 6)
    return (grey + chroma * saturation) * (1 + dice.spread(limits.value))


def _weathered(picture: Tensor, dice: Dice, share: float) -> Tensor:
    size = picture.shape[2:]
    _, y = pixel_centres(size, picture.device)
    y = y.to(dice.dtype)
    patches = dice.clouds(size, (5, 8), channels=3)
    shade = torch.sigmoid(patches[:, :1] * dice.scale(1, 12)) * dice.uniform(0, 0.55) * dice.chance(share)
    haze = (dice.uniform(0, 0.6) * (1 - 0.35 * y + 0.2 * patches[:, 1:2])).clamp(0, 0.8) * dice.chance(share)
    picture = torch.lerp(picture * (1 - shade), dice.uniform(0.5, 1) + dice.spread(0.05, 3), haze)
    picture = picture.clamp(1e-4, 1) ** dice.spread(0.45).exp() * (1 + dice.spread(0.1, 3))
    picture = picture * torch.where(dice.chance(share / 4), dice.uniform(0.3, 0.7) * (1 + dice.spread(0.2, 3)), 1)

    soft = functional.avg_pool2d(picture, 3, 1, 1, count_include_pad=False)
    # Negative softness sharpens, as many cameras do.
    picture = torch.lerp(picture, soft, torch.where(dice.chance(share), dice.uniform(0.3, 1), dice.uniform(-0.8, 0.2)))
    drops = (4 * patches[:, 2:] - 2).clamp(0, 1) * dice.chance(share / 2)
    picture = torch.lerp(picture, functional.avg_pool2d(soft, 5, 1, 2, count_include_pad=False), drops)
    noise = torch.lerp(torch.randn_like(picture[:, :1]), torch.randn_like(picture), dice.uniform(0, 1))
    return picture + noise * dice.scale(0.004, 0.05) * dice.chance(share)


def muddy(batch: Batch, share: float) -> None:
    """Clouds the water of some pictures with silt or algae, which the photo sets seldom show."""
    dice, size = Dice(len(batch.picture), batch.picture.device), batch.picture.shape[2:]
    # The colour fades out well short of the shore, so that it cannot give the edge away.
    offshore = -functional.max_pool2d(-functional.avg_pool2d(batch.water, 8), 3, 1, 1)
    offshore = functional.avg_pool2d(offshore, 3, 1, 1, count_include_pad=False) * dice.uniform(0.2, 0.8)
    cloudiness = functional.interpolate(offshore * dice.chance(share), size, mode="bilinear") * batch.water
    silt = torch.cat([dice.uniform(0.45, 0.95), dice.uniform(0.8, 1), dice.uniform(0.75, 1.15)], 1)
    batch.picture = torch.lerp(batch.picture, silt * dice.uniform(0.25, 0.7), cloudiness)


def relight(picture: Tensor, limits: Augmentation) -> Tensor:
    """The pictures in another light."""
    # Half precision is ample for colours, and a GPU moves it twice as fast.
    dice = Dice(len(picture), picture.device, torch.float16 if picture.is_cuda else torch.float32)
    picture = picture.to(dice.dtype)
    changed = _recoloured(picture, dice, limits)
    if limits.weather:
        changed = _weathered(changed, dice, limits.weather)
    return torch.where(dice.chance(0.15), picture, changed.clamp(0, 1)).float()
