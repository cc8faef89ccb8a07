"""Keeping some of a user's photos out of training, to measure on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations

from navassist.common.errors import InputError
from navassist_models.labelled import Photo
from navassist_models.labelled.folders import some

HELD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class Split:
    """`by_recording` is false when there is only one, and its end is held out."""

    training: list[Photo]
    held_out: list[Photo]
    by_recording: bool = True


def _a_fifth(counts: dict[str, int]) -> list[str]:
    """Recordings that follow one another, as names that are times make many of one voyage. The latest, on a tie."""
    ends = [0, *accumulate(counts.values())]
    runs = [run for run in combinations(range(len(ends)), 2) if run != (0, len(counts))]
    first, last = min(reversed(runs), key=lambda run: abs(ends[run[1]] - ends[run[0]] - HELD_OUT_SHARE * ends[-1]))
    return list(counts)[first:last]


def split(photos: Sequence[Photo], hold_out: Collection[str] = ()) -> Split:
    """Holds out the recordings named, or else about a fifth of the photos in whole recordings."""
    counts = Counter(photo.recording for photo in photos)
    if unknown := sorted(set(hold_out) - set(counts)):
        raise InputError(
            f"--hold-out: no labelled photo is of {some(unknown)}; the recordings are {some(list(counts))}"
        )
    if len(photos) < 2:
        raise InputError(f"{photos[0].path}: with one labelled photo, the training or the held-out split is empty")
    if len(counts) == 1 and not hold_out:
        kept = len(photos) - max(1, round(HELD_OUT_SHARE * len(photos)))
        return Split(list(photos[:kept]), list(photos[kept:]), by_recording=False)
    held = set(hold_out or _a_fifth(counts))
    if held == set(counts):
        raise InputError(f"--hold-out: {some(list(counts))} is all there is, so the training split is empty")
    training = [photo for photo in photos if photo.recording not in held]
    return Split(training, [photo for photo in photos if photo.recording in held])
