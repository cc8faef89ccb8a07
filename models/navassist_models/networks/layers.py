"""Parts that the networks share."""

from itertools import pairwise

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


def conv_bn(
    inputs: int,
    outputs: int,
    kernel: int | tuple[int, int] = 1,
    *,
    stride: int = 1,
    dilation: int = 1,
    groups: int = 1,
    relu: bool = True,
) -> nn.Sequential:
    """A padded convolution with batch norm."""
    rows, columns = (kernel, kernel) if isinstance(kernel, int) else kernel
    padding = (dilation * (rows - 1) // 2, dilation * (columns - 1) // 2)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True) if relu else nn.Identity())


class Merge(nn.Module):
    """One step down a feature pyramid."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse = conv_bn(coarse, outputs, relu=False)
        self.fine = conv_bn(fine, outputs, relu=False)
        self.mix = conv_bn(outputs, outputs, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        doubled = functional.interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear")
        return self.mix((self.fine(fine) + doubled).relu())


def standardise(picture: Tensor) -> Tensor:
    """ImageNet's mean and deviation, which are near enough the same in each colour."""
    return (picture - 0.45) * (1 / 0.226)


def bgr_encoder(name: str, pretrained: bool) -> nn.Module:
    """A timm encoder that gives features at strides 2 to 32, with its first layer reordered to take BGR."""
    encoder = timm.create_model(name, pretrained=pretrained, features_only=True)
    first = next(module for module in encoder.modules() if isinstance(module, nn.Conv2d))
    first.weight.data = first.weight.data.flip(1)
    return encoder


def fold_batch_norms(network: nn.Module) -> nn.Module:
    """Merges each batch norm into the convolution declared just before it, in place."""
    for parent in list(network.eval().modules()):
        for (name, convolution), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(convolution, norm))
                # timm's batch norms hold their activation.
                setattr(parent, norm_name, getattr(norm, "act", nn.Identity()))
    return network


class PointReadout(nn.Module):
    """A continuous point, and its spread, from logits over a grid of cells."""

    xs: Tensor
    ys: Tensor

    def __init__(self, xs: Tensor, ys: Tensor, reach_cells: float) -> None:
        super().__init__()
        self.register_buffer("xs", xs, persistent=False)
        self.register_buffer("ys", ys, persistent=False)
        self.reach_cells = reach_cells

    def forward(self, cells: Tensor, channel: Tensor) -> dict[str, Tensor]:
        """`cells` is batch x rows x columns; `channel`, the logit that there is a point at all, is batch x 1."""
        cells = cells.float()
        share = cells.flatten(1).softmax(1).view_as(cells)
        rows, columns = (torch.arange(size, device=cells.device) for size in cells.shape[1:])
        # Averaging only around the peak keeps a second opening, at a junction say, from pulling the point ashore.
        peak = cells.detach().flatten(1).mul(8).softmax(1).view_as(cells)
        row, column = ((peak.sum(axis) * index).sum(1, keepdim=True) for axis, index in ((2, rows), (1, columns)))
        distance = (rows - row).square()[:, :, None] + (columns - column).square()[:, None, :]
        near = (cells - (distance / self.reach_cells**2).square()).flatten(1).softmax(1).view_as(cells)
        x = (near.sum(1) * self.xs).sum(1, keepdim=True)
        y = (near.sum(2) * self.ys).sum(1, keepdim=True)
        spread = ((share.sum(1) * (self.xs - x).square()).sum(1, keepdim=True) + 1e-8).sqrt()
        return {"cells": cells, "point": torch.cat([x, y, spread.detach(), channel.float()], 1)}
