"""From the egg clip and ten taps in Chromium to a model. It needs the `detect` and `test` extras.

python -m benchmarks.labelling_eggs DATA FOLDER
python benchmarks/lines.py eggs FOLDER/model.onnx DATA
"""

import time
from pathlib import Path

import click

from tests.export.page.desk import EGGS_AT_14_S, LAPTOP, Desk, labelling

MOMENT, ALONG = "at 14.5 s", 24 / 36  # a frame with several eggs, and where the slider has it


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
def main(data: Path, folder: Path) -> None:
    desk, start = Desk(folder, *LAPTOP), time.monotonic()
    try:
        with labelling(data / "belt/eggs/clip.mp4", "-o", folder) as page:
            desk.browser.get(page.address)
            desk.until(lambda: desk.all(".picture") and not desk.all("#step"))
            desk.browser.refresh()
            desk.slide("aside input", ALONG)
            desk.sees(MOMENT)
            found = desk.tap_to_a_model(EGGS_AT_14_S, "egg")
    finally:
        desk.browser.quit()
    click.echo(f"{desk.taps} taps, {found} fruit on the page, {(time.monotonic() - start) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
