"""The recipe that fine-tunes one network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from navassist_models.description import Architecture
from navassist_models.labelled import Photo, list_photos
from navassist_models.training.recipe import PhotoSet, Recipe
from navassist_models.training.trainer import Trainer

REHEARSAL_SHARE = 0.2
"""Of each batch that is rendered, so that a few photos of one place do not crowd out what the network knew."""
_GENTLE = {"zoom": (1, 1.3), "yaw_deg": 8, "pitch_deg": 4, "roll_deg": 5, "saturation": 0.3, "value": 0.25}
_USUAL = {"augment": _GENTLE, "averaging": 0.2, "edge_weight": 0.4}
_PHASES: dict[Architecture, dict[str, Any]] = {
    "fast": {"steps": 900, "batch": 4, "learning_rate": 1e-4, "encoder_rate": 0.5},
    "rs_unet": {"steps": 300, "batch": 2, "learning_rate": 3e-5},
    "alexnet": {"steps": 300, "batch": 8, "learning_rate": 3e-5},
}


@dataclass(frozen=True)
class Budget:
    """`steps` is None for each network's usual number."""

    minutes: float
    steps: int | None = None
    seed: int = 0


def _teaching(photos: Sequence[Photo], network: Architecture) -> list[Photo]:
    return [photo for photo in photos if photo.teaches(network)]


def tuners(
    start: Sequence[Path],
    photos: Sequence[Photo],
    border_px: int,
    rendered: Path,
    budget: Budget,
    out: Path,
    device: torch.device,
) -> Iterator[Trainer]:
    """A training run for each of the weights files in `start` that the photos have labels for."""
    files = {network: path for network in _PHASES for path in start if path.stem == network}
    taught = [network for network in files if _teaching(photos, network)]
    own = PhotoSet(folder=photos[0].path.parent.absolute(), share=1 - REHEARSAL_SHARE, ignore_border_px=border_px)
    rehearsal = PhotoSet(folder=Path(rendered.name), share=REHEARSAL_SHARE)
    for network in taught:
        keys = {
            "network": network,
            "start": files[network].absolute(),
            "sets": (own, rehearsal),
            "phases": [_PHASES[network] | ({"steps": budget.steps} if budget.steps else {})],
            "minutes": budget.minutes / len(taught),
            "seed": budget.seed,
            "preserve": network == "fast",
            "int8": network != "fast",
        }
        mix = [(own, _teaching(photos, network)), (rehearsal, _teaching(list_photos(rendered), network))]
        yield Trainer(Recipe.model_validate(_USUAL | keys), Path(), out, device, mix)
