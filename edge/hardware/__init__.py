"""Cameras, pins, and the process that owns the outputs."""
