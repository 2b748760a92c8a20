"""Teaching the small network that finds fruit, from boxes or from outlines."""
