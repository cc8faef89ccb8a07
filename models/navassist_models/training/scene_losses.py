"""What training minimises for the objects, the own boat and the horizon."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from navassist_models.training.batch import Batch
from navassist_models.training.losses import cross_entropy, weighted_mean
from navassist_models.training.views import move


def _object_loss(logits: Tensor, objects: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy in which a small thing, true or false, counts for nearly as much as a large one."""
    # A thin post fills no pixel, and is there all the same.
    objects = (1.6 * objects).clamp(max=1)
    either = functional.avg_pool2d(torch.maximum(objects, (logits.detach() > -0.5) * known), 4)
    density = functional.avg_pool2d(either, 7, 1, 3)
    weight = 0.4 + functional.max_pool2d((either > 0.02).float(), 3, 1, 1) * 0.5 / (density + 0.02) ** 1.25
    weight = functional.interpolate(weight, scale_factor=4.0) * known * (1 + objects)
    return 0.6 * functional.binary_cross_entropy_with_logits(logits, objects, weight)


def _thirds(line: Tensor) -> Tensor:
    """batch x 2 x 2: two points of each line that is given by its rows at the frame's edges."""
    x = line.new_tensor([0.2, 0.8]).expand(len(line), 2)
    return torch.stack([x, line[:, :1] + (line[:, 1:2] - line[:, :1]) * x], 2)


def _horizon_loss(outputs: dict[str, Tensor], batch: Batch) -> Tensor:
    """Each cell's vote, the fitted line, its deviation, and the same line in two views."""
    line, votes, weight = outputs["horizon"], outputs["votes"], batch.horizon_weight
    rows = functional.adaptive_avg_pool1d(batch.horizon, votes.shape[2])
    x = (torch.arange(rows.shape[1], device=rows.device) + 0.5) / rows.shape[1] - 0.5
    middle, slope = rows.mean(1, keepdim=True), (rows * x).sum(1, keepdim=True) / x.square().sum()
    points = _thirds(line)
    miss = points[..., 1] - _thirds(middle + slope * x.new_tensor([-0.5, 0.5]))[..., 1]
    heeded = outputs["vote_weights"].detach() + 0.3 / votes[0].numel()
    loss = 3 * miss.abs().mean(1) + ((votes - rows[:, None]).abs() * heeded).sum((1, 2))
    # Errors have long tails, so the likelihood is Laplace's.
    loss = loss + 0.01 * (math.sqrt(2) * miss.detach().mean(1).abs() / line[:, 2] + line[:, 2].log())

    pairs = len(line) // 2 * 2
    start, end = (move(batch.photo_from_view, point)[:pairs].view(-1, 2, 2) for point in points.unbind(1))
    run = end - start
    tilt = run[..., 1] / run[..., 0].abs().clamp(min=0.05) * run[..., 0].sign()
    apart = torch.stack([(start[..., 1] + tilt * (at - start[..., 0])).diff(dim=1)[:, 0] for at in (0.3, 0.7)])
    return weighted_mean(loss, weight) + weighted_mean(
        2 * apart.abs().clamp(max=0.05).mean(0), batch.plain[:pairs].view(-1, 2).all(1).float()
    )


def scene_loss(outputs: dict[str, Tensor], batch: Batch) -> Tensor:
    """All three heads', where they are labelled."""
    own_boat, known = (functional.avg_pool2d(plane, 4) for plane in (batch.own_boat, batch.things_known))
    loss = _object_loss(outputs["objects"].float(), batch.objects, batch.things_known)
    return loss + 0.5 * cross_entropy(outputs["own_boat"].float(), own_boat, known) + _horizon_loss(outputs, batch)


def scene_drift_loss(outputs: dict[str, Tensor], earlier: dict[str, Tensor], batch: Batch) -> Tensor:
    """How far the three heads have left an earlier network's answers, where there is no label for them."""
    unknown = 1 - batch.things_known
    objects = _object_loss(outputs["objects"].float(), earlier["objects"].float().sigmoid(), unknown)
    own_boat = functional.binary_cross_entropy_with_logits(
        outputs["own_boat"].float(), earlier["own_boat"].float().sigmoid(), functional.avg_pool2d(unknown, 4)
    )
    horizon = (outputs["horizon"] - earlier["horizon"]).abs().sum(1) * (batch.horizon_weight == 0)
    return objects + own_boat + 3 * horizon.mean()
