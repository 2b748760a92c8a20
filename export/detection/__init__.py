"""Training and scoring detectors, and letting them label photos."""
