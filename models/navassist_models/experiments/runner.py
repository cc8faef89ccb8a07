"""Running the experiments' trainings one by one in a folder, which remembers those that are done."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import yaml
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.common.outputs import whole_file
from navassist_models.decoding import decode
from navassist_models.description import Architecture
from navassist_models.experiments.plan import BATCHES, OWN, REAL_EXTRAS, SIZES, Row, alone
from navassist_models.experiments.tables import tables
from navassist_models.labelled import list_photos
from navassist_models.networks.alexnet import GRID
from navassist_models.percept import Percept
from navassist_models.scoring.measures import Predict, figures, measure
from navassist_models.training.mix import mix_of, ranked_candidates
from navassist_models.training.photo_store import PhotoStore
from navassist_models.training.recipe import PhotoSet, Recipe, Similar
from navassist_models.training.trainer import Trainer, half_precision


def _write_json(path: Path, content: object) -> None:
    with whole_file(path) as draft:
        draft.write_text(json.dumps(content, indent=1), encoding="utf-8")


def _predictor(trainer: Trainer) -> Predict:
    """The trained network as it is, since exporting it would take longer than scoring it."""
    network, size = trainer.result, trainer.description.size

    def predict(picture: NDArray[np.uint8]) -> Percept:
        small = torch.from_numpy(cv2.resize(picture, size[::-1], interpolation=cv2.INTER_AREA)).to(trainer.device)
        with torch.no_grad(), half_precision(trainer.device):
            outputs = network(small[None].permute(0, 3, 1, 2) / 255)
        if "water" in outputs:
            return Percept(outputs["water"][0, 0].float().cpu().numpy(), None)
        return decode(
            {"water": np.zeros((1, 1, 1), np.float32), "point": outputs["point"][0].cpu().numpy()}, picture.shape
        )

    return predict


class Experiments:
    """`out` holds `rendered/`, each network's ranking of the extra sets, and a folder for each training."""

    def __init__(self, data: Path, out: Path, steps: dict[Architecture, int], device: torch.device) -> None:
        self.data, self.out, self.steps, self.device = data, out, steps, device
        self.rendered = out / "rendered"

    def check(self, rows: Sequence[Row]) -> None:
        """Names a missing set, or an `out` that holds other things, before hours go by."""
        scored = (each for row in rows for each in row.scored_on)
        for each in dict.fromkeys((OWN, *scored, *chain(*REAL_EXTRAS.values()))):
            list_photos(self.data / each.folder)
        if self.out.exists() and any(self.out.iterdir()) and not any(self.out.glob("rendered*")):
            raise InputError(f"{self.out}: it holds other things than experiments; choose another --out")

    def ranking(self, network: Architecture) -> list[tuple[PhotoSet, float]]:
        """The extra sets by their distance from USVInland. Each rendered style of bank is a set."""
        path = self.out / f"{network}-ranking.json"
        if not path.exists():
            styles = sorted({photo.recording.rsplit("-", 2)[0] for photo in list_photos(self.rendered)})
            rendered = (PhotoSet(folder=self.rendered.absolute(), recordings=f"{style}-*") for style in styles)
            similar = Similar(k=1, of=(*REAL_EXTRAS[network], *rendered))
            asking = alone(network).model_copy(update={"add_similar": similar})
            ranked = ranked_candidates(asking, self.data)
            _write_json(path, [[each.model_dump(mode="json"), distance] for each, distance in ranked])
        return [(PhotoSet.model_validate(each), distance) for each, distance in json.loads(path.read_bytes())]

    def recipe(self, row: Row, seed: int) -> Recipe:
        return row.recipe(seed, self.steps[row.network], [each for each, _ in self.ranking(row.network)])

    def result(self, row: Row, seed: int) -> dict[str, Any] | None:
        """What a finished training measured."""
        path = self.out / f"{row.name}-{seed}" / "result.json"
        if not path.exists():
            return None
        result: dict[str, Any] = json.loads(path.read_bytes())
        if Recipe.model_validate(result["recipe"]) != self.recipe(row, seed):
            raise InputError(f"{path}: it is from another budget or recipe; choose another --out")
        return result

    def trainer(self, row: Row, seed: int) -> Trainer:
        """From its checkpoint, if it has one."""
        return Trainer(self.recipe(row, seed), self.data, self.out / f"{row.name}-{seed}", self.device)

    def finish(self, row: Row, trainer: Trainer) -> None:
        """Scores a training that has run to its end, and keeps the figures and the recipe."""
        folder, written = trainer.checkpoint.parent, trainer.recipe.model_dump(mode="json", exclude_defaults=True)
        (folder / "recipe.yaml").write_text(yaml.safe_dump(written, sort_keys=False), encoding="utf-8")
        result = {
            "recipe": written,
            "parameters": sum(value.numel() for value in trainer.network.parameters()),
            "training_s": round(trainer.elapsed_s, 1),
            "scores": {each.name: self._score(trainer, each) for each in row.scored_on},
        }
        _write_json(folder / "result.json", result)
        # The checkpoints of all the rows would fill 8 GB.
        trainer.checkpoint.unlink()

    def write_tables(self, planned: Sequence[tuple[Row, int]]) -> Path:
        """Of the trainings that are done so far."""
        results: dict[str, list[dict[str, Any]]] = {}
        for row, seed in planned:
            if result := self.result(row, seed):
                results.setdefault(row.name, []).append(result)
        budget = " ".join(
            f"Each {network} had {steps} steps of {BATCHES[network]} photos, {SIZES[network][1]}x{SIZES[network][0]}."
            for network, steps in self.steps.items()
        )
        path = self.out / "tables.md"
        path.write_text(tables(results, {network: self.ranking(network) for network in self.steps}, budget), "utf-8")
        return path

    def _score(self, trainer: Trainer, photo_set: PhotoSet) -> dict[str, float | None]:
        predict, edges = _predictor(trainer), self._cell_edges
        photos = list_photos(self.data / photo_set.folder)
        return figures([measure(photo, predict, edges, None, photo_set.ignore_border_px) for photo in photos])

    @cached_property
    def _cell_edges(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """USVInland's own grid. A row's own would move with its extra sets, and its cell accuracy with it."""
        mix = mix_of(alone("alexnet"), self.data)
        return PhotoStore(mix, SIZES["alexnet"], torch.device("cpu")).cell_edges(GRID)
