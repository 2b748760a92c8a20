"""What a station has graded."""
