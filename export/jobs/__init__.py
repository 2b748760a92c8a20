"""Whole jobs, from what a user brings to a model file and its report."""
