"""The networks. Each maps BGR pictures (batch x 3 x rows x columns, 0 to 1) to named tensors:

- `water`: logits, batch x 1 x rows x columns
- `point`: x, y and the spread of x as shares of the frame, then the logit that there is a point; batch x 4
- `objects`: logits, as `water`; `own_boat`: logits at stride 4
- `horizon`: its rows at the left and right edges, and the deviation of their mean, as shares of the frame; batch x 3
- others that only training uses
"""

from torch import nn

from navassist_models.description import Description
from navassist_models.networks.alexnet import AlexNet
from navassist_models.networks.fast import FastNet
from navassist_models.networks.rs_unet import RSUNet
from navassist_models.networks.unet import UNet


def build(description: Description, pretrained: bool = False) -> nn.Module:
    """An untrained network. `pretrained` downloads its encoder's ImageNet weights."""
    if description.architecture == "alexnet":
        assert description.cell_edges is not None
        return AlexNet(description.variant or "R5", description.size, description.cell_edges)
    if description.architecture == "rs_unet":
        return UNet() if description.variant == "u-net" else RSUNet(description.variant or "se-decoder", pretrained)
    return FastNet(description.size, pretrained, description.variant == "scene")
