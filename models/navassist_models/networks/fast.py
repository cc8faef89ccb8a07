"""The default network: one MobileNetV3 encoder under heads for the water, the vanishing point and the scene."""

import torch
from torch import Tensor, nn

from navassist_models.networks.layers import Merge, PointReadout, bgr_encoder, conv_bn, standardise
from navassist_models.networks.scene import SceneHeads

CONTEXT_CHANNELS = 96
"""Of the stride-16 features, which a teacher can supervise."""


class _Attention(nn.Module):
    """Lets each place see the whole picture: a patch of smooth wall is told from water only by what is around it."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.position = conv_bn(width, width, 5, groups=width, relu=False)
        self.qkv = conv_bn(width, 3 * width, relu=False)
        self.project = conv_bn(width, width, relu=False)
        self.mix = nn.Sequential(conv_bn(width, 2 * width), conv_bn(2 * width, width, relu=False))

    def forward(self, features: Tensor) -> Tensor:
        features = features + self.position(features)
        batch, width, rows, columns = features.shape
        depth = width // self.heads
        query, key, value = self.qkv(features).reshape(batch, 3 * self.heads, depth, rows * columns).chunk(3, 1)
        weights = (query.transpose(2, 3) @ key * depth**-0.5).softmax(3)
        features = features + self.project((value @ weights.transpose(2, 3)).reshape(features.shape))
        return features + self.mix(features)


class FastNet(nn.Module):
    """Water logits at the input's full resolution, and a heat map of the point at stride 8."""

    def __init__(self, size: tuple[int, int], pretrained: bool = False, scene: bool = False) -> None:
        super().__init__()
        self.encoder = bgr_encoder("mobilenetv3_large_100.ra_in1k", pretrained)
        # The last block only widens 160 channels to 960 for ImageNet's classifier.
        self.encoder.get_submodule("blocks")[-1] = nn.Sequential(nn.Identity())  # type: ignore[operator]
        self.context = nn.Sequential(conv_bn(160, 128, relu=False), _Attention(128), _Attention(128))
        self.merge16 = Merge(128, 112, CONTEXT_CHANNELS)
        self.merge8 = Merge(CONTEXT_CHANNELS, 40, 48)
        self.merge4 = Merge(48, 24, 32)
        self.water = nn.Sequential(nn.Conv2d(32, 16, 1), nn.PixelShuffle(4))
        self.coarse_water = nn.Conv2d(CONTEXT_CHANNELS, 1, 1)
        self.heat = nn.Sequential(conv_bn(48, 32, 3, dilation=2), conv_bn(32, 32, 3, dilation=4), nn.Conv2d(32, 1, 1))
        self.channel = nn.Sequential(conv_bn(128, 128), nn.AdaptiveAvgPool2d(1), nn.Conv2d(128, 1, 1), nn.Flatten())
        ys, xs = ((torch.arange(pixels // 8) + 0.5) / (pixels // 8) for pixels in size)
        self.readout = PointReadout(xs, ys, reach_cells=5)
        self.scene: SceneHeads | None = None
        if scene:
            self.add_scene_heads(size)

    def add_scene_heads(self, size: tuple[int, int]) -> None:
        """Untrained ones, which leave the other outputs as they are."""
        self.scene = SceneHeads(size, CONTEXT_CHANNELS)

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        at2, at4, at8, at16, at32 = self.encoder(standardise(picture))
        at32 = self.context(at32)
        at16 = self.merge16(at32, at16)
        at8 = self.merge8(at16, at8)
        at4 = self.merge4(at8, at4)
        cells, spread = self.water
        water, outputs = cells(at4), self.readout(self.heat(at8)[:, 0], self.channel(at32))
        if self.scene:
            features = {"at2": at2, "at4": at4, "at8": at8, "at16": at16}
            outputs |= self.scene(**features) | (features if self.training else {})
            water = water + outputs["water"]
        outputs["water"] = spread(water)
        if self.training:
            outputs |= {"context": at16, "coarse_water": self.coarse_water(at16)}
        return outputs
