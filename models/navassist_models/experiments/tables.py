"""The experiments' results as Markdown tables, beside the figures that the papers print."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from navassist_models.experiments.plan import INTCATCH_TEST, MASTR, TAMPERE, TEST
from navassist_models.training.recipe import PhotoSet

Results = Mapping[str, Sequence[dict[str, Any]]]
"""Each row's finished seeds."""

_WATER = {"miou": "mIoU", "dice": "Dice", "mpa": "MPA", "pixel_accuracy": "Pixel accuracy", "edge_error_px": "Edge, px"}
_POINT = {"cell_accuracy": "Right cell, %", "median_error_deg": "Median, deg", "within_5_deg": "In 5 deg, %"}
_POINT |= {"turn_error_deg": "Turn, deg"}


@dataclass(frozen=True)
class Line:
    """One row of the plan, on one set of photos."""

    label: str
    row: str
    paper: str = "-"
    photos: PhotoSet = TEST


TABLES = {
    "Loss": [Line("joint (Dice + focal)", "rs-unet", "97.05"), Line("cross-entropy", "cross-entropy", "96.65")],
    "Where the attention is": [
        Line("in the decoder", "rs-unet", "97.05"),
        Line("in the encoder", "se-encoder", "96.66"),
        Line("nowhere", "no-se"),
    ],
    "RS-UNet against U-Net": [Line("RS-UNet", "rs-unet", "97.05"), Line("U-Net", "u-net", "80.16")],
    "Sets never trained on": [
        Line("RS-UNet on IntCatch", "rs-unet", "95.60 (inland)", INTCATCH_TEST),
        Line("RS-UNet on MaSTr1325", "rs-unet", "97.26 (a port)", MASTR),
        Line("RS-UNet on Tampere", "rs-unet", photos=TAMPERE),
        Line("U-Net on IntCatch", "u-net", photos=INTCATCH_TEST),
    ],
    "AlexNet R1 to R5": [
        Line("R1, classic", "r1", "90.62"),
        Line("R2, four convolutions", "r2", "about R1's"),
        Line("R3, with Inception A", "r3", "93.75"),
        Line("R4, with Inception C", "r4", "below R3's"),
        Line("R5, with both", "r5", "96.33"),
    ],
    "Extra sets for the vanishing point (R2)": [
        Line("none", "r2-alone", "58.33"),
        Line("the most similar", "r2-nearest", "71.47"),
        Line("the 3 most similar", "r2", "90.52"),
        Line("3 at random", "r2-random", "79.36"),
        Line("all", "r2-all", "85.35"),
    ],
    "Extra sets for the water (RS-UNet)": [
        Line("none", "rs-unet"),
        Line("the 3 most similar", "rs-unet-similar"),
        Line("3 at random", "rs-unet-random"),
        Line("all", "rs-unet-all"),
    ],
}


def _markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([f"### {title}", "", lines[0], "|---" * len(header) + "|", *lines[1:], ""])


def _over_seeds(values: list[float | None], with_range: bool) -> str:
    if not (known := [value for value in values if value is not None]):
        return "-"
    return f"{mean(known):.2f}" + (f" ({min(known):.2f} to {max(known):.2f})" if with_range and len(known) > 1 else "")


def _table(title: str, lines: Sequence[Line], results: Results) -> str:
    water = lines[0].row == "rs-unet"
    columns = _WATER if water else _POINT
    rows = []
    for line in lines:
        seeds = results.get(line.row, ())
        scores = [seed["scores"][line.photos.name] for seed in seeds]
        ours = (_over_seeds([each[key] for each in scores], n < 2 - water) for n, key in enumerate(columns))
        size = f"{seeds[0]['parameters'] / 1e6:.1f} M" if seeds else "-"
        rows.append([line.label, str(len(seeds)), size, line.paper, *ours])
    paper = "Paper's mIoU" if water else "Paper's right cell, %"
    return _markdown(title, ["", "Seeds", "Parameters", paper, *columns.values()], rows)


def _set_name(photo_set: PhotoSet) -> str:
    return photo_set.name if photo_set.recordings == "*" else f"rendered {photo_set.recordings.removesuffix('-*')}"


def tables(results: Results, rankings: Mapping[str, Sequence[tuple[PhotoSet, float]]], budget: str) -> str:
    """The whole page. A row with no finished seed is dashes."""
    parts = [
        f"# The papers' experiments\n\n{budget} Figures are means over the seeds, with their range. They are from real "
        "photos: USVInland's test recordings, unless another set is named. The papers used other photos and split "
        "them at random, so compare the order of the rows, not the levels. PSPNet, DeepLab, DANet and CondNet are "
        "left out.\n",
        *(_table(title, lines, results) for title, lines in TABLES.items()),
    ]
    for network, ranked in rankings.items():
        rows = ([_set_name(photo_set), f"{distance:.2f}"] for photo_set, distance in ranked)
        parts.append(_markdown(f"Distance from USVInland of the extra sets for {network}", ["", "Distance"], rows))
    return "\n".join(parts)
