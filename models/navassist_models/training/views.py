"""New views of stored photos. A turn of the camera moves every pixel, and the point, exactly by K R K^-1."""

import math

import torch
from torch import Tensor

from navassist_models.training.batch import Batch, Dice, pixel_centres, sample
from navassist_models.training.photo_store import PhotoStore
from navassist_models.training.recipe import Augmentation

FOCAL = 1.36
"""In half-widths of the frame: a lens 72 degrees wide."""


def _matrix(*rows: tuple[Tensor | float, ...], like: Tensor) -> Tensor:
    entries = [entry if isinstance(entry, Tensor) else torch.full_like(like, entry) for row in rows for entry in row]
    return torch.stack(entries, -1).view(-1, 3, 3)


def _random_views(aspect: Tensor, limits: Augmentation) -> tuple[Tensor, Tensor]:
    """Maps from each view to its photo, both from -1 to 1, and which views are close-ups."""
    dice = Dice(len(aspect), aspect.device)
    aspect = aspect.view(-1, 1, 1, 1)
    close = dice.chance(limits.close_ups)
    # Some views stay near the photo as it was taken, since that is what the network will be shown.
    amount = torch.where(dice.chance(0.3) & ~close, 0.15, 1.0)
    zoom = torch.where(close, dice.scale(1.1, 3.0), dice.scale(*limits.zoom) ** amount)
    # Stretching the rows is what a higher camera does to the water.
    stretch = torch.where(close, dice.scale(0.55, 1.5), dice.scale(0.85, 1.35) ** amount)
    wide, tall = dice.sign() / zoom, stretch / zoom / aspect
    wide = wide * torch.where(dice.chance(limits.portraits) & (aspect > 1.2), dice.uniform(0.55, 0.8) / aspect, 1)
    across = dice.uniform(-1, 1) * (1 - wide.abs()).abs()
    down = dice.uniform(-1, 1) * (1 / aspect - tall).abs()
    # A vertical shear tilts the waterline but keeps walls upright over their reflections, as a view along them does.
    shear = close * dice.spread(0.9) / zoom
    crop = _matrix((wide, 0, across), (shear, tall, down), (0, 0, FOCAL), like=zoom)
    yaw, pitch, roll = (
        amount * ~close * dice.spread(math.radians(limit))
        for limit in (limits.yaw_deg, limits.pitch_deg, limits.roll_deg)
    )
    turn = (
        _matrix((yaw.cos(), 0, yaw.sin()), (0, 1, 0), (-yaw.sin(), 0, yaw.cos()), like=zoom)
        @ _matrix((1, 0, 0), (0, pitch.cos(), pitch.sin()), (0, -pitch.sin(), pitch.cos()), like=zoom)
        @ _matrix((roll.cos(), -roll.sin(), 0), (roll.sin(), roll.cos(), 0), (0, 0, 1), like=zoom)
    )
    lens = _matrix((FOCAL, 0, 0), (0, FOCAL * aspect, 0), (0, 0, 1), like=zoom)
    return lens @ turn @ crop, close.flatten()


def move(matrix: Tensor, point: Tensor) -> Tensor:
    """Positions from 0 to 1, through maps that work from -1 to 1."""
    moved = (matrix[:, :, :2] * (2 * point[:, None] - 1)).sum(2) + matrix[:, :, 2]
    return (moved[:, :2] / moved[:, 2:].clamp(min=1e-3) + 1) / 2


def _in_photo(photo_from_view: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    x, y, w = (a * u + b * v + c for a, b, c in photo_from_view.permute(1, 2, 0)[..., None, None, None])
    w = w.clamp(min=0.05)
    return x / w, y / w


def _horizon_rows(labelled: Tensor, photo_from_view: Tensor, u: Tensor) -> Tensor:
    """Where each column of a view meets the parabola through its photo's three rows, by Newton's method."""
    left, middle, right = (2 * labelled - 1).T[..., None, None, None]

    def below(v: Tensor) -> Tensor:
        x, y = _in_photo(photo_from_view, u, v)
        return y - middle - x * (right - left) / 2 - x.square().clamp(max=2) * ((right + left) / 2 - middle)

    v = torch.zeros_like(u)
    for _ in range(4):
        here = below(v)
        v = (v - here * 0.01 / (below(v + 0.01) - here).clamp(min=1e-4)).clamp(-3, 3)
    return v


def views(store: PhotoStore, index: Tensor, size: tuple[int, int], limits: Augmentation) -> Batch:
    """A random view of each of the chosen photos, with its labels."""
    dice = Dice(len(index), index.device)
    photo_from_view, close = _random_views(store.aspect[index], limits)
    u, v = pixel_centres(size, index.device)
    # A wide lens bows the horizon. Close-ups have no point that this would move.
    bow = close.view(-1, 1, 1, 1) * dice.chance(0.3) * dice.uniform(-0.2, 0.5) * (u.square() - 0.3)
    x, y = _in_photo(photo_from_view, u, v - bow)
    horizon = (_horizon_rows(store.horizon[index], photo_from_view, u) + bow).flatten(1)

    # Beyond the photo's edge a view shows its mirror image, its smeared border, or black, which is never water.
    smeared, black = dice.chance(0.15), dice.chance(0.15)
    limit = torch.where(smeared, 1.0, 9.0)
    planes = sample(store.planes[index].float(), x.clamp(-limit, limit), y.clamp(-limit, limit))
    outside = (x.abs() > 1) | (y.abs() > 1)
    bars = outside & black
    planes *= ~bars / 255
    border = 2 * store.border[index].view(-1, 1, 1, 1)
    rim = ((x.abs() - 1).abs() < border) | ((y.abs() - 1).abs() < border * store.aspect[index].view(-1, 1, 1, 1))
    known = ~rim & (black | ((y.abs() < 1.2) & ~(outside & smeared)))
    known = known * store.masked[index].view(-1, 1, 1, 1)
    unsure = planes[:, 4:5]
    objects, own_boat = (
        planes[:, 5:].split(1, 1) if planes.shape[1] > 5 else torch.zeros(2, *unsure.shape, device=u.device)
    )

    point = move(torch.linalg.inv_ex(photo_from_view).inverse, store.point[index])
    off_centre = (2 * point - 1).abs().amax(1)
    labelled, weight = store.channel[index] > 0, store.label_weight[index] * ~close
    in_view = labelled & (off_centre < 0.97)
    return Batch(
        picture=planes[:, :3].contiguous(),
        water=planes[:, 3:4].contiguous(),
        known=known * (unsure < 0.75),
        objects=objects.contiguous(),
        own_boat=own_boat + bars,
        # Mirrored at the foot of a photo, a bow would float like a boat, and a boat would stand on its head.
        things_known=known * (unsure < 0.25) * ~(outside & (objects + own_boat > 0)),
        horizon=(horizon + 1) / 2,
        # A hard crop leaves less to tell it by, and no camera shears its picture.
        horizon_weight=store.horizon_weight[index] * (horizon.abs().amax(1) < 1.6) * torch.where(close, 0.2, 1),
        plain=~close & (planes[:, 3, ::8, ::8].mean((1, 2)) > 0.05),
        point=point.clamp(0, 1),
        point_weight=weight * in_view,
        channel=in_view.float(),
        # A point just out of view is neither there nor clearly absent.
        channel_weight=weight * (in_view | ~labelled | (off_centre > 1.4)),
        point_unlabelled=store.label_weight[index] == 0,
        photo_from_view=photo_from_view,
    )
