"""RS-UNet: a U-Net with a ResNet-34 encoder and squeeze-and-excitation in its decoder, or elsewhere."""

import torch
from torch import Tensor, nn

from navassist_models.networks.layers import bgr_encoder, conv_bn, standardise

_STAGES = {"layer1": 64, "layer2": 128, "layer3": 256, "layer4": 512}


class _Excite(nn.Sequential):
    """Squeeze-and-excitation: scales each channel by what the whole picture holds."""

    def __init__(self, channels: int) -> None:
        super().__init__(
            nn.AdaptiveAvgPool2d(1),
            nn.Conv2d(channels, channels // 16, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels // 16, channels, 1),
            nn.Sigmoid(),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * super().forward(features)


class _DecoderStage(nn.Module):
    def __init__(self, inputs: int, outputs: int, excited: bool) -> None:
        super().__init__()
        self.upconv = nn.ConvTranspose2d(inputs, outputs, 2, 2)
        self.excite = _Excite(2 * outputs) if excited else nn.Identity()
        self.conv = conv_bn(2 * outputs, outputs, 3)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.conv(self.excite(torch.cat([self.upconv(coarse), skip], 1)))


class RSUNet(nn.Module):
    """With `se-decoder`, the shoreline paper's network as its Table 1 prints it."""

    def __init__(self, variant: str = "se-decoder", pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = bgr_encoder("resnet34.a1_in1k", pretrained)
        self.encoder.maxpool = nn.MaxPool2d(2, 2)
        sizes = ((512, 256), (256, 128), (128, 64), (64, 64))
        self.decoder = nn.ModuleList(_DecoderStage(*size, variant == "se-decoder") for size in sizes)
        self.upconv = nn.ConvTranspose2d(64, 2, 3, 2, padding=1, output_padding=1)
        # Held outside the encoder, so that they learn while its pretrained weights are frozen.
        self.encoder_excites = nn.ModuleDict(
            {name: _Excite(channels) for name, channels in _STAGES.items() if variant == "se-encoder"}
        )

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        features, skips = standardise(picture), []
        for name, layer in self.encoder.named_children():
            features = layer(features)
            if name in self.encoder_excites:
                features = self.encoder_excites[name](features)
            if name == "act1" or name in _STAGES:
                skips.append(features)
        for stage, skip in zip(self.decoder, reversed(skips[:-1]), strict=True):
            features = stage(features, skip)
        classes = self.upconv(features)
        # A softmax over two classes is the sigmoid of their difference.
        return {"water": classes[:, 1:] - classes[:, :1]}
