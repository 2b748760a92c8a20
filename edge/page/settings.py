"""The station file's `[page]` table."""

from pydantic import Field

from edge.hardware.fields import FilePath
from edge.settings import Settings


class PageSettings(Settings):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8080, ge=0, le=65535)  # 0: any free one
    title: str = "Ripeline"
    wording: FilePath | None = None  # a translation of wording.toml
