"""Which photos a recipe trains on."""

from fnmatch import fnmatchcase
from pathlib import Path

from navassist.common.errors import InputError
from navassist_models.description import HEADS
from navassist_models.labelled import Photo, list_photos, photo_paths, recording_of
from navassist_models.similarity import ranking, textures
from navassist_models.training.recipe import PhotoSet, Recipe

Mix = list[tuple[PhotoSet, list[Photo]]]


def usable_photos(recipe: Recipe, photo_set: PhotoSet, data: Path) -> list[Photo]:
    """The set's training photos that have a label for one of the network's heads."""
    heads, folder = HEADS[recipe.network], data / photo_set.folder
    listed = list_photos(folder, photo_set.water)
    photos = [photo for photo in listed if fnmatchcase(photo.recording, photo_set.recordings)]
    if not photos:
        raise InputError(f"{folder}: no recording is named like {photo_set.recordings}")
    implied = ("water" in heads and photo_set.dry) or ("point" in heads and photo_set.no_channel)
    photos = [photo for photo in photos if photo.recording not in recipe.validation]
    photos = [photo for photo in photos if implied or photo.teaches(recipe.network)]
    if not photos:
        raise InputError(f"{folder}: no photo outside validation has a {' or '.join(heads)} label")
    return photos


def ranked_candidates(recipe: Recipe, data: Path) -> list[tuple[PhotoSet, float]]:
    """The sets under `add_similar`, each with its distance from the recipe's first set, nearest first."""
    if not recipe.add_similar:
        return []
    candidates = recipe.add_similar.of
    target, *others = (
        textures([photo.path for photo in usable_photos(recipe, each, data)]) for each in (recipe.sets[0], *candidates)
    )
    return [(candidates[index], distance) for index, distance in ranking(target, others)]


def _require_validation(recipe: Recipe, data: Path) -> None:
    """A mistyped name would leave its recording in training, and its later score would flatter."""
    sets = (*recipe.sets, *(recipe.add_similar.of if recipe.add_similar else ()))
    recordings = (recording_of(path) for each in sets for path in photo_paths(data / each.folder))
    if recipe.validation and not any(name in recipe.validation for name in recordings):
        raise InputError(f"validation: no photo is of {', '.join(recipe.validation)}, so that split is empty")


def mix_of(recipe: Recipe, data: Path) -> Mix:
    """The recipe's sets, then the most similar of its candidates."""
    _require_validation(recipe, data)
    added = ranked_candidates(recipe, data)[: recipe.add_similar.k] if recipe.add_similar else []
    return [(each, usable_photos(recipe, each, data)) for each in (*recipe.sets, *(each for each, _ in added))]
