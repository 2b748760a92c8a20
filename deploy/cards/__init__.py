"""Preparing SD cards and their images."""
