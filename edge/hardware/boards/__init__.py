"""One small interface over the pins of a Pi, a Jetson and a simulated board."""
