"""Sources of frames: live cameras, and recordings that stand in for them."""
