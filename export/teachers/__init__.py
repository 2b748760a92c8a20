"""Large models that outline fruit on the workstation, so that nobody has to."""
