"""Learning what damage looks like from photos of sound fruit."""
