"""A small I2C display. A simulated board draws it into a file."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import wrap

from PIL import Image, ImageDraw, ImageFont

from edge.errors import RipelineError
from edge.hardware.settings import Display

WIDTH_PX = 128
HEADLINE_PX, DETAIL_PX = (24, 20, 16, 13, 10), 10
DETAIL_LETTERS = 24
SIMULATED_FILE = "simulated-display.png"


class Screen:
    def __init__(self, settings: Display, simulated: bool, records: Path) -> None:
        self._height = settings.height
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
            self._put(draw(headline, details, self._height))


def draw(headline: str, details: Sequence[str], height: int) -> Image.Image:
    """The headline is as large as fits beside its details."""
    image = Image.new("1", (WIDTH_PX, height))
    pen = ImageDraw.Draw(image)
    lines = [line for detail in details for line in wrap(detail, DETAIL_LETTERS)]
    room = height - len(lines) * (DETAIL_PX + 2)
    for size in HEADLINE_PX:
        font = ImageFont.load_default(size)
        if size + 4 <= room and pen.textlength(headline, font) <= WIDTH_PX:
            break
    pen.text((0, -1), headline, 1, font)
    for index, line in enumerate(lines):
        pen.text((0, size + 4 + index * (DETAIL_PX + 2)), line, 1, ImageFont.load_default(DETAIL_PX))
    return image
