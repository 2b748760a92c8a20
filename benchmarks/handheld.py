"""Time a handheld station from the light settling to the lamp that gives the grade.

python benchmarks/handheld.py MODEL.onnx PHOTOS

The station is the real one, with its own process for the pins. The camera is a stand-in that runs at
30 frames a second and delivers each frame one frame after its exposure.
"""

import csv
import json
import random
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from edge import Grader, read_photo
from edge.fruit import Frame
from edge.hardware.boards.simulated import press, wires
from edge.hardware.cameras.settings import Exposure
from edge.progress import console
from edge.station.config import Station, read_station
from edge.station.run import run_station
from edge.vision.crop import resize
from edge.vision.photos import list_photos

FPS, SETTLE_S = 30, 0.2
LIGHT, LAMP, BUZZER, BUTTON, RUNNING = 18, 17, 22, 5, 26


class Camera:
    most_gain = None
    rgb = np.zeros((480, 640, 3), np.uint8)

    def read(self) -> Frame:
        time.sleep(1 / FPS - time.monotonic() % (1 / FPS))
        return Frame(self.rgb.copy(), time.monotonic() - 1.5 / FPS)

    def exposure(self) -> Exposure:
        return Exposure()

    def close(self) -> None:
        pass


def station_for(folder: Path, model: Path, hood: bool, rest_after_s: float) -> Station:
    grades = json.dumps([*Grader(model).card.classes, "unsure", "unknown"], ensure_ascii=False)
    (folder / "station.toml").write_text(
        f"""mode = "handheld"
        board = "simulated"
        model = '{model.resolve()}'
        records = "records"
        camera = {{ source = "usb", fps = {FPS} }}
        handheld.hood = {json.dumps(hood)}
        handheld.settle_ms = {SETTLE_S * 1000}
        handheld.rest_after_s = {rest_after_s}
        lights = [{{ pin = {LIGHT} }}]
        lamps = [{{ pin = {LAMP}, shows = {grades} }}]
        buzzer = {{ pin = {BUZZER} }}
        button = {{ pin = {BUTTON} }}
        running = {{ pin = {RUNNING}, active = "high" }}
        display = {{}}""",
        encoding="utf-8",
    )
    return read_station(folder / "station.toml")


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the station did not answer")
        time.sleep(0.01)


def operate(station: Station, pictures: list[np.ndarray]) -> None:
    levels = wires(station.records)
    try:
        wait_for(lambda: levels[RUNNING])
        for rgb in pictures:
            Camera.rgb = rgb
            time.sleep(random.uniform(0.3, 0.4))
            press(station.records, BUTTON, 0.1)
            wait_for(lambda: levels[LIGHT])
            wait_for(lambda: levels[BUZZER] or levels[LAMP])
    finally:
        signal.raise_signal(signal.SIGTERM)


def delays_ms(log: Path) -> list[float]:
    delays, lit = [], 0.0
    with log.open() as file:
        for row in (row for row in csv.DictReader(file) if float(row["level"])):
            if int(row["pin"]) == LIGHT:
                lit = float(row["seconds"])
            elif int(row["pin"]) == LAMP:
                delays.append(1000 * (float(row["seconds"]) - lit - SETTLE_S))
    return delays


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, path_type=Path))
@click.argument("photos", type=click.Path(exists=True, path_type=Path))
@click.option("--presses", default=30)
def main(model: Path, photos: Path, presses: int) -> None:
    random.seed(0)
    pictures = [
        resize(read_photo(path).rgb, 640, 480) for path in random.choices(list_photos(photos), k=presses)
    ]
    console.quiet = True
    print(f"{'ms after the light settled':36}{'presses':>8}{'median':>8}{'worst':>8}")
    for name, hood, rest_after_s in [
        ("under a hood", True, 10),
        ("in the open", False, 10),
        ("under a hood, camera rested", True, 0),
        ("in the open, camera rested", False, 0),
    ]:
        with (
            tempfile.TemporaryDirectory() as folder,
            patch("edge.station.eye.open_driver", lambda *_: Camera()),
        ):
            station, log = station_for(Path(folder), model, hood, rest_after_s), Path(folder, "pins.csv")
            threading.Thread(target=operate, args=(station, pictures), daemon=True).start()
            run_station(station, log)
            delays = delays_ms(log)
        print(f"{name:36}{len(delays):8}{np.median(delays):8.0f}{max(delays):8.0f}")


if __name__ == "__main__":
    main()
