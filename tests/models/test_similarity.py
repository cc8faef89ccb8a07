import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis

from navassist.common.errors import InputError
from navassist_models.similarity import distance, texture
from navassist_models.training.mix import mix_of
from navassist_models.training.recipe import Recipe
from photos import write_photos


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    data = tmp_path_factory.mktemp("sets")
    for name, grain in (("own", 0), ("near", 8), ("$far_$", 60)):
        for path in write_photos(data / name, count=2).glob("images/*"):
            picture = cv2.imread(str(path))
            cv2.imwrite(
                str(path),
                (picture + np.random.default_rng(0).normal(0, grain, (160, 320, 1))).clip(0, 255).astype(np.uint8),
            )
    return data


def test_haralicks_features_of_stripes_and_of_a_blank():
    # Three of the four directions cross the stripes, and step by 15 levels.
    stripes = np.tile(np.array([0, 255], np.uint8), (300, 150))
    assert texture(stripes) == pytest.approx([0.5, 1, 0.75 * 225, 0.25 + 0.75 / 226, -0.5])
    assert texture(stripes * 0) == pytest.approx([1, 0, 0, 1, 1])


@given(seed=st.integers(0, 1000))
def test_the_distance_is_mahalanobis_with_the_covariance_pooled(seed):
    rng = np.random.default_rng(seed)
    mixing = np.eye(5) + rng.uniform(-0.15, 0.15, (5, 5))
    first, second = (rng.normal(mean, 1, (200, 5)) @ mixing for mean in (0, rng.uniform(0, 2, 5)))
    expected = mahalanobis(first.mean(0), second.mean(0), np.linalg.inv((np.cov(first.T) + np.cov(second.T)) / 2))
    assert distance(first, second) == pytest.approx(expected, rel=0.01)
    assert distance(first[:1], first[:1]) == 0 < distance(first[:1], second[:1]) < np.inf


def test_similar_ranks_folders_as_they_were_given_and_draws_them(cli, sets, tmp_path):
    given = [str(sets / "$far_$"), f"{sets}/near/images/", str(sets / "own")]
    ranked = json.loads(cli("similar", sets / "own", *given, "--json", "--out", tmp_path).stdout)
    assert [each["folder"] for each in ranked] == given[::-1]
    assert ranked[0]["distance"] == 0 < ranked[1]["distance"] < ranked[2]["distance"]
    assert all(cv2.imread(str(tmp_path / name)).std() > 10 for name in ("box-plots.png", "heat-map.png"))


def test_similar_names_an_empty_folder_and_a_broken_photo(cli, sets, tmp_path):
    assert f"{tmp_path}: no photos" in cli("similar", sets / "own", tmp_path).stderr
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    result = cli("similar", sets / "own", tmp_path)
    assert result.returncode == 2 and "cut.jpg: damaged" in result.stderr


def test_a_recipe_adds_the_most_similar_set_and_names_an_empty_split(sets):
    keys = {"network": "fast", "sets": [{"folder": "own"}], "phases": [{"steps": 1, "batch": 2, "learning_rate": 1}]}
    keys["add_similar"] = {"k": 1, "of": [{"folder": "$far_$"}, {"folder": "near", "recordings": "b*"}]}
    mix = mix_of(Recipe.model_validate(keys), sets)
    assert [(each.name, len(photos)) for each, photos in mix] == [("own", 4), ("near b*", 2)]
    with pytest.raises(InputError, match="validation: no photo is of tuesday"):
        mix_of(Recipe.model_validate(keys | {"validation": ["tuesday"]}), sets)
