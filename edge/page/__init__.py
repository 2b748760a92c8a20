"""The operator's page. Its process loads neither the model nor OpenCV: the station does that work."""
