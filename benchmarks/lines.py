"""Lines that need a finder: a real perforated belt, and drawn ones. docs/scenes.md has the commands."""

import csv
import statistics
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click
import cv2
import numpy as np
from belt import EXISTING, TAUGHT, photographed, sort
from belt_trial import run_for_real, workshop
from scipy.optimize import linear_sum_assignment

from edge.model.runtime import Runtime
from edge.records.database import connect
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import station_text
from edge.simulation.surfaces import CARRIERS, Surface
from edge.station.config import read_station
from edge.vision.video import read_video

SURFACES = [name for name in get_args(Surface) if name != "plain"]
EGG_LANES, EGG_SLACK_S = 17, 0.6
TURNS = {"as filmed": (1, 1), "mirrored": (1, -1), "upside down": (-1, 1), "turned round": (-1, -1)}
PEER_FPS = 30


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("data", type=EXISTING)
def eggs(model: Path, data: Path) -> None:
    """Count DATA/belt/eggs each way round, and match each row to an egg by its time and its lane."""
    with (data / "belt/eggs/truth.csv").open(newline="") as file:
        crossings = np.array([(row["frame"], row["y_px"]) for row in csv.DictReader(file)], float)
    for name, (down, along) in TURNS.items():
        with workshop(model) as station_file:
            fps, height = turn(data / "belt/eggs/clip.mp4", station_file.with_name("belt.mp4"), down, along)
            direction = "right" if along > 0 else "left"
            belt = DrawnBelt(0, 100, lanes=EGG_LANES, direction=direction, mm_per_px=0.65)
            station_file.write_text(station_text(belt, ()))
            trial = run_for_real(station_file, [])
            with closing(connect(read_station(station_file).records)) as records:
                rows = np.array(records.execute("SELECT time, lane FROM fruit").fetchall())
        lanes = (crossings[:, 1] if down > 0 else height - crossings[:, 1]) / height * EGG_LANES + 0.5
        matched = most_matched(np.column_stack([crossings[:, 0] / fps, lanes]), rows)
        others = f"{len(rows) - matched} other rows"
        click.echo(f"{name}: {matched} of {len(crossings)} eggs, and {others}, in {trial.megabytes:.0f} MB")


@main.command()
@click.argument("data", type=EXISTING)
@click.argument("folder", type=click.Path(path_type=Path))
def film(data: Path, folder: Path) -> None:
    """Fill FOLDER with photos/ of three varieties and clips/ of each surface, to train from."""
    (folder / "photos").mkdir(parents=True)
    (folder / "clips").mkdir()
    for name in TAUGHT:
        (folder / "photos" / name).symlink_to((data / "apples/train" / name).resolve())
    for surface in SURFACES:
        apple_line(data / "apples/train", surface, 10, seconds=3, seed=100).film(
            folder / f"clips/{surface}.mp4"
        )


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("data", type=EXISTING)
@click.option("--peer", type=EXISTING, help="YOLO26n as ONNX, to be timed beside each belt.")
def surfaces(model: Path, data: Path, peer: Path | None) -> None:
    """Sort other views of those apples, in another order, on each surface."""
    for surface, rate in [*((name, 10) for name in SURFACES), *((name, 20) for name in CARRIERS)]:
        with workshop(model) as station_file:
            belt = apple_line(data / "apples/test", surface, rate, seconds=10, seed=1)
            station_file.write_text(station_text(belt, (400, 520, 640), pulse_ms=400 / rate))
            click.echo(f"{surface}, {rate} a second: {sort(belt, station_file)}")
        if peer:
            click.echo(f"  the peer at {PEER_FPS} frames a second: {core_share(peer):.0%} of a core")


def apple_line(photos: Path, surface: Surface, rate: int, seconds: int, seed: int) -> DrawnBelt:
    kinds = {name: photographed(photos / name).random for name in TAUGHT}
    belt = DrawnBelt(rate * seconds, 55 * rate, 55, seed, kinds, diameters_mm=(35, 40), wander=0.06)
    camera = {"size_px": (640, 480), "mm_per_px": 0.5, "fps": 60, "grain": 1.5}
    return replace(belt, surface=surface, first_at=-2, swing=0.1, shadow=0.25, run_on_mm=600, **camera)


def turn(clip: Path, copy: Path, down: int, along: int) -> tuple[float, int]:
    """Returns the frames a second and the picture's height."""
    video = None
    for fps, picture in read_video(clip):
        bgr = np.ascontiguousarray(picture()[::down, ::along, ::-1])
        video = video or cv2.VideoWriter(str(copy), cv2.VideoWriter.fourcc(*"mp4v"), fps, bgr.shape[1::-1])
        video.write(bgr)
    video.release()
    return fps, len(bgr)


def most_matched(true: np.ndarray, rows: np.ndarray) -> int:
    """Each is a time and a lane. Rows are written a while after the crossing, so each delay is tried."""

    apart = rows[None] - true[:, None]

    def matched(delay: float) -> int:
        near = (np.abs(apart[..., 0] - delay) < EGG_SLACK_S) & (np.abs(apart[..., 1]) < 1)
        return int(near[linear_sum_assignment(near, maximize=True)].sum())

    return max(map(matched, apart[:3, :, 0].ravel()))


def core_share(peer: Path) -> float:
    """Its inference alone, on one thread."""
    runtime, times = Runtime(peer.read_bytes()), []
    images = np.random.default_rng(0).random(runtime.inputs["images"], np.float32)
    for _ in range(60):
        start = time.process_time()
        runtime.run(images=images)
        times.append(time.process_time() - start)
    return PEER_FPS * statistics.median(times)


if __name__ == "__main__":
    main()
