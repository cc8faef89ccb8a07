"""The frames of a voyage that are most worth labelling, written with LabelMe drafts."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from navassist.common.pictures import read_picture, write_picture
from navassist.perception.health import HealthMonitor
from navassist.perception.networks import Networks
from navassist.voyages.voyage import Voyage
from navassist_models.drawing import water_mask
from navassist_models.labelled.labelme import write_draft

LOOKS_A_PICK = 20
"""A long voyage is sampled evenly, at about this many frames for each one wanted."""
_SPACING_OF_UNKNOWN_LENGTH_S = 1.0
_THUMBNAIL = (16, 8)

Show = Callable[[float, float | None], None]


@dataclass(frozen=True)
class _Candidate:
    frame: int
    doubt: float
    thumbnail: NDArray[np.float32]


def _doubt(picture: NDArray[np.uint8], networks: Networks) -> float:
    """The share of the picture on which the network's answers for it and for its mirror image would disagree."""
    plain = expit(networks.predict(picture).water_logits)
    mirrored = expit(networks.predict(np.ascontiguousarray(picture[:, ::-1])).water_logits[:, ::-1])
    return float(np.mean(plain * (1 - mirrored) + mirrored * (1 - plain)))


def _candidates(voyage: Voyage, looks: int, networks: Networks, show: Show) -> Iterator[_Candidate]:
    # Stills may be minutes apart, so they are sampled by their number.
    stride = math.ceil(len(voyage.names) / looks) if voyage.names else None
    spacing_s = _SPACING_OF_UNKNOWN_LENGTH_S if voyage.duration_s is None else voyage.duration_s / looks
    next_s = 0.0
    for index, moment in enumerate(voyage):
        picture, t_s = moment.frame.image, moment.frame.t_s
        if picture is None or (index % stride if stride else t_s < next_s):
            continue
        next_s = t_s + spacing_s
        show(t_s, voyage.duration_s)
        # The network doubts a black or washed-out frame most of all, and nobody could label it.
        if HealthMonitor().check(picture, t_s).fault not in ("black", "washed_out", "noisy"):
            thumbnail = cv2.resize(picture, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
            yield _Candidate(index, _doubt(picture, networks), thumbnail)


def pick_frames(voyage: Voyage, count: int, networks: Networks, show: Show) -> set[int]:
    """Each next one is doubtful, and unlike all that are chosen already. A repeat of one is never chosen."""
    candidates = list(_candidates(voyage, LOOKS_A_PICK * count, networks, show))
    thumbnails = np.array([each.thumbnail for each in candidates])
    # Doubt spans decades. Taken as it is, it would spend every pick on the one worst stretch.
    worth = np.sqrt([each.doubt + 1e-6 for each in candidates])
    unlike = np.full(len(candidates), 1e9)
    chosen: set[int] = set()
    while len(chosen) < count and unlike.any():
        best = candidates[int(np.argmax(worth * unlike))]
        chosen.add(best.frame)
        unlike = np.minimum(unlike, np.linalg.norm(thumbnails - best.thumbnail, axis=1))
    return chosen


def name_voyages(sources: Sequence[Path]) -> dict[str, Path]:
    """By the name of the file or folder, numbered where two have the same."""
    stems = [source.resolve().stem.lstrip(".") for source in sources]
    folded = [stem.casefold() for stem in stems]
    return {
        stem if folded.count(stem.casefold()) == 1 else f"{stem}-{number}": source
        for number, (stem, source) in enumerate(zip(stems, sources, strict=True), 1)
    }


def _write_frames(name: str, voyage: Voyage, frames: set[int], networks: Networks, out: Path) -> None:
    """Their names start with the voyage's, which makes it a recording for fine-tuning to split by."""
    stems = voyage.names if voyage.names and len(set(voyage.names)) == len(voyage.names) else None
    out.mkdir(parents=True, exist_ok=True)
    with closing(iter(voyage)) as moments:
        for index, moment in zip(range(max(frames) + 1), moments, strict=False):
            if index in frames and (picture := moment.frame.image) is not None:
                photo = out / f"{name}_{stems[index] if stems else f'{index:06d}'}.jpg"
                write_picture(photo, picture)
                percept = networks.predict(read_picture(photo))
                write_draft(photo, water_mask(percept.water_logits, picture.shape), percept.point_px)


def write_drafts(voyages: dict[str, Voyage], count: int, networks: Networks, out: Path, show: Show) -> int:
    """Writes up to `count` frames with their drafts, shared evenly between the named voyages, and says how many."""
    written = 0
    for done, (name, voyage) in enumerate(voyages.items()):
        share = math.ceil((count - written) / (len(voyages) - done))
        if share and (frames := pick_frames(voyage, share, networks, show)):
            _write_frames(name, voyage, frames, networks, out)
            written += len(frames)
    return written
