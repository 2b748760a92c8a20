"""Grading files at a desk: photos, videos and tables, and timing a model."""
