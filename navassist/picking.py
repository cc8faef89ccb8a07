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

from navassist.perception.networks import Networks
from navassist.safety.picture import PictureWatch
from navassist.voyages.voyage import Voyage
from navassist_models.drawing import water_mask
from navassist_models.labelled.labelme import write_draft
from navassist_models.pictures import read_picture, write_picture

LOOKS_A_PICK = 20
"""A long voyage is sampled evenly, at about this many frames for each one wanted."""
_SPACING_OF_UNKNOWN_LENGTH_S = 1.0
_THUMBNAIL = (16, 8)


@dataclass(frozen=True)
class Candidate:
    """A frame that the network has looked at."""

    voyage: int
    frame: int
    doubt: float
    thumbnail: NDArray[np.float32]


def doubt(picture: NDArray[np.uint8], networks: Networks) -> float:
    """The share of the picture on which the network's answers for it and for its mirror image would disagree."""
    plain = expit(networks.predict(picture)[0])
    mirrored = expit(networks.predict(np.ascontiguousarray(picture[:, ::-1]))[0][:, ::-1])
    return float(np.mean(plain * (1 - mirrored) + mirrored * (1 - plain)))


def _candidates(
    voyages: Sequence[Voyage], count: int, networks: Networks, show: Callable[[float, float | None], None]
) -> Iterator[Candidate]:
    total_s, done_s = sum(voyage.duration_s or 0 for voyage in voyages), 0.0
    for number, voyage in enumerate(voyages):
        spacing_s = _SPACING_OF_UNKNOWN_LENGTH_S if voyage.duration_s is None else total_s / (LOOKS_A_PICK * count)
        # Stills may be minutes apart, so they are sampled by their number.
        stride = math.ceil(len(voyage.names) * len(voyages) / (LOOKS_A_PICK * count)) if voyage.names else None
        next_s = 0.0
        for index, moment in enumerate(voyage):
            picture, t_s = moment.frame.image, moment.frame.t_s
            if picture is None or (index % stride if stride else t_s < next_s):
                continue
            next_s = t_s + spacing_s
            show(done_s + t_s, total_s or None)
            # The network doubts a black or washed-out frame most of all, and nobody could label it.
            if PictureWatch()(picture, t_s).fault not in ("black", "washed_out", "noisy"):
                thumbnail = cv2.resize(picture, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
                yield Candidate(number, index, doubt(picture, networks), thumbnail)
        done_s += voyage.duration_s or 0


def choose(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """Each next one is doubtful, and unlike all that are chosen already. A repeat of one is never chosen."""
    thumbnails = np.array([each.thumbnail for each in candidates])
    # Doubt spans decades. Taken as it is, it would spend every pick on the one worst stretch.
    worth = np.sqrt([each.doubt + 1e-6 for each in candidates])
    unlike = np.full(len(candidates), 1e9)
    chosen: list[Candidate] = []
    while len(chosen) < count and unlike.any():
        chosen.append(candidates[int(np.argmax(worth * unlike))])
        unlike = np.minimum(unlike, np.linalg.norm(thumbnails - chosen[-1].thumbnail, axis=1))
    return chosen


def name_voyages(sources: Sequence[Path]) -> dict[str, Path]:
    """By the name of the file or folder, numbered where two have the same."""
    stems = [source.resolve().stem for source in sources]
    folded = [stem.casefold() for stem in stems]
    return {
        stem if folded.count(stem.casefold()) == 1 else f"{stem}-{number}": source
        for number, (stem, source) in enumerate(zip(stems, sources, strict=True), 1)
    }


def _stem(name: str, voyage: Voyage, index: int) -> str:
    """It starts with a name for the recording, by which fine-tuning splits."""
    own = voyage.names[index] if voyage.names and voyage.names.count(voyage.names[index]) == 1 else f"{index:06d}"
    return f"{name}_{own}"


def write_drafts(
    voyages: dict[str, Voyage], count: int, networks: Networks, out: Path, show: Callable[[float, float | None], None]
) -> int:
    """Writes up to `count` frames of the named voyages, each with its draft, and says how many."""
    chosen = choose(list(_candidates(list(voyages.values()), count, networks, show)), count)
    for number, (name, voyage) in enumerate(voyages.items()):
        wanted = {each.frame for each in chosen if each.voyage == number}
        with closing(iter(voyage)) as moments:
            for index, moment in zip(range(max(wanted, default=-1) + 1), moments, strict=False):
                if index in wanted and (picture := moment.frame.image) is not None:
                    photo = out / f"{_stem(name, voyage, index)}.jpg"
                    out.mkdir(parents=True, exist_ok=True)
                    write_picture(photo, picture)
                    logits, point = networks.predict(read_picture(photo))
                    write_draft(photo, water_mask(logits, picture.shape), point)
    return len(chosen)
