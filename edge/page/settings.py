"""The station file's `[page]` table."""

from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from edge.settings import Settings


class PageSettings(Settings):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8080, ge=0, le=65535)  # 0: any free one
    title: str = "Ripeline"
    wording: Path | None = None  # a translation of wording.toml

    @field_validator("wording")
    @classmethod
    def _beside_the_file(cls, path: Path, info: ValidationInfo) -> Path:
        return (info.context or {}).get("folder", Path()) / path
