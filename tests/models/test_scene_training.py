import numpy as np
import pytest

torch = pytest.importorskip("torch")

from navassist.common.errors import InputError  # noqa: E402
from navassist.perception.networks import load_networks  # noqa: E402
from navassist_models.networks.scene import HorizonReadout  # noqa: E402
from navassist_models.training.recipe import Recipe  # noqa: E402
from navassist_models.training.trainer import Trainer  # noqa: E402
from photos import canal_photo, write_lakes, write_photos  # noqa: E402


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_photos(folder / "canal")
    return write_lakes(folder / "lakes").parent


def trainer(data, out, **keys):
    usual = {"network": "fast", "variant": "scene", "sets": [{"folder": "lakes", "cutouts": True}], "pretrained": False}
    usual |= {"phases": [{"steps": 2, "batch": 4, "learning_rate": 0.003}]}
    return Trainer(Recipe.model_validate(usual | keys), data, out, torch.device("cpu"))


def batch_of(data, out, **augment):
    run = trainer(data, out, size=[160, 128], augment=augment)
    torch.manual_seed(0)
    return run.batch(24)


def test_the_votes_of_cells_on_one_side_give_the_whole_line():
    y, x = ((torch.arange(count) + 0.5) / count for count in (8, 16))
    offset = (0.3 + 0.2 * x - y[:, None]) / 0.1
    weight = torch.where(x < 0.5, 0.0, -30.0).expand(8, 16)
    cells = torch.stack([offset + 5 * (x > 0.5), weight, torch.zeros(8, 16)])[None]
    assert HorizonReadout((8, 16))(cells)["horizon"][0, :2].tolist() == pytest.approx([0.3, 0.5], abs=0.002)


def test_turned_and_bowed_views_keep_the_horizon_on_the_edge_of_the_water(data, tmp_path):
    batch = batch_of(data, tmp_path, yaw_deg=5, pitch_deg=6, roll_deg=10, zoom=[1.2, 1.6], close_ups=0.5, portraits=0.3)
    middle = np.s_[48:80]
    edge, labelled = (batch.water[:, 0, :, middle] > 0.5).float().argmax(1), batch.horizon[:, middle] * 160
    seen = (labelled > 3) & (labelled < 157)
    assert seen.float().mean() > 0.7 and labelled[seen].std() > 10
    assert (edge - labelled)[seen].abs().quantile(0.95) < 2


def test_things_put_in_stand_in_the_water_and_their_reflections_are_water(data, tmp_path):
    plain, batch = (
        batch_of(data, tmp_path, zoom=[1, 1], objects=share, saturation=0, value=0, hue_deg=0) for share in (0, 1)
    )
    added, changed = batch.objects - plain.objects, (batch.picture - plain.picture).abs().amax(1, keepdim=True) > 0.05
    assert (added.sum((1, 2, 3)) > 5).sum() >= 18 and changed[added > 0.9].float().mean() > 0.9
    assert (batch.water + batch.objects).max() < 1.01
    reflected = changed & (batch.water > 0.99)
    assert reflected.sum() > 0.2 * added.sum()


def test_a_bow_or_a_bar_hides_the_water_and_text_does_not(data, tmp_path):
    plain = batch_of(data, tmp_path, zoom=[1, 1])
    bows = batch_of(data, tmp_path, zoom=[1, 1], bows=1)
    assert (bows.own_boat[:, 0, -1].amax(1) > 0.99).sum() >= 22 and (bows.water + bows.own_boat).max() < 1.01
    overlaid = batch_of(data, tmp_path, zoom=[1, 1], overlays=1)
    added = overlaid.own_boat > plain.own_boat + 0.99
    assert added.flatten(1).any(1).all() and (overlaid.water[added] == 1).any() and (overlaid.water < plain.water).any()
    assert not batch_of(data, tmp_path, blind=1, low_light=1).water.any()


def test_heads_that_nothing_would_teach_are_refused(data, tmp_path):
    with pytest.raises(InputError, match=r"scene needs a set with horizons\.csv"):
        trainer(data, tmp_path, sets=[{"folder": "canal"}])


def test_earlier_weights_grow_the_heads_unharmed_and_keep_them_in_later_training(data, tmp_path):
    first = trainer(data, tmp_path / "plain", variant=None, size=[64, 64])
    list(first.run())
    first.export()
    picture = canal_photo(30, 20, (64, 64))[0]
    before = load_networks(tmp_path / "plain", "cpu").predict(picture)
    assert before.own_boat_logits is None

    phases = [{"steps": 2, "batch": 4, "learning_rate": 0.003, "frozen_stages": 2}]
    grown = trainer(data, tmp_path / "grown", start=first.weights, relative_rate=0.01, phases=phases)
    shown = torch.from_numpy(picture).permute(2, 0, 1)[None] / 255
    assert grown.result(shown)["water"][0, 0].numpy() == pytest.approx(before.water_logits, abs=0.01)
    was = {name: value.clone() for name, value in grown.network.named_parameters()}
    list(grown.run())
    moved = {name: (value - was[name]).abs().max().item() for name, value in grown.network.named_parameters()}
    assert (
        moved["encoder.blocks.1.0.conv_pw.weight"]
        == 0
        < moved["merge4.mix.0.weight"]
        < moved["scene.objects.weight"] / 50
    )

    grown.export()
    exported = load_networks(tmp_path / "grown", "cpu").backend(picture)
    for head, expected in grown.result(shown).items():
        if head in grown.description.heads:
            assert exported[head] == pytest.approx(expected[0].numpy(), abs=0.02, rel=0.02)
    later = trainer(
        data, tmp_path / "later", variant=None, start=grown.weights, sets=[{"folder": "canal"}], preserve=True
    )
    assert later.description.heads == grown.description.heads and all(loss.isfinite() for loss in later.run())
