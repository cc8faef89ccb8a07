"""The plain U-Net that the shoreline paper measures its network against."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from navassist_models.networks.layers import conv_bn, standardise

WIDTHS = (64, 128, 256, 512, 1024)


def _twice(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(conv_bn(inputs, outputs, 3), conv_bn(outputs, outputs, 3))


class UNet(nn.Module):
    """Ronneberger's network, with padding and batch norm. No part is pretrained, so none is named `encoder`."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(_twice(*widths) for widths in pairwise((3, *WIDTHS)))
        self.upconvs = nn.ModuleList(nn.ConvTranspose2d(*widths, 2, 2) for widths in pairwise(WIDTHS[::-1]))
        self.up = nn.ModuleList(_twice(*widths) for widths in pairwise(WIDTHS[::-1]))
        self.water = nn.Conv2d(WIDTHS[0], 1, 1)

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        skips: list[Tensor] = []
        for stage in self.down:
            skips.append(stage(functional.max_pool2d(skips[-1], 2) if skips else standardise(picture)))
        features = skips.pop()
        for upconv, stage in zip(self.upconvs, self.up, strict=True):
            features = stage(torch.cat([upconv(features), skips.pop()], 1))
        return {"water": self.water(features)}
