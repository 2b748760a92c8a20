"""Wrapping models that were trained elsewhere as Ripeline model files."""
