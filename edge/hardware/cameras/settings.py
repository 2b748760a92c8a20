"""The `[camera]` table of a station file."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, ValidationInfo, field_validator

from edge.hardware.fields import beside_the_file
from edge.settings import Settings

Kind = Literal["picamera", "usb", "csi", "video", "photos"]


class Exposure(Settings):
    """What a camera is held at. Whatever is None is left to the camera."""

    exposure_ms: PositiveFloat | None = None
    gain: NonNegativeFloat | None = None  # a factor; for a USB camera, in its own units
    colour_gains: tuple[PositiveFloat, PositiveFloat] | None = None  # red and blue, for a Pi camera
    white_kelvin: PositiveFloat | None = None  # for a USB camera
    focus: NonNegativeFloat | None = None  # dioptres; for a USB camera, in its own units

    def over(self, other: "Exposure") -> "Exposure":
        """These values, with `other` filling the blanks."""
        given = self.model_dump(include=set(Exposure.model_fields), exclude_none=True)
        return Exposure(**other.model_dump(include=set(Exposure.model_fields)) | given)


class CameraSettings(Exposure):
    source: str | Path  # a Path is a video or a folder of photos; text names a live camera
    number: NonNegativeInt = 0  # which camera of that kind
    width: int = Field(default=640, ge=64, le=8192)
    height: int = Field(default=480, ge=64, le=8192)
    fps: float = Field(default=60, ge=5, le=500)

    @property
    def kind(self) -> Kind:
        if isinstance(self.source, Path):
            return "photos" if self.source.is_dir() else "video"
        return "picamera" if self.source == "picamera" else "csi" if self.source == "csi" else "usb"

    @property
    def is_live(self) -> bool:
        return isinstance(self.source, str)

    @field_validator("source", mode="before")
    @classmethod
    def _locate(cls, source: Any, info: ValidationInfo) -> str | Path:
        if not isinstance(source, str | Path):
            raise ValueError('give "picamera", "usb", "csi", a device such as "/dev/video0", or a path')
        if str(source).lower() in ("picamera", "usb", "csi"):
            return str(source).lower()
        return str(source) if str(source).startswith("/dev/v") else beside_the_file(source, info)
