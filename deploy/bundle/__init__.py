"""Making a bundle: all that one kind of board needs to run one station, in one tar."""
