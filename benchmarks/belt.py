"""How well a station sorts a belt. docs/belt.md has the commands and their figures."""

import csv
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from belt_trial import Trial, judge, pin_log_of, read_truth, run_for_real, workshop

from edge.hardware.clock import SteppedClock
from edge.model.grader import Grader
from edge.records.database import connect
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import DrawnFruit, PhotographedFruit, draw_photos
from edge.simulation.scoring import pulses_due
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from export.jobs.train import train

EXISTING = click.Path(exists=True, path_type=Path)
SCRATCH = tempfile.TemporaryDirectory()
TAUGHT = "granny-smith-1", "golden-2", "red-delicious-1"
STRANGE_SKINS = (110, 50, 140), (235, 120, 20), (130, 100, 70), (60, 170, 170)
BERRIES = DrawnBelt(
    count=600,
    speed_mm_s=360,
    pitch_mm=36,
    lanes=3,
    diameters_mm=(16, 20),
    touching=0.15,
    slip=0.04,
    swing=0.1,
    shadow=0.25,
    size_px=(640, 240),
    mm_per_px=0.5,
    fps=60,
    exposure_s=0.004,
    grain=2,
    run_on_mm=350,
)

seed_option = click.option("--seed", default=0, show_default=True)
stepped_option = click.option(
    "--stepped", is_flag=True, help="On a simulated clock, where looking takes no time."
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("folders", nargs=-1, required=True, type=EXISTING)
def clip(model: Path, folders: tuple[Path, ...]) -> None:
    """Sort filmed clips. Each folder holds clip.mp4, station.toml and truth.csv."""
    for folder in folders:
        with workshop(model) as station_file:
            shutil.copyfile(folder / "station.toml", station_file)
            station_file.with_name("clip.mp4").symlink_to((folder / "clip.mp4").resolve())
            click.echo(f"{folder}: {run_for_real(station_file, read_truth(folder / 'truth.csv'))}")


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("data", type=EXISTING)
@click.option("--rate", "rates", multiple=True, default=[30], show_default=True, help="Fruit a second.")
@click.option("--seconds", default=15, show_default=True)
@click.option("--near-misses", is_flag=True, help="The strangers are tomatoes, which look much like apples.")
@seed_option
@stepped_option
def apples(
    model: Path, data: Path, rates: tuple[int, ...], seconds: int, near_misses: bool, seed: int, stepped: bool
) -> None:
    """Film DATA/apples/test in one lane among strangers, and sort it with a MODEL of DATA/apples/train."""
    for rate in rates:
        with workshop(model) as station_file:
            belt = apple_belt(data, rate, seconds, seed, near_misses)
            station_file.write_text(station_text(belt, (500, 620, 740, 860), pulse_ms=400 / rate))
            click.echo(f"{rate} a second: {sort(belt, station_file, stepped)}")
            grades = column(station_file, "iif(status = 'ok', label, status)")
            if len(grades) == belt.count:
                pairs = zip((fruit.label for fruit in belt.passengers), grades, strict=True)
                click.echo(f"  misgraded: {dict(Counter(f'{a} as {b}' for a, b in pairs if a != b))}")


@main.command()
@click.option("--model", type=EXISTING, help="Of drawn fruit. Left out, one is trained.")
@seed_option
@stepped_option
def berries(model: Path | None, seed: int, stepped: bool) -> None:
    """Sort drawn 18 mm berries in three lanes, 30 a second, with blur, slip and touching."""
    with workshop(model or drawn_fruit_model()) as station_file:
        belt = replace(BERRIES, seed=seed)
        station_file.write_text(station_text(belt, (250, 320, 390), pulse_ms=20))
        click.echo(f"berries: {sort(belt, station_file, stepped)}")
        measured = column(station_file, "diameter_mm")
        true_mm = np.mean([berry.diameter_mm for berry in belt.passengers])
        click.echo(f"  mean diameter {np.mean(measured):.1f} mm, truly {true_mm:.1f}")


@main.command()
@click.option("--model", type=EXISTING, help="Of drawn fruit. Left out, one is trained.")
def overload(model: Path | None) -> None:
    """Sort 30 drawn fruit a second on a simulated clock, with ever slower looks."""
    belt = DrawnBelt(150, 1650, 55, diameters_mm=(36, 40), swing=0.1, fps=60, run_on_mm=600)
    with workshop(model or drawn_fruit_model()) as station_file:
        station_file.write_text(station_text(belt, (500, 620, 740), pulse_ms=13))
        station = read_station(station_file)
        for look_ms in 2, 8, 16, 30, 60, 120:
            with slow_looks(look_ms / 1000) as clock:
                run_stepped(station, belt.frames, pin_log_of(station_file), clock)
            click.echo(f"{look_ms} ms a look: {judge(station_file, pulses_due(belt, station.gates))}")


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("data", type=EXISTING)
def real(model: Path, data: Path) -> None:
    """Count what passes in the real conveyor clips of DATA/belt."""
    with (data / "belt" / "truth.csv").open(newline="") as file:
        truth = [(row["clip"], row["direction"].split("-")[-1]) for row in csv.DictReader(file)]
    for name, direction in dict.fromkeys(truth):
        with workshop(model) as station_file:
            station_file.write_text(station_text(DrawnBelt(0, direction=direction), ()))
            station_file.with_name("belt.mp4").symlink_to((data / "belt" / f"{name}.mp4").resolve())
            counted = run_for_real(station_file, []).statuses.total()
            click.echo(f"{name}: counted {counted} of {truth.count((name, direction))}")


def apple_belt(data: Path, rate: int, seconds: int, seed: int, near_misses: bool = False) -> DrawnBelt:
    """A quarter are strangers: real leaves and drawn fruit of other colours, or else real tomatoes."""
    kinds = {name: photographed(data / "apples" / "test" / name).random for name in TAUGHT}
    photos = (
        sorted(data.glob("tomatoes/*/*"))[::4] if near_misses else sorted(data.glob("leaves/test/*/*"))[::25]
    )
    strangers = [each.random for photo in photos if (each := PhotographedFruit.read([photo])).sides]
    if not near_misses:
        strangers += [partial(DrawnFruit.random, skin) for skin in STRANGE_SKINS] * 4
    kinds["unknown"] = lambda rng: strangers[rng.integers(len(strangers))](rng)
    return replace(
        DrawnBelt(rate * seconds, 55 * rate, 55, seed, kinds, diameters_mm=(35, 40), wander=0.06),
        swing=0.1,
        shadow=0.25,
        size_px=(640, 480),
        mm_per_px=0.5,
        fps=60,
        grain=1.5,
        run_on_mm=800,
    )


def column(station_file: Path, expression: str) -> list:
    with closing(connect(read_station(station_file).records)) as records:
        return [value for (value,) in records.execute(f"SELECT {expression} FROM fruit ORDER BY id")]


def photographed(folder: Path) -> PhotographedFruit:
    return PhotographedFruit.read(sorted(folder.iterdir()))


def sort(belt: DrawnBelt, station_file: Path, stepped: bool = False) -> Trial:
    station = read_station(station_file)
    dues = pulses_due(belt, station.gates)
    if stepped:
        run_stepped(station, belt.frames, pin_log_of(station_file))
        return judge(station_file, dues)
    belt.film(station_file.with_name("belt.mp4"))
    return run_for_real(station_file, dues)


@cache
def drawn_fruit_model() -> Path:
    folder = Path(SCRATCH.name)
    draw_photos(folder / "photos")
    train(folder / "photos", folder / "model.onnx")
    return folder / "model.onnx"


@contextmanager
def slow_looks(look_s: float) -> Iterator[SteppedClock]:
    clock, look = SteppedClock(), Grader.look

    def slowly(*arguments: object) -> object:
        clock.sleep_until(clock.now() + look_s)
        return look(*arguments)

    with patch.object(Grader, "look", slowly):
        yield clock


if __name__ == "__main__":
    main()
