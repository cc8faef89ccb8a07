"""RS-UNet: a U-Net with a ResNet-34 encoder and squeeze-and-excitation in its decoder."""

import torch
from torch import Tensor, nn

from navassist_models.networks.layers import bgr_encoder, conv_bn, standardise


class _DecoderStage(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        joined = 2 * outputs
        self.upconv = nn.ConvTranspose2d(inputs, outputs, 2, 2)
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            nn.Conv2d(joined, joined // 16, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(joined // 16, joined, 1),
            nn.Sigmoid(),
        )
        self.conv = conv_bn(joined, outputs, 3)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        joined = torch.cat([self.upconv(coarse), skip], 1)
        return self.conv(joined * self.excite(joined))


class RSUNet(nn.Module):
    """The shoreline paper's network, as its Table 1 prints it."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = bgr_encoder("resnet34.a1_in1k", pretrained)
        self.encoder.maxpool = nn.MaxPool2d(2, 2)
        self.decoder = nn.ModuleList(_DecoderStage(*size) for size in ((512, 256), (256, 128), (128, 64), (64, 64)))
        self.upconv = nn.ConvTranspose2d(64, 2, 3, 2, padding=1, output_padding=1)

    def forward(self, picture: Tensor) -> dict[str, Tensor]:
        *skips, features = self.encoder(standardise(picture))
        for stage, skip in zip(self.decoder, reversed(skips), strict=True):
            features = stage(features, skip)
        classes = self.upconv(features)
        # A softmax over two classes is the sigmoid of their difference.
        return {"water": classes[:, 1:] - classes[:, :1]}
