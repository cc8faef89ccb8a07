from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from navassist_models.description import SHIPPED, VARIANTS, Description
from navassist_models.experiments import plan
from navassist_models.experiments.tables import TABLES
from navassist_models.networks import build, deployed
from navassist_models.training.recipe import PhotoSet
from photos import write_photos


def shaped(architecture, variant):
    """A network with shapes and no numbers, which takes no time."""
    edges = (tuple(np.linspace(0, 1, 16)),) * 2
    with torch.device("meta"):
        return build(Description(architecture=architecture, variant=variant, size=(96, 96), cell_edges=edges))


def test_variants_differ_only_where_they_say():
    names = {variant: set(shaped("rs_unet", variant).state_dict()) for variant in VARIANTS["rs_unet"][:3]}
    assert {name.split(".")[0] for name in names["se-encoder"] - names["no-se"]} == {"encoder_excites"}
    assert {name.split(".")[2] for name in names["se-decoder"] - names["no-se"]} == {"excite"}
    assert sum(value.numel() for value in shaped("rs_unet", "u-net").parameters()) == pytest.approx(31.0e6, rel=0.002)
    kernels = {
        variant: {value.shape[2:] for value in shaped("alexnet", variant).parameters()}
        for variant in VARIANTS["alexnet"]
    }
    assert [variant for variant, sizes in kernels.items() if (11, 11) in sizes] == ["R1", "R2", "R4"]
    assert [variant for variant, sizes in kernels.items() if (1, 7) in sizes] == ["R4", "R5"]


def test_the_shipped_alexnet_loads_as_r5():
    assert sum(value.numel() for value in deployed.load(SHIPPED / "paper/alexnet.onnx").parameters()) // 100_000 == 63


def test_every_table_has_its_rows_and_no_row_trains_on_what_it_is_scored_on():
    rows = {row.name: row for row in plan.ROWS}
    assert {line.row for lines in TABLES.values() for line in lines} == set(rows)
    assert all(line.photos in rows[line.row].scored_on for lines in TABLES.values() for line in lines)
    for row in plan.ROWS:
        ranked = [*plan.REAL_EXTRAS[row.network], *(PhotoSet(folder=name) for name in "abc")]
        folders = {each.folder for each in row.recipe(0, 10, ranked).sets}
        assert not folders & {each.folder for each in row.scored_on}


def test_experiments_write_their_tables_and_resume(cli, tmp_path, monkeypatch):
    data, out = tmp_path / "data", tmp_path / "out"
    command = ("experiments", data, "--out", out, "--point-steps", 1, "--device", "cpu")
    assert "usvinland/train: no such folder" in cli(*command).stderr
    for each in (plan.OWN, plan.TEST, *plan.REAL_EXTRAS["rs_unet"], *plan.REAL_EXTRAS["alexnet"]):
        write_photos(data / each.folder, ["H05_1"], 2)
    monkeypatch.setattr(plan, "ROWS", [replace(row, seeds=2) for row in plan.ROWS if row.name == "r2"])
    (out / "rendered.partial").mkdir(parents=True)
    (out / "rendered.partial/notes.txt").touch()
    assert "rendered.partial: already exists" in cli(*command).stderr and (out / "rendered.partial/notes.txt").exists()
    write_photos(out / "rendered", ["canal-1-0", "park-1-1"], 2)
    assert "1 of 1: r2, seed 0" in cli(*command, "--seeds", 1).stdout
    resumed = cli(*command).stdout
    assert "seed 1" in resumed and "seed 0" not in resumed
    tables = (out / "tables.md").read_text()
    assert "| R2, four convolutions | 2 |" in tables and "| R1, classic | 0 |" in tables and "rendered park" in tables
    (out / "tables.md").write_text("My own tables")
    assert "tables.md: already exists" in cli(*command).stderr and (out / "tables.md").read_text() == "My own tables"
    (out / "tables.md").unlink()
    assert "another budget" in cli(*command, "--point-steps", 2).stderr
