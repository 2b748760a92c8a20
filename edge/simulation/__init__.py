"""Drawn fruit on a drawn belt, for the demo, tests and benchmarks."""
