"""Lots, their reports, and the corrections that people make to grades."""
