"""The model file: what it says of itself, running it, and turning its outputs into grades."""
