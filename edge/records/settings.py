"""The `[crops]` table of a station file."""

from pydantic import Field, NonNegativeFloat

from edge.settings import Settings


class CropSettings(Settings):
    budget_mb: NonNegativeFloat = 1000
    keep_free_mb: NonNegativeFloat = 300  # of the disk, for rows and for the system
    longest_px: int = Field(default=480, ge=32, le=4096)
