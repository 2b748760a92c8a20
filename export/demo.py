"""The whole path in one command, on drawn fruit."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np

from edge.errors import FileError
from edge.lots.summary import print_summary
from edge.model.grader import Grader
from edge.model.overlay import with_fruits
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import draw_photos
from edge.simulation.station import station_text
from edge.station.config import read_station
from edge.station.run import run_station
from export.jobs.train import train

FRUIT = 24
_MARK = "# Written by `ripeline demo`, which overwrites this folder's files.\n"


def run_demo(folder: Path) -> None:
    station_file, belt = folder / "station.toml", DrawnBelt(FRUIT)
    if any(folder.glob("*")) and not (station_file.is_file() and station_file.read_text().startswith(_MARK)):
        raise FileError(folder, "this folder holds other files; give -o a new one")
    folder.mkdir(parents=True, exist_ok=True)
    station_file.write_text(_MARK + station_text(belt))

    click.secho(
        "1. Drawing fruit. These are drawings, not photos, and far easier than real fruit.", bold=True
    )
    draw_photos(folder / "photos")
    belt.film(folder / "belt.mp4")

    click.secho("2. Training a grader on them.", bold=True)
    trained = train(folder / "photos", folder / "model.onnx", "handcrafted")
    cv2.imencode(".jpg", _poster(belt, Grader(trained.model))[..., ::-1])[1].tofile(folder / "belt.jpg")

    click.secho(f"3. Sorting {FRUIT} fruit on a simulated belt, with simulated pins.", bold=True)
    station = read_station(station_file)
    run_station(station, folder / "pins.csv")
    print_summary(station.records, this_run=True)

    program = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "ripeline" else "ripeline"
    click.echo(
        f"\nReport:  {trained.report}\nPicture: {folder / 'belt.jpg'}\n\n"
        f"Now try your own photos, with a folder for each class:\n  {program} train PHOTOS -o model.onnx"
    )


def _poster(belt: DrawnBelt, grader: Grader) -> np.ndarray:
    """A frame of the belt at twice the size, with the model's grades drawn on."""
    fours = [belt.passengers[first : first + 4] for first in range(len(belt.passengers) - 3)]
    mixed = max(fours, key=lambda four: len({fruit.label for fruit in four}))
    frame = belt.picture((mixed[1].middle_mm + mixed[2].middle_mm) / 2 / belt.speed_mm_s)
    fruits = [replace(fruit, box=fruit.box.scaled(2, 2)) for fruit in grader.grade(frame)]
    doubled = cv2.resize(frame, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return with_fruits(doubled, fruits, grader.card.classes)
