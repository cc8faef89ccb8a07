"""The trainings that the experiments need. One may stand in several tables."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from navassist_models.description import Architecture
from navassist_models.training.recipe import PhotoSet, Recipe

OWN = PhotoSet(folder=Path("water/usvinland/train"))
TEST = PhotoSet(folder=Path("water/usvinland/test"))
INTCATCH_TEST = PhotoSet(folder=Path("water/intcatch/test"))
TAMPERE = PhotoSet(folder=Path("water/tampere/train"), ignore_border_px=10)
MASTR = PhotoSet(folder=Path("water/mastr/train"))
REAL_EXTRAS: dict[Architecture, tuple[PhotoSet, ...]] = {
    "rs_unet": (PhotoSet(folder=Path("water/intcatch/train")), TAMPERE, MASTR),
    "alexnet": (PhotoSet(folder=Path("road")),),
}
"""The real sets that have the labels which each network needs."""

SIZES: dict[Architecture, tuple[int, int]] = {"rs_unet": (96, 192), "alexnet": (128, 128)}
BATCHES: dict[Architecture, int] = {"rs_unet": 4, "alexnet": 16}
_AUGMENT: dict[Architecture, dict[str, Any]] = {
    "rs_unet": {"zoom": (0.75, 2), "hue_deg": 30},
    "alexnet": {"yaw_deg": 20, "pitch_deg": 8, "roll_deg": 8},
}


@dataclass(frozen=True)
class Row:
    """A network trained on USVInland, and on `count` extra sets picked as `extras` says."""

    name: str
    network: Architecture
    keys: dict[str, str] = field(default_factory=dict)
    """What its recipe changes."""
    extras: Literal["similar", "random", "all"] = "similar"
    count: int = 0
    seeds: int = 3
    scored_on: tuple[PhotoSet, ...] = (TEST,)

    def recipe(self, seed: int, steps: int, ranked: Sequence[PhotoSet]) -> Recipe:
        """`ranked` has the extra sets, most similar first."""
        added = {
            "similar": ranked[: self.count],
            "random": random.Random(seed).sample(sorted(ranked, key=lambda each: each.name), self.count),
            "all": ranked,
        }[self.extras]
        # Half of each batch stays USVInland's, so that rows differ only in what the other half is.
        sets = [OWN, *(each.model_copy(update={"share": 1 / len(added)}) for each in added)]
        phase = {"steps": steps, "batch": BATCHES[self.network], "learning_rate": 0.001, "encoder_rate": 0.3}
        usual = {"network": self.network, "sets": sets, "phases": [phase], "size": SIZES[self.network]}
        return Recipe.model_validate(usual | {"seed": seed, "augment": _AUGMENT[self.network]} | self.keys)


def alone(network: Architecture) -> Recipe:
    """A recipe with USVInland as its only set, to ask about its photos."""
    return Row("alone", network).recipe(0, 1, ())


_ABROAD = (TEST, INTCATCH_TEST, TAMPERE, MASTR)
ROWS = (
    Row("rs-unet", "rs_unet", scored_on=_ABROAD),
    Row("cross-entropy", "rs_unet", {"loss": "cross-entropy"}),
    Row("se-encoder", "rs_unet", {"variant": "se-encoder"}),
    Row("no-se", "rs_unet", {"variant": "no-se"}, seeds=2),
    Row("r5", "alexnet", {"variant": "R5"}, count=3),
    Row("r1", "alexnet", {"variant": "R1"}, count=3, seeds=1),
    Row("r2", "alexnet", {"variant": "R2"}, count=3),
    Row("r3", "alexnet", {"variant": "R3"}, count=3, seeds=1),
    Row("r4", "alexnet", {"variant": "R4"}, count=3, seeds=1),
    Row("u-net", "rs_unet", {"variant": "u-net"}, seeds=1, scored_on=_ABROAD[:2]),
    Row("r2-alone", "alexnet", {"variant": "R2"}),
    Row("r2-random", "alexnet", {"variant": "R2"}, "random", 3),
    Row("r2-all", "alexnet", {"variant": "R2"}, "all"),
    Row("r2-nearest", "alexnet", {"variant": "R2"}, count=1, seeds=2),
    Row("rs-unet-similar", "rs_unet", count=3, seeds=1),
    Row("rs-unet-random", "rs_unet", {}, "random", 3, seeds=1),
    Row("rs-unet-all", "rs_unet", {}, "all", seeds=1),
)


def trainings(rows: Sequence[Row], seeds: int) -> list[tuple[Row, int]]:
    """Every row's first seed comes first, so that a run cut short still fills its tables."""
    return [(row, seed) for seed in range(seeds) for row in rows if seed < row.seeds]
