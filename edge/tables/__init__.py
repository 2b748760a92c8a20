"""Tables of readings: as people save them, joined to photos, and graded row by row."""
