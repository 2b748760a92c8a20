"""Trying a model with each board's own Python and wheels, on an emulated Arm processor."""
