"""Labelling photos in rounds, for `annotate`."""
