"""Setting a station up: its file, its calibration, its training photos and its checks."""
