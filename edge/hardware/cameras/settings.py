"""The `[camera]` table of a station file."""

from pathlib import Path

from pydantic import PositiveFloat, PositiveInt, ValidationInfo, field_validator

from edge.settings import Settings

LIVE_SOURCES = ("picamera", "usb")


class CameraSettings(Settings):
    source: str | Path  # a Path is a recording; text names a live camera
    width: PositiveInt = 640
    height: PositiveInt = 480
    fps: PositiveFloat = 60

    @field_validator("source")
    @classmethod
    def _locate(cls, source: str, info: ValidationInfo) -> str | Path:
        if source in LIVE_SOURCES or source.startswith("/dev/"):
            return source
        return (info.context or {}).get("folder", Path()) / source
