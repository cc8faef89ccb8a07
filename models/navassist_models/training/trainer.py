"""The training loop, its checkpoints, and the weights that it ends with."""

import copy
import json
import time
from collections import deque
from collections.abc import Generator
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from navassist.common.errors import InputError
from navassist.common.outputs import whole_file
from navassist_models.description import INPUT_SIZES, Description
from navassist_models.labelled.regions import OBJECTS, OWN_BOAT
from navassist_models.networks import build, deployed
from navassist_models.networks.alexnet import GRID
from navassist_models.networks.fast import FastNet
from navassist_models.networks.layers import PointReadout
from navassist_models.networks.scene import FEATURES
from navassist_models.training.augment import Augmenter
from navassist_models.training.batch import Batch
from navassist_models.training.losses import Teacher, drift_loss, point_loss, water_loss
from navassist_models.training.mix import Mix, mix_of
from navassist_models.training.photo_store import PhotoStore
from navassist_models.training.recipe import Recipe
from navassist_models.training.scene_losses import scene_drift_loss, scene_loss
from navassist_models.training.schedule import Schedule

CHECKPOINT_EVERY_S = 60
POINT_WEIGHT = 0.12
"""Of the point's loss against the water's, in a network with both."""
TEACHER_WEIGHT = 0.5
REPLAYED_PHOTOS = 300


def half_precision(device: torch.device) -> torch.autocast:
    """bfloat16, where the device has instructions for it."""
    has_it = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=has_it)


def _size(weights: Tensor) -> Tensor:
    """Of each output channel's weights. Folding batch norms in leaves some a hundred times the size of others."""
    squares = weights.detach().square()
    if weights.ndim == 1:
        return squares.mean().sqrt().clamp(min=0.1)
    sizes = squares.mean(tuple(range(1, weights.ndim)), keepdim=True).sqrt()
    return sizes.clamp(min=0.2 * float(sizes.median()) or 0.05)


def _require_scene_labels(recipe: Recipe, mix: Mix) -> None:
    """A head that nothing taught would answer all the same."""
    photos = [photo for _, photos in mix for photo in photos]
    for what, taught in (
        ("horizons.csv", any(photo.horizon for photo in photos)),
        ("objects/", any(photo.region_paths.get(OBJECTS) for photo in photos)),
        ("own_boat/", recipe.augment.bows or any(photo.region_paths.get(OWN_BOAT) for photo in photos)),
    ):
        if not taught:
            raise InputError(f"variant: scene needs a set with {what}, such as one from `navassist render`")


