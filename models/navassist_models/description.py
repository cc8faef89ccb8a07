"""What a weights file says about itself, and where the shipped ones are."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from navassist.common.errors import InputError

SHIPPED = Path(__file__).parent / "weights"
METADATA_KEY = "navassist"

Architecture = Literal["fast", "rs_unet", "alexnet"]
INPUT_SIZES: dict[Architecture, tuple[int, int]] = {"fast": (320, 256), "rs_unet": (320, 640), "alexnet": (300, 300)}
HEADS: dict[Architecture, tuple[str, ...]] = {"fast": ("water", "point"), "rs_unet": ("water",), "alexnet": ("point",)}
SCENE_HEADS = ("objects", "own_boat", "horizon")
"""What the fast network's variant `scene` adds."""
VARIANTS: dict[Architecture, tuple[str, ...]] = {
    "fast": ("scene",),
    "rs_unet": ("se-decoder", "se-encoder", "no-se", "u-net"),
    "alexnet": ("R1", "R2", "R3", "R4", "R5"),
}


class Description(BaseModel, frozen=True):
    """Stored in the ONNX file's metadata."""

    format_version: Literal[1] = 1
    architecture: Architecture
    variant: str | None = None
    """One of the architecture's `VARIANTS`; None for the plain one, or the one that its paper proposes."""
    size: tuple[int, int]
    """Rows and columns of the input. A frame of any shape is stretched to it."""
    recordings: tuple[str, ...] = ()
    """Those that it was trained on."""
    cell_edges: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    """The x and y edges of the 15 x 15 vanishing-point grid, as shares of the frame."""

    @property
    def heads(self) -> tuple[str, ...]:
        return HEADS[self.architecture] + SCENE_HEADS * (self.variant == "scene")

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], path: Path) -> "Description":
        try:
            return cls.model_validate_json(metadata.get(METADATA_KEY, ""))
        except ValidationError:
            raise InputError(f"{path}: not weights from `navassist train`, or from a newer release of it") from None
