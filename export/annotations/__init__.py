"""Boxes drawn on photos, in the files that labelling tools save."""
