"""A station: its file, and running it."""
