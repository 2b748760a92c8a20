"""Building ONNX graphs and writing them as model files."""
