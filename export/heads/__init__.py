"""What follows the features: reducers, classifiers, calibration and novelty."""
