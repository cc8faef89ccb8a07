"""Changes of colour, weather and camera quality, which leave the labels as they are."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from navassist_models.training.batch import Batch, Dice, pixel_centres
from navassist_models.training.recipe import Augmentation


def _recoloured(picture: Tensor, dice: Dice, limits: Augmentation) -> Tensor:
    """Turns the hue about the grey axis, and scales saturation and value."""
    unit = torch.eye(3, device=picture.device)
    hue = dice.spread(math.radians(limits.hue_deg))[:, 0]
    chroma = (unit - 1 / 3) * hue.cos() + (unit.roll(1, 0) - unit.roll(-1, 0)) * (hue.sin() / math.sqrt(3))
    saturation = (1 + dice.uniform(-1, 1) * limits.saturation) * ~dice.chance(limits.weather / 6)
    mixing = (1 / 3 + chroma * saturation[:, 0]) * (1 + dice.spread(limits.value)[:, 0])
    return (mixing @ picture.flatten(2)).view_as(picture)


def _softened(picture: Tensor, size: int) -> Tensor:
    box = picture.new_full((3, 1, size, size), 1 / size**2)
    return functional.conv2d(functional.pad(picture, [size // 2] * 4, "replicate"), box, groups=3)


def _shaded(picture: Tensor, dice: Dice) -> Tensor:
    return picture * (
        1 - torch.sigmoid(dice.clouds(picture.shape[2:], (5, 8)) * dice.scale(1, 12)) * dice.uniform(0, 0.55)
    )


def _hazy(picture: Tensor, dice: Dice) -> Tensor:
    _, y = pixel_centres(picture.shape[2:], picture.device)
    haze = (dice.uniform(0, 0.6) * (1 - 0.35 * y + 0.2 * dice.clouds(picture.shape[2:], (5, 8)))).clamp(0, 0.8)
    return torch.lerp(picture, dice.uniform(0.5, 1) + dice.spread(0.05, 3), haze)


def _graded(picture: Tensor, dice: Dice) -> Tensor:
    return (picture.clamp(1e-4, 1).log_() * dice.spread(0.45).exp()).exp_() * (1 + dice.spread(0.1, 3))


def _dimmed(picture: Tensor, dice: Dice) -> Tensor:
    return picture * (dice.uniform(0.3, 0.7) * (1 + dice.spread(0.2, 3)))


def _blurred(picture: Tensor, dice: Dice) -> Tensor:
    return torch.lerp(picture, _softened(picture, 3), dice.uniform(0.3, 1))


def _sharpened(picture: Tensor, dice: Dice) -> Tensor:
    return torch.lerp(picture, _softened(picture, 3), dice.uniform(-0.8, 0))


def _spattered(picture: Tensor, dice: Dice) -> Tensor:
    return torch.lerp(picture, _softened(picture, 7), (4 * dice.clouds(picture.shape[2:], (5, 8)) - 2).clamp(0, 1))


def _noisy(picture: Tensor, dice: Dice) -> Tensor:
    noise = torch.lerp(torch.randn_like(picture[:, :1]), torch.randn_like(picture), dice.uniform(0, 1))
    return picture + noise * dice.scale(0.004, 0.05)


def muddy(batch: Batch, which: Tensor) -> None:
    """Clouds the water of some pictures with silt or algae, which the photo sets seldom show."""
    if not len(which):
        return
    dice, size, water = Dice(len(which), batch.picture.device), batch.picture.shape[2:], batch.water[which]
    # The colour fades out well short of the shore, so that it cannot give the edge away.
    offshore = -functional.max_pool2d(-functional.avg_pool2d(water, 8), 3, 1, 1)
    offshore = functional.avg_pool2d(offshore, 3, 1, 1, count_include_pad=False) * dice.uniform(0.2, 0.8)
    cloudiness = functional.interpolate(offshore, size, mode="bilinear") * water
    silt = torch.cat([dice.uniform(0.45, 0.95), dice.uniform(0.8, 1), dice.uniform(0.75, 1.15)], 1)
    batch.picture[which] = torch.lerp(batch.picture[which], silt * dice.uniform(0.25, 0.7), cloudiness)


def _gilded(picture: Tensor, dice: Dice) -> Tensor:
    """A low sun: gold, red or violet, with the land dark against the water."""
    grey = picture.mean(1, keepdim=True)
    tones = torch.lerp(picture, grey, dice.uniform(0.3, 0.95)).clamp(1e-4, 1)
    blue = torch.where(dice.chance(0.25), dice.uniform(0.7, 1.1), dice.uniform(0.1, 0.65))
    green = dice.uniform(0.5, 0.9)
    tint = torch.cat([blue, green, torch.ones_like(green)], 1)
    return (tones ** (dice.scale(1, 2.2) * tint**-0.4) * tint.sqrt() * dice.uniform(0.8, 1.5)).clamp(max=1)


def _benighted(picture: Tensor, water: Tensor, dice: Dice) -> Tensor:
    """Dusk or a dark exposure; half of the time with lamps on the shore, and their streaks on the water."""
    size = picture.shape[2:]
    _, y = pixel_centres(size, picture.device)
    dark = picture.clamp(1e-4, 1) ** dice.scale(0.9, 1.7) * dice.scale(0.14, 0.6) * (1 + dice.spread(0.35, 3))
    edge = torch.where(water > 0.5, y, 2).amin(2, keepdim=True)
    lamps = (dice.clouds(torch.Size((1, size[1])), (1, 56)) - dice.uniform(0.7, 1.6)).clamp(min=0) * dice.chance(0.5)
    heights = dice.clouds(torch.Size((1, size[1])), (1, 20)).abs() * dice.scale(0.03, 0.2) + 0.02
    glow = 3 * torch.exp(-((y - edge + heights) / dice.scale(0.008, 0.025)).abs()) * (1 - water)
    ripples = (dice.clouds(size, (size[0] // 2, 40)) + dice.uniform(0, 1)).clamp(min=0)
    streaks = ripples * torch.exp(-(y - edge - heights).abs() / dice.scale(0.06, 0.6)) * water * dice.uniform(0.3, 1.2)
    colour = torch.cat([dice.uniform(0.1, 1), dice.uniform(0.6, 0.95), dice.uniform(0.9, 1)], 1)
    return (dark + lamps * (glow + streaks) * colour + torch.randn_like(water) * dice.scale(0.002, 0.015)).clamp(0, 1)


def low_light(batch: Batch, share: float) -> None:
    """Gives half of this share of the pictures a sunset, and half of it the dark."""
    if len(which := batch.some(share / 2)):
        batch.picture[which] = _gilded(batch.picture[which], Dice(len(which), batch.picture.device))
    if len(which := batch.some(share / 2)):
        dice = Dice(len(which), batch.picture.device)
        batch.picture[which] = _benighted(batch.picture[which], batch.water[which], dice)


def blind(batch: Batch, which: Tensor) -> None:
    """Leaves only a wash of colour, as from a covered lens. No water can be seen in that."""
    if len(which):
        dice, size = Dice(len(which), batch.picture.device), batch.picture.shape[2:]
        wash = dice.scale(0.03, 1) * (1 + dice.spread(0.3, 3)) * (1 + dice.uniform(0, 0.25) * dice.clouds(size, (3, 3)))
        batch.picture[which] = (wash + torch.randn_like(wash) * dice.scale(0.002, 0.05)).clamp(0, 1)
        batch.cover(which, torch.ones_like(wash[:, :1]))
        batch.channel[which], batch.channel_weight[which] = 0, 1
        for weight in (batch.point_weight, batch.horizon_weight, batch.plain):
            weight[which] = 0


def relight(batch: Batch, limits: Augmentation) -> None:
    """Puts most of the pictures in another light."""
    share, changed = limits.weather, torch.rand(len(batch.picture)) < 0.85
    weather = [(_shaded, share), (_hazy, share), (_graded, 1), (_dimmed, share / 4), (_blurred, share)]
    weather += [(_sharpened, 0.4), (_spattered, share / 2), (_noisy, share)]
    effects: list[tuple[Callable[[Tensor, Dice], Tensor], float]] = [(partial(_recoloured, limits=limits), 1)]
    for effect, chance in (*effects, *(weather if share else ())):
        if len(which := (changed & (torch.rand(len(changed)) < chance)).nonzero()[:, 0]):
            batch.picture[which] = effect(batch.picture[which], Dice(len(which), batch.picture.device))
    batch.picture.clamp_(0, 1)
