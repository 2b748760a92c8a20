"""End a belt station at random moments, and see what it leaves behind.

python benchmarks/crashes.py [--times 100]
"""

import csv
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import click

from edge.hardware.boards.simulated import wires
from edge.progress import progress
from edge.records.database import FILE_NAME, connect
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import draw_photos
from edge.simulation.station import station_text
from edge.station.config import Station, read_station
from export.jobs.train import train

# The station, with a signal that raises an exception wherever it happens to be.
STATION = """
import signal
signal.signal(signal.SIGUSR1, lambda *_: 1 / 0)
from edge.cli import main
main()
"""
ENDINGS = {
    "SIGTERM": (os.killpg, signal.SIGTERM),
    "exception": (os.kill, signal.SIGUSR1),
    "SIGKILL, the station": (os.kill, signal.SIGKILL),
    "SIGKILL, every process": (os.killpg, signal.SIGKILL),
}
COLUMNS = ("runs", "pulses", "on when ended", "on afterwards", "on after safe", "unrecorded", "damaged")


def build(folder: Path) -> Station:
    """Long pulses, so that a gate is usually open, and one of the gates on an active-low relay."""
    belt = DrawnBelt(60, speed_mm_s=800, first_at=-0.3)
    belt.film(folder / "belt.mp4")
    draw_photos(folder / "photos", per_class=16)
    train(folder / "photos", folder / "model.onnx", "handcrafted")
    text = station_text(belt, pulse_ms=80).replace('"high"', '"low"', 1)
    (folder / "station.toml").write_text(f'{text}\n[running]\npin = 26\nactive = "high"\n')
    return read_station(folder / "station.toml")


def energised(station: Station) -> set[int]:
    levels = wires(station.records)
    return {output.pin for output in station.wiring.outputs if levels[output.pin] == output.active_high}


def make_safe(station: Station) -> None:
    subprocess.run([sys.executable, "-m", "edge", "safe", station.file], check=True, capture_output=True)


def gates_on_record(station: Station, after_id: int) -> tuple[Counter[int], int, bool]:
    """How many new fruit each gate may have taken, the last id, and whether the file is sound."""
    if not (station.records / FILE_NAME).exists():
        return Counter(), 0, True
    with closing(connect(station.records)) as database:
        gated = "SELECT gate FROM fruit WHERE id > ? AND outcome IN ('fired', 'due')"
        return (
            Counter(pin for (pin,) in database.execute(gated, [after_id])),
            database.execute("SELECT coalesce(max(id), 0) FROM fruit").fetchone()[0],
            database.execute("PRAGMA integrity_check").fetchall() == [("ok",)],
        )


def crash(station: Station, ending: str, rng: random.Random) -> Counter[str]:
    log, gates = station.file.with_name("pins.csv"), {gate.pin for gate in station.gates}
    log.write_text("")
    last_id = gates_on_record(station, 0)[1]
    command = [sys.executable, "-c", STATION, "run", station.file, "--pin-log", log]
    with subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        if rng.random() > 0.15:  # the rest are ended as they start up
            while not energised(station) & gates:
                if process.poll() is not None:
                    raise click.ClickException(f"the station failed: {process.communicate()[0].decode()}")
                time.sleep(0.01)
        time.sleep(rng.uniform(0.1, 1.5))
        on_when_ended = energised(station) & gates
        send, number = ENDINGS[ending]
        with suppress(ProcessLookupError):
            send(process.pid, number)
        process.communicate()  # returns once every process of the station has gone

    on_afterwards = energised(station)
    if number == signal.SIGKILL:
        make_safe(station)
    with log.open() as file:
        changes = [(int(row["pin"]), float(row["level"])) for row in csv.DictReader(file)]
    pulses = Counter(pin for pin, level in changes if level and pin in gates)
    recorded, _, sound = gates_on_record(station, last_id)
    damaged = not sound or any(station.records.glob("damaged-*"))
    states = map(bool, (on_when_ended, on_afterwards, energised(station)))
    figures = 1, pulses.total(), *states, (pulses - recorded).total(), damaged
    return Counter(dict(zip(COLUMNS, figures, strict=True)))


@click.command(help=__doc__)
@click.option("--times", default=100)
@click.option("--seed", default=0)
def main(times: int, seed: int) -> None:
    rng, totals = random.Random(seed), {ending: Counter[str]() for ending in ENDINGS}
    with tempfile.TemporaryDirectory() as folder:
        station = build(Path(folder))
        make_safe(station)  # as the board's boot settings do
        for index in progress(range(times), "Ending stations", times):
            ending = list(ENDINGS)[index % len(ENDINGS)]
            totals[ending] += crash(station, ending, rng)

    print(f"{'':24}", *COLUMNS, sep="  ")
    for ending, figures in totals.items():
        print(f"{ending:24}", *(f"{figures[name]:{len(name)}}" for name in COLUMNS), sep="  ")
    if any(figures[name] for figures in totals.values() for name in COLUMNS[-3:]):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
