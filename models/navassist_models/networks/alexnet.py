"""The lightweight AlexNet (R5), which classes the vanishing point into 15 x 15 cells."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from navassist_models.networks.layers import PointReadout, conv_bn, standardise

GRID = 15


class _Branches(nn.ModuleList):
    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self], 1)


def _inception_a() -> nn.Module:
    """30 channels to 208."""
    return _Branches(
        [
            conv_bn(30, 48),
            nn.Sequential(conv_bn(30, 48), conv_bn(48, 64, 5)),
            nn.Sequential(conv_bn(30, 48), conv_bn(48, 64, 3), conv_bn(64, 80, 3)),
            nn.Sequential(nn.AvgPool2d(3, 1, 1), conv_bn(30, 16)),
        ]
    )


def _inception_c() -> nn.Module:
    """224 channels to 384."""
    wide, tall = (1, 7), (7, 1)
    twice = [conv_bn(64, 64, tall), conv_bn(64, 64, wide), conv_bn(64, 64, tall), conv_bn(64, 96, wide)]
    branches = [
        conv_bn(224, 96),
        nn.Sequential(conv_bn(224, 64), conv_bn(64, 64, wide), conv_bn(64, 96, tall)),
        nn.Sequential(conv_bn(224, 64), *twice),
        nn.Sequential(nn.AvgPool2d(3, 1, 1), conv_bn(224, 96)),
    ]
    return nn.Sequential(_Branches(branches), conv_bn(384, 384))


class LightAlexNet(nn.Module):
    """Four convolution stages, each with a pooling, then three dense layers. A 226th output says "no point"."""

    def __init__(self, cell_edges: Sequence[Sequence[float]]) -> None:
        super().__init__()
        stages = [
            nn.Sequential(conv_bn(3, 30, 7, stride=4), _inception_a()),
            nn.Sequential(conv_bn(208, 224), _inception_c()),
            conv_bn(384, 256, 3),
            conv_bn(256, 128, 3),
        ]
        pools = [nn.MaxPool2d(3, 2), nn.MaxPool2d(3, 2), nn.MaxPool2d(2, 2), nn.MaxPool2d(2, 1)]
        self.features = nn.Sequential(*(layer for pair in zip(stages, pools, strict=True) for layer in pair))
        self.classifier = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.5),
            nn.Linear(128 * 8 * 8, 512),
            nn.ReLU(inplace=True),
            nn.Linear(512, 512),
            nn.ReLU(inplace=True),
            nn.Linear(512, GRID * GRID + 1),
        )
        edges = torch.tensor(cell_edges)
        xs, ys = (edges[:, 1:] + edges[:, :-1]) / 2
        self.readout = PointReadout(xs, ys, reach_cells=3.5)

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        logits = self.classifier(self.features(standardise(picture)))
        return self.readout(logits[:, :-1].reshape(-1, GRID, GRID), logits[:, -1:])
