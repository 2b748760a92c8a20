"""Updating boards over SSH, and fetching their records."""
