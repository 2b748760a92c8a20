"""Following fruit along a belt, and choosing each one's gate."""
