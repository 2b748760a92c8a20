"""A small I2C display. A simulated board draws it into a file."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import wrap

from PIL import Image, ImageDraw, ImageFont

from edge.errors import FileError, RipelineError
from edge.hardware.settings import Display

WIDTH_PX = 128
SIZES_PX = (24, 20, 16, 13, 10)  # details get the smallest
LINE_PX = 11
DETAIL_LETTERS = 24
SIMULATED_FILE = "simulated-display.png"


class Screen:
    def __init__(self, settings: Display, simulated: bool, records: Path) -> None:
        self._settings, self._fonts = settings, {size: _font(settings.font, size) for size in SIZES_PX}
        if simulated:
            self._put = lambda image: image.save(records / SIMULATED_FILE)
            return
        try:
            from luma.core.error import Error as LumaError
            from luma.core.interface.serial import i2c
            from luma.oled import device
        except ImportError as error:
            raise RipelineError("the display needs luma.oled; run: pip install luma.oled") from error
        try:
            bus = i2c(port=settings.bus, address=settings.address)
            panel = getattr(device, settings.driver)(bus, width=WIDTH_PX, height=settings.height)
        except (LumaError, OSError) as error:
            raise RipelineError(f"the display does not answer ({error}); check its wires and I2C") from error

        def put(image: Image.Image) -> None:
            with suppress(LumaError):
                panel.display(image)

        self._put = put

    def show(self, headline: str, details: Sequence[str] = ()) -> None:
        with suppress(OSError):  # a loose display is plain to see, and no reason to stop grading
            self._put(self.draw(headline, details))

    def draw(self, headline: str, details: Sequence[str]) -> Image.Image:
        """The headline is as large as fits above its details."""
        image = Image.new("1", (WIDTH_PX, self._settings.height))
        pen = ImageDraw.Draw(image)
        headline = self._legible(headline)
        lines = [line for detail in details for line in wrap(self._legible(detail), DETAIL_LETTERS)]
        for size in SIZES_PX:
            tall = size + len(lines) * LINE_PX >= image.height
            if not tall and pen.textlength(headline, self._fonts[size]) <= WIDTH_PX:
                break
        pen.text((0, -2), headline, 1, self._fonts[size])
        for index, line in enumerate(lines):
            pen.text((0, round(1.2 * size) - 2 + index * LINE_PX), line, 1, self._fonts[SIZES_PX[-1]])
        return image

    def _legible(self, text: str) -> str:
        """The built-in font has no accents."""
        bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
        return text if self._settings.font else bare


def _font(path: Path | None, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if path is None:
        return ImageFont.load_default(size)
    try:
        return ImageFont.truetype(path, size)
    except OSError as error:
        raise FileError(path, "it is not a font that can be read; give a .ttf file") from error
