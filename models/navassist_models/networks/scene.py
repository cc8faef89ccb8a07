"""The fast network's heads for objects, the own boat and the horizon."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from navassist_models.networks.layers import Merge, conv_bn

FEATURES = ("at2", "at4", "at8", "at16")
"""What the heads take, by stride."""
_RARE = -4.0
"""The logit that an untrained head gives."""


class HorizonReadout(nn.Module):
    """Each cell votes for the horizon's row in its column, with a weight and a deviation. A line is fitted."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.rows, self.columns = size

    def forward(self, cells: Tensor) -> dict[str, Tensor]:
        offset, weight, log_sigma = cells.float().unbind(1)
        y, x = ((torch.arange(count, device=cells.device) + 0.5) / count for count in (self.rows, self.columns))
        votes, x = y[:, None] + 0.1 * offset, x - 0.5
        weight = weight.flatten(1).softmax(1).view_as(votes)

        def mean(values: Tensor) -> Tensor:
            return (weight * values).sum((1, 2), keepdim=True)

        across, down = x - (mean_x := mean(x)), votes - (mean_y := mean(votes))
        # The constant levels a line whose votes all come from one place.
        slope = mean(across * down) / (mean(across.square()) + 1e-4)
        scatter = (down - slope * across).detach().abs()
        sigma = (weight.detach() * (log_sigma - 4).clamp(-8, 0).exp() * (1 + 30 * scatter)).sum((1, 2), keepdim=True)
        ends = [mean_y + slope * (end - mean_x) for end in (-0.5, 0.5)]
        return {"horizon": torch.cat([*ends, sigma], 1)[..., 0], "votes": votes, "vote_weights": weight}


class SceneHeads(nn.Module):
    """A narrow second pyramid beside the water's. It also takes the encoder's finest features, for thin things."""

    def __init__(self, size: tuple[int, int], context_channels: int) -> None:
        super().__init__()
        self.context = conv_bn(context_channels, 48, 3)
        self.merge8 = Merge(48, 48, 32)
        self.votes = nn.Conv2d(32, 3, 1)
        self.readout = HorizonReadout((size[0] // 8, size[1] // 8))
        self.own_boat = nn.Conv2d(32, 1, 1)
        self.coarse, self.fine = conv_bn(32, 16, relu=False), conv_bn(32, 16, relu=False)
        self.finest = conv_bn(16, 16, 2, stride=2, relu=False)
        self.mix = nn.Sequential(conv_bn(16, 16, 3), conv_bn(16, 16, 3))
        self.objects, self.water, self.own_edge = nn.Conv2d(16, 16, 1), nn.Conv2d(16, 16, 1), nn.Conv2d(16, 1, 1)
        with torch.no_grad():
            # Added to a trained network, these leave its water as it was.
            for layer, bias in ((self.water, 0), (self.votes, 0), (self.objects, _RARE), (self.own_boat, _RARE)):
                layer.get_parameter("weight").zero_()
                layer.get_parameter("bias").fill_(bias)

    def forward(self, at2: Tensor, at4: Tensor, at8: Tensor, at16: Tensor) -> dict[str, Tensor]:
        """Its `water` is a correction, to be added before the water head spreads each cell over its pixels."""
        at8 = self.merge8(self.context(at16), at8)
        coarse, own_boat = (
            functional.interpolate(layer(at8), scale_factor=2.0, mode="bilinear")
            for layer in (self.coarse, self.own_boat)
        )
        at4 = self.mix((coarse + self.fine(at4) + self.finest(at2)).relu())
        return self.readout(self.votes(at8)) | {
            "water": self.water(at4),
            "objects": functional.pixel_shuffle(self.objects(at4), 4),
            "own_boat": own_boat + self.own_edge(at4),
        }
