"""AlexNet from the classic R1 to the lightweight R5, classing the vanishing point into 15 x 15 cells."""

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


def _features(variant: str) -> nn.Sequential:
    """R1 is the classic five convolutions. The others have four, each with a pooling, and differ in the first two."""
    if variant in ("R3", "R5"):
        first, width = nn.Sequential(conv_bn(3, 30, 7, stride=4), _inception_a()), 208
    else:
        first, width = conv_bn(3, 96, 11, stride=4), 96
    if variant in ("R4", "R5"):
        second, width = nn.Sequential(conv_bn(width, 224), _inception_c()), 384
    else:
        second, width = conv_bn(width, 256, 5), 256
    if variant == "R1":
        rest = [conv_bn(width, 384, 3), conv_bn(384, 384, 3), conv_bn(384, 256, 3), nn.MaxPool2d(3, 2)]
    else:
        rest = [conv_bn(width, 256, 3), nn.MaxPool2d(2, 2), conv_bn(256, 128, 3), nn.MaxPool2d(2, 1)]
    return nn.Sequential(first, nn.MaxPool2d(3, 2), second, nn.MaxPool2d(3, 2), *rest)


class AlexNet(nn.Module):
    """Convolution stages, then three dense layers. A 226th output says "no point"."""

    def __init__(self, variant: str, size: tuple[int, int], cell_edges: Sequence[Sequence[float]]) -> None:
        super().__init__()
        self.features = _features(variant)
        with torch.no_grad():
            flat = self.features.eval()(torch.zeros(1, 3, *size)).numel()
        self.features.train()
        width = 4096 if variant == "R1" else 512
        self.classifier = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.5),
            nn.Linear(flat, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, GRID * GRID + 1),
        )
        edges = torch.tensor(cell_edges)
        xs, ys = (edges[:, 1:] + edges[:, :-1]) / 2
        self.readout = PointReadout(xs, ys, reach_cells=3.5)

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        logits = self.classifier(self.features(standardise(picture)))
        return self.readout(logits[:, :-1].reshape(-1, GRID, GRID), logits[:, -1:])