class Trainer:
    """One run of a recipe in a folder. It picks up from the checkpoint there, if there is one."""

    def __init__(self, recipe: Recipe, data: Path, out: Path, device: torch.device, mix: Mix | None = None) -> None:
        """`mix` gives the photos of the recipe's sets, where they are not whole folders."""
        self.recipe, self.device = recipe, device
        self.checkpoint = out / f"{recipe.network}.checkpoint.safetensors"
        self.weights = out / f"{recipe.network}.onnx"
        self.step, self.elapsed_s = 0, 0.0
        resuming = self._read_progress()
        earlier = self._earlier(data)
        self.mix = mix or mix_of(recipe, data)
        rows, columns = earlier.description.size if earlier else recipe.size or INPUT_SIZES[recipe.network]
        had_scene = earlier is not None and earlier.description.variant == "scene"
        if recipe.variant == "scene" and not had_scene:
            _require_scene_labels(recipe, self.mix)
        self.store = PhotoStore(self.mix, (rows, columns), device, had_scene or recipe.variant == "scene")
        inherited = {f"network.{name}" for name, _ in earlier.network.named_parameters()} if earlier else set()
        self.schedule = Schedule(recipe, len(self.store))
        torch.manual_seed(recipe.seed)
        self.network, self.description = self._first_network(earlier, (rows, columns), not resuming)
        self.teacher = Teacher(recipe.teacher, device) if recipe.teacher else None
        self._parts = nn.ModuleDict(
            {"network": self.network, "average": copy.deepcopy(self.network).requires_grad_(False)}
        )
        if self.teacher:
            self._parts["teacher"] = self.teacher
        self._parts.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._earlier_answers = copy.deepcopy(self.network).eval().requires_grad_(False) if recipe.preserve else None
        self._had_scene = had_scene
        self._recent: deque[tuple[list[Tensor], Batch]] = deque(maxlen=1 + REPLAYED_PHOTOS // recipe.phases[0].batch)
        self._trained = {name: value for name, value in self._parts.named_parameters() if value.requires_grad}
        self._optimiser = self._make_optimiser()
        self._paces = (
            {value: recipe.relative_rate * _size(value) for name, value in self._trained.items() if name in inherited}
            if recipe.relative_rate
            else {}
        )
        if resuming:
            self._restore()
        self._augmenter = Augmenter(self.store, self.mix, recipe.augment, recipe.seed)

    @property
    def progress(self) -> float:
        return self.schedule.progress(self.step, self.elapsed_s)

    @property
    def result(self) -> nn.Module:
        """The averaged network."""
        return self._parts["average"].eval()

    def _earlier(self, data: Path) -> deployed.Deployed | None:
        recipe = self.recipe
        if not recipe.start:
            return None
        earlier = deployed.load(data / recipe.start)
        if earlier.description.architecture != recipe.network:
            raise InputError(f"{data / recipe.start}: it is {earlier.description.architecture}, not {recipe.network}")
        return earlier

    def _first_network(
        self, earlier: deployed.Deployed | None, size: tuple[int, int], fresh: bool
    ) -> tuple[nn.Module, Description]:
        recipe = self.recipe
        if earlier:
            recordings = tuple(sorted({*earlier.description.recordings, *self.store.recordings}))
            variant = recipe.variant or earlier.description.variant
            if isinstance(earlier.network, FastNet) and variant != earlier.description.variant:
                earlier.network.add_scene_heads(size)
            return earlier.network, earlier.description.model_copy(
                update={"recordings": recordings, "variant": variant}
            )
        description = Description(
            architecture=recipe.network,
            variant=recipe.variant,
            size=size,
            recordings=self.store.recordings,
            cell_edges=None if recipe.network == "rs_unet" else self.store.cell_edges(GRID),
        )
        return build(description, fresh and recipe.pretrained), description

    def _make_optimiser(self) -> torch.optim.Optimizer:
        groups = [
            {
                "params": [
                    value
                    for name, value in self._trained.items()
                    if name.startswith("network.encoder.") == encoder and (value.ndim > 1) == decays
                ],
                "encoder": encoder,
                "weight_decay": self.recipe.weight_decay if decays else 0,
            }
            for encoder in (False, True)
            for decays in (False, True)
        ]
        return torch.optim.AdamW(groups, fused=True)

    def _read_progress(self) -> bool:
        if not self.checkpoint.exists():
            if self.weights.exists():
                raise InputError(f"{self.weights}: these weights would be overwritten; choose another --out")
            return False
        try:
            with safe_open(self.checkpoint, "pt") as file:
                saved = file.metadata()
        except SafetensorError as error:
            raise InputError(f"{self.checkpoint}: damaged ({error})") from None
        if Recipe.model_validate_json(saved["recipe"]).identity() != self.recipe.identity():
            raise InputError(f"{self.checkpoint}: it is from another recipe; choose another --out")
        self.step, self.elapsed_s = json.loads(saved["progress"])
        self._saved_description = Description.model_validate_json(saved["description"])
        return True

    def _restore(self) -> None:
        if self._saved_description != self.description:
            raise InputError(f"{self.checkpoint}: it was trained on other photos; choose another --out")
        tensors = load_file(self.checkpoint, str(self.device))
        self._parts.load_state_dict({name: tensors.pop(name) for name in self._parts.state_dict()})
        for name, saved in tensors.items():
            owner, _, key = name.partition("/")
            value = self._trained[owner]
            # The fused optimiser needs its moments laid out in memory as their parameter is.
            self._optimiser.state[value][key] = torch.empty_like(value).copy_(saved) if saved.ndim else saved

    def save(self) -> None:
        """Writes a checkpoint, whole or not at all."""
        tensors = dict(self._parts.state_dict())
        for name, value in self._trained.items():
            tensors |= {f"{name}/{key}": state for key, state in self._optimiser.state.get(value, {}).items()}
        metadata = {
            "recipe": self.recipe.identity(),
            "description": self.description.model_dump_json(),
            "progress": json.dumps([self.step, self.elapsed_s]),
        }
        with whole_file(self.checkpoint) as draft:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, draft, metadata)

    def batch(self, count: int) -> Batch:
        """Freshly augmented photos."""
        # The losses of the point and the horizon compare two views of each photo.
        return self._augmenter.batch(count, self.description.size, 2 if "point" in self.description.heads else 1)

    def _outputs(self, picture: Tensor) -> dict[str, Tensor]:
        with half_precision(self.device):
            outputs = self.network(picture)
            if self.teacher:
                outputs["copying"] = self.teacher(outputs["context"][::2], picture[::2])
        return outputs

    def _loss(self, batch: Batch) -> Tensor:
        outputs = self._outputs(batch.picture)
        terms = [TEACHER_WEIGHT * outputs["copying"]] if self.teacher else []
        if "water" in outputs:
            terms.append(water_loss(outputs, batch, self.recipe.loss, self.recipe.edge_weight))
        if isinstance(readout := getattr(self.network, "readout", None), PointReadout):
            terms.append(point_loss(outputs, batch, readout) * (POINT_WEIGHT if "water" in outputs else 1))
        if "horizon" in outputs:
            terms.append(scene_loss(outputs, batch))
            if any(phase.replays for phase in self.recipe.phases):
                self._recent.append(([outputs[name].detach() for name in FEATURES], batch))
        if self._earlier_answers and (self._had_scene or batch.point_unlabelled.any() or not self.store.masked.all()):
            with half_precision(self.device):
                earlier = self._earlier_answers(batch.picture)
            terms.append(drift_loss(outputs, earlier, batch))
            if self._had_scene:
                terms.append(scene_drift_loss(outputs, earlier, batch))
        return torch.stack(terms).sum()

    def _train_step(self) -> Tensor:
        # Seeding each step by its number makes a resumed run the same as an unbroken one.
        torch.manual_seed(self.recipe.seed * 1_000_003 + self.step)
        progress = self.progress
        phase, rate = self.schedule.at(self.step, progress)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * (phase.encoder_rate if group["encoder"] else 1)
            for value in group["params"]:
                value.requires_grad = phase.encoder_rate > 0 or not group["encoder"]
        if phase.frozen_stages:
            stem, stages = (self.network.get_submodule(f"encoder.{name}") for name in ("conv_stem", "blocks"))
            for part in (
                stem,
                self.network.get_submodule("encoder.bn1"),
                *list(stages.children())[: phase.frozen_stages],
            ):
                part.requires_grad_(False)
        loss = self._loss(self.batch(phase.batch))
        self._descend(loss)
        for _ in range(phase.replays if self._recent else 0):
            features, batch = self._recent[int(torch.randint(len(self._recent), ()))]
            with half_precision(self.device):
                outputs = self.network.get_submodule("scene")(*features)
            self._descend(scene_loss(outputs, batch))
        self.step += 1
        return loss.detach()

    def _descend(self, loss: Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._trained.values(), 2.0)
        before = {value: value.detach().clone() for value in self._paces if value.grad is not None}
        self._optimiser.step()
        for value, was in before.items():
            torch.lerp(was, value.detach(), self._paces[value], out=value.detach())

    def run(self) -> Generator[Tensor, None, None]:
        """Trains to the end of the schedule, and gives each step's loss. Closing it early also saves a checkpoint."""
        self.network.train()
        live, average = (
            [tensor for tensor in self._parts[name].state_dict().values() if tensor.is_floating_point()]
            for name in ("network", "average")
        )
        saved = clock = time.monotonic()
        try:
            while self.progress < 1:
                loss = self._train_step()
                torch._foreach_lerp_(average, live, 1 / max(1, self.recipe.averaging * self.step))
                previous, clock = clock, time.monotonic()
                self.elapsed_s += clock - previous
                if clock - saved > CHECKPOINT_EVERY_S:
                    self.save()
                    saved = clock
                yield loss
        finally:
            self.save()

    def export(self) -> None:
        """Writes the averaged network's ONNX file."""
        from navassist_models.export import export

        pictures = []
        if self.recipe.int8:
            torch.manual_seed(self.recipe.seed)
            # Augmented pictures would stretch the ranges, and so coarsen the steps for ordinary ones.
            chosen = torch.multinomial(self.store.odds, min(32, len(self.store)))
            planes = nn.functional.interpolate(
                self.store.planes[chosen, :3].float(), self.description.size, mode="bilinear"
            )
            pictures = list(planes.round().byte().permute(0, 2, 3, 1).contiguous().cpu().numpy())
        export(self.result, self.description, self.weights, pictures)
