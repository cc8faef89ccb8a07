"""The vanishing-point paper's box plots of texture, and its heat map of the distances between sets."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from navassist_models.similarity import FEATURES, Features, distance

_TARGET, _CANDIDATE = "#e69f00", "#56b4e9"
_LONGEST_NAME = 40


def _short(names: Sequence[str]) -> list[str]:
    """Without the folders that all of them share."""
    shared = len(os.path.commonprefix([Path(name).parts[:-1] for name in names]))  # noqa: RUF071  whole parts
    tails = ["/".join(Path(name).parts[shared:]) or name for name in names]
    return [tail if len(tail) <= _LONGEST_NAME else f"...{tail[-_LONGEST_NAME:]}" for tail in tails]


def _box_plots(names: list[str], sets: Sequence[Features]) -> Figure:
    figure = Figure((15, 1.4 + 0.4 * len(sets)), layout="constrained")
    figure.suptitle("Texture of each photo: the target, then the nearest set first")
    for column, (axes, feature) in enumerate(
        zip(figure.subplots(1, len(FEATURES), sharey=True), FEATURES, strict=True)
    ):
        drawn = axes.boxplot(
            [rows[:, column] for rows in sets],
            orientation="horizontal",
            widths=0.6,
            patch_artist=True,
            manage_ticks=False,
            medianprops={"color": "black"},
            flierprops={"markersize": 2, "alpha": 0.4},
        )
        for number, box in enumerate(drawn["boxes"]):
            box.set_facecolor(_CANDIDATE if number else _TARGET)
        axes.set(xlabel=feature, yticks=range(1, len(sets) + 1), yticklabels=names, ylim=(len(sets) + 0.5, 0.5))
        axes.grid(axis="x", alpha=0.3)
    return figure


def _heat_map(names: list[str], sets: Sequence[Features]) -> Figure:
    distances = np.array([[distance(one, other) for other in sets] for one in sets])
    side = 3.5 + 0.5 * len(sets)
    figure = Figure((side + 1, side), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(distances, "viridis_r"), shrink=0.8, label="Mahalanobis distance")
    axes.set_xticks(range(len(sets)), names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(sets)), names)
    for (row, column), away in np.ndenumerate(distances):
        axes.text(column, row, f"{away:.1f}", ha="center", va="center", c="w" if away > distances.max() / 2 else "k")
    return figure


def write_plots(names: Sequence[str], sets: Sequence[Features], out: Path) -> list[Path]:
    """The first set is the target."""
    out.mkdir(parents=True, exist_ok=True)
    plots = {out / "box-plots.png": _box_plots, out / "heat-map.png": _heat_map}
    # A dollar sign in a folder's name would otherwise start a formula.
    with rc_context({"text.parse_math": False}):
        for path, plot in plots.items():
            plot(_short(names), sets).savefig(path, dpi=110)
    return list(plots)
