"""A training recipe, as its YAML file gives it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from navassist.common.errors import InputError
from navassist.common.yaml_files import Strict, read_yaml
from navassist_models.description import VARIANTS, Architecture
from navassist_models.materials import TRAINING_MATERIALS

RECIPES = Path(__file__).parents[1] / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]
Degrees = Annotated[float, Field(ge=0, le=45)]


class PhotoSet(Strict):
    """A labelled folder in the mix."""

    folder: Path
    recordings: str = "*"
    """Only its recordings that are named like this; `*` stands for anything."""
    water: str | None = None
    """The colour of the water in its masks, or its LabelMe label."""
    share: PositiveFloat = 1
    """Its weight in each batch, against the other sets'."""
    ignore_border_px: int = Field(default=0, ge=0)
    """For masks that stop short of the border, in pixels at 640 wide."""
    dry: bool = False
    """No photo of it shows water, so it needs no masks."""
    no_channel: bool = False
    """Its photos rarely show a channel: they count as weak "no point" labels."""
    cutouts: bool = False
    """Its labelled objects and own boats are cut out, to be put into other photos."""

    @property
    def name(self) -> str:
        return self.folder.as_posix() + ("" if self.recordings == "*" else f" {self.recordings}")


class Similar(Strict):
    """Adds the `k` of these sets whose texture is most like that of the recipe's first set."""

    k: PositiveInt
    of: tuple[PhotoSet, ...]

    @model_validator(mode="after")
    def _has_enough(self) -> Self:
        if self.k > len(self.of):
            raise ValueError(f"k is {self.k}, but only {len(self.of)} sets are given")
        return self


class Phase(Strict):
    """A stretch of training. An epoch is as many photos as all the sets hold."""

    epochs: PositiveFloat | None = None
    steps: PositiveInt | None = None
    batch: int = Field(ge=2, le=1024)
    learning_rate: PositiveFloat
    encoder_rate: Share = 1
    """The encoder's share of the learning rate; 0 freezes it."""
    frozen_stages: int = Field(default=0, ge=0, le=6)
    """How many of the fast encoder's first stages stay as they are. They take most of a CPU's time."""
    replays: int = Field(default=0, ge=0, le=20)
    """After each step the scene heads alone take so many more, on the stored features of recent batches."""

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if (self.epochs is None) == (self.steps is None):
            raise ValueError("give either epochs or steps")
        return self


class Decay(Strict):
    """Multiplies the learning rate by `factor` every so many epochs."""

    factor: Share
    every_epochs: PositiveFloat


class Augmentation(Strict):
    """How far training photos are changed. Each is also mirrored half of the time."""

    zoom: tuple[PositiveFloat, PositiveFloat] = (0.85, 1.5)
    yaw_deg: Degrees = 0
    pitch_deg: Degrees = 0
    roll_deg: Degrees = 0
    hue_deg: float = Field(default=10, ge=0, le=180)
    saturation: Share = 0.5
    value: Share = 0.5
    close_ups: Share = 0
    """The share of photos that are cropped hard and sheared, as if close alongside."""
    weather: Share = 0
    """The share of photos given each of silt, haze, shade, dusk, blur and noise."""
    walls: Share = 0
    """The share of photos that have a wall put in."""
    objects: Share | None = None
    """The share of photos that have posts and floating things put in; by default half of `walls`."""
    bows: Share = 0
    """The share of photos that have an own boat put in."""
    overlays: Share = 0
    """The share of photos that get burnt-in text; half as many get black bars."""
    low_light: Share = 0
    """The share of photos that get a sunset, dusk or lamps."""
    portraits: Share = 0
    blind: Share = 0
    """The share of photos that are replaced by a view of nothing."""
    materials: tuple[str, ...] = Field(default=TRAINING_MATERIALS, min_length=1)

    @model_validator(mode="after")
    def _trains_on_known_materials(self) -> Self:
        if unknown := set(self.materials) - set(TRAINING_MATERIALS):
            raise ValueError(f"materials: {', '.join(sorted(unknown))} is not among {', '.join(TRAINING_MATERIALS)}")
        return self


class Recipe(Strict):
    """Everything that decides a training run's result."""

    network: Architecture
    variant: str | None = None
    sets: tuple[PhotoSet, ...] = Field(min_length=1)
    add_similar: Similar | None = None
    phases: tuple[Phase, ...] = Field(min_length=1)
    validation: tuple[str, ...] = ()
    """Recordings kept out of training."""
    seed: int = Field(0, ge=0, lt=2**31)
    minutes: PositiveFloat | None = None
    """A cap on the training time. The schedule is shortened to end within it."""
    size: tuple[Annotated[int, Field(ge=64, le=2048, multiple_of=32)], ...] | None = Field(
        None, min_length=2, max_length=2
    )
    """Rows and columns, in place of the network's usual input size."""
    pretrained: bool = True
    start: Path | None = None
    """An exported network to go on from. Its batch norms are already folded, so small batches suit it."""
    relative_rate: float | None = Field(None, gt=0, le=100)
    """With `start`: each of its channels learns at this multiple of the rate, times the size of its own weights."""
    preserve: bool = False
    """Where a photo has no label for one of the fast network's heads, holds that head to the answer of `start`."""
    teacher: str | None = None
    """A timm vision transformer whose features the fast network learns to copy."""
    decay: Decay | None = None
    """Without it, the rate falls in a straight line to nothing."""
    weight_decay: float = Field(0, ge=0)
    averaging: Share = 0
    """The weights kept are a running average over about this share of the run."""
    loss: Literal["joint", "cross-entropy"] = "joint"
    """Of the water. The joint loss is Dice + focal."""
    edge_weight: float = Field(0, ge=0)
    """Adds cross-entropy that weighs the shoreline most, and land above water."""
    augment: Augmentation = Augmentation()
    int8: bool = False

    @model_validator(mode="after")
    def _fits_the_network(self) -> Self:
        if self.variant and self.variant not in VARIANTS[self.network]:
            raise ValueError(f"variant: {self.network} has {', '.join(VARIANTS[self.network]) or 'none'}")
        if self.size and self.network == "alexnet" and min(self.size) < 96:
            raise ValueError("size: the AlexNet's poolings need at least 96 rows and columns")
        if self.start and (self.size or self.variant not in (None, "scene")):
            raise ValueError(f"{'size' if self.size else 'variant'}: the weights in start fix it")
        if self.relative_rate and not self.start:
            raise ValueError("relative_rate: it needs start")
        if self.network != "fast" and any(phase.frozen_stages for phase in self.phases):
            raise ValueError("frozen_stages: only the fast network has them")
        if self.network == "alexnet" and self.loss != "joint":
            raise ValueError("loss: it is the water's, and the AlexNet has no water head")
        if self.preserve and not (self.start and self.network == "fast"):
            raise ValueError("preserve: it needs start, and the fast network")
        if self.network != "fast" and self.teacher:
            raise ValueError("teacher: only the fast network takes one")
        if self.network == "fast" and self.int8:
            raise ValueError("int8: the fast network is not quantised, as that makes it no faster")
        return self

    def identity(self) -> str:
        """All that must be the same for a run to be resumed."""
        return self.model_dump_json(exclude={"minutes", "int8"})


def load_recipe(name: str) -> Recipe:
    """A recipe from a file, or a shipped one by its name."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    if not Path(name).is_file() and name not in shipped:
        raise InputError(f"{name}: no such file, nor a shipped recipe ({', '.join(shipped)})")
    return read_yaml(Path(name) if Path(name).is_file() else shipped[name], Recipe)
