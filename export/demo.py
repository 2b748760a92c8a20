"""The whole path in one command, on drawn fruit."""

import shlex
import sys
from pathlib import Path

import click
import cv2
import numpy as np

from edge.errors import FileError
from edge.model.grader import Grader
from edge.records.summary import print_summary
from edge.simulation.belt import MM_PER_PX, DrawnBelt
from edge.simulation.drawing import SKINS, draw_photos
from edge.station.config import read_station
from edge.station.run import run_station
from export.training.train import train

FRUIT = 24
_MARK = "# Written by `ripeline demo`, which overwrites this folder's files.\n"


def station_text(belt: DrawnBelt) -> str:
    gates = "".join(
        f'\n[[gates]]\npin = {pin}\nactive = "high"\ntakes = ["{name}"]\ndistance_mm = {mm}\npulse_ms = 40\n'
        for name, pin, mm in zip(SKINS, (17, 27, 22), (300, 400, 500), strict=True)
    )
    return (
        f'{_MARK}mode = "belt"\nboard = "simulated"\nmodel = "model.onnx"\nrecords = "records"\n\n'
        f'[camera]\nsource = "belt.mp4"\n\n'
        f'[belt]\ndirection = "right"\nmm_per_px = {MM_PER_PX}\nspeed_mm_s = {belt.speed_mm_s}\n\n'
        f"[[lights]]\npin = 18\n{gates}"
    )


def run_demo(folder: Path) -> None:
    station_file, belt = folder / "station.toml", DrawnBelt(FRUIT)
    if any(folder.glob("*")) and not (station_file.is_file() and station_file.read_text().startswith(_MARK)):
        raise FileError(folder, "this folder holds other files; give -o a new one")
    folder.mkdir(parents=True, exist_ok=True)
    station_file.write_text(station_text(belt))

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
    print_summary(station.records, run_station(station, folder / "pins.csv"))

    program = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "ripeline" else "ripeline"
    click.echo(
        f"\nReport:  {trained.report}\nPicture: {folder / 'belt.jpg'}\n\n"
        f"Now try your own photos, with a folder for each class:\n  {program} train PHOTOS -o model.onnx"
    )


def _poster(belt: DrawnBelt, grader: Grader) -> np.ndarray:
    """A frame of the belt at twice the size, with the model's grades drawn on."""
    frame = belt.picture(belt.passengers[5].middle_mm / belt.speed_mm_s + 0.1)
    poster = cv2.resize(frame, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    for fruit in grader.grade(frame):
        box, white = fruit.box.scaled(2, 2), (255, 255, 255)
        caption = f"{fruit.label} {fruit.confidence:.0%}" if fruit.status == "ok" else fruit.status
        cv2.rectangle(poster, box[:2], box[2:], white, 2, cv2.LINE_AA)
        cv2.putText(
            poster, caption, (box.left, box.top - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.7, white, 2, cv2.LINE_AA
        )
    return poster
