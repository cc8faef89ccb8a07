"""One fine-tuning, from a user's split photos to a folder that `--models` takes."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from navassist.perception.networks import Networks, load_networks, weights_files
from navassist_models.finetuning.comparison import Figures, drift, setbacks
from navassist_models.finetuning.split import Split
from navassist_models.labelled import Photo, list_photos
from navassist_models.scoring.measures import figures, measure

UNFINISHED, REJECTED, REPORT = "unfinished", "rejected", "report.json"
_MOST_FOR_DRIFT = 200


@dataclass(frozen=True)
class Finetuning:
    """Until it is finished, all that it makes lies in one folder inside `out`."""

    models: str
    """The weights that it goes on from, as `--models` names them."""
    split: Split
    out: Path
    hfov_deg: float | None = None
    border_px: int = 0

    @property
    def start(self) -> list[Path]:
        return weights_files(self.models)

    @property
    def work(self) -> Path:
        return self.out / UNFINISHED

    @property
    def rehearsal(self) -> Path:
        """Rendered photos to train on beside the user's."""
        return self.work / "rehearsal"

    @property
    def elsewhere(self) -> Path:
        """Rendered photos of styles that no training sees, which show what was forgotten."""
        return self.work / "elsewhere"

    def finish(self) -> dict[str, Any]:
        """Compares the weights in `work` with the start, and leaves the better ones in `out`, with the report."""
        for path in self.start:
            if not (self.work / path.name).exists():
                shutil.copyfile(path, self.work / path.name)
        report = self._compare(load_networks(self.models, "cpu"), load_networks(self.work, "cpu"))
        tuned = self.out / REJECTED if report["setbacks"] else self.out
        tuned.mkdir(exist_ok=True)
        for path in self.start:
            shutil.copyfile(self.work / path.name, tuned / path.name)
            if report["setbacks"]:
                shutil.copyfile(path, self.out / path.name)
        (self.out / REPORT).write_text(json.dumps(report, indent=2), encoding="utf-8")
        shutil.rmtree(self.work)
        return report

    def _compare(self, before: Networks, after: Networks) -> dict[str, Any]:
        def both(photos: Sequence[Photo], hfov_deg: float | None, border_px: int) -> dict[str, Figures]:
            return {
                name: figures([measure(photo, each.predict, each.cell_edges, hfov_deg, border_px) for photo in photos])
                for name, each in (("before", before), ("after", after))
            }

        split, rendered = self.split, list_photos(self.elsewhere)
        own, held_out = split.training + split.held_out, both(split.held_out, self.hfov_deg, self.border_px)
        return {
            "start": before.hashes,
            "split": {
                "by_recording": split.by_recording,
                "training": [photo.path.name for photo in split.training],
                "held_out": [photo.path.name for photo in split.held_out],
                "held_out_but_seen_by_start": sorted({photo.recording for photo in split.held_out} & before.recordings),
            },
            "held_out": held_out,
            "rendered": both(rendered, None, 0),
            "drift": {
                name: drift(photos[:: 1 + len(photos) // _MOST_FOR_DRIFT], before.predict, after.predict)
                for name, photos in (("own", own), ("rendered", rendered))
            },
            "setbacks": setbacks(**held_out),
        }
