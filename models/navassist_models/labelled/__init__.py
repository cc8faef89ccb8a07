"""Folders of labelled photos, in the forms that people make them."""

from navassist_models.labelled.folders import list_photos, photo_paths, recording_of
from navassist_models.labelled.photo import Photo
from navassist_models.labelled.points import PointLabel, read_points

__all__ = ["Photo", "PointLabel", "list_photos", "photo_paths", "read_points", "recording_of"]
