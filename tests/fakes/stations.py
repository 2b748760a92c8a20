"""Station files for tests, and ways to watch a station that is running."""

import csv
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from sqlite3 import Row
from unittest.mock import patch

from edge.hardware.clock import Clock, SteppedClock
from edge.records.database import connect
from edge.simulation.stepped import SteppedOutputs
from edge.station.config import read_station
from edge.station.run import run_station

BELT = '[belt]\ndirection = "right"\nmm_per_px = 0.75\nspeed_mm_s = 400\n'


def gate(pin=17, takes='"ripe"', more="pulse_ms = 40"):
    return f'[[gates]]\npin = {pin}\nactive = "high"\ntakes = [{takes}]\ndistance_mm = 400\n{more}\n'


def write_station(folder, model, mode, source, tables=""):
    path = folder / "station.toml"
    path.write_text(
        f'mode = "{mode}"\nboard = "simulated"\nmodel = "{model}"\nrecords = "records"\n'
        f'[camera]\nsource = "{source}"\n[[lights]]\npin = 18\n{BELT if mode == "belt" else ""}{tables}'
    )
    return read_station(path)


def rows(station):
    with closing(connect(station.records)) as database:
        database.row_factory = Row
        return database.execute("SELECT * FROM fruit").fetchall()


def pin_log(station):
    return station.file.with_name("pins.csv")


def changes(station, pin):
    """The times and levels of one output."""
    with pin_log(station).open() as file:
        log = list(csv.DictReader(file))
    return [(float(row["seconds"]), float(row["level"])) for row in log if int(row["pin"]) == pin]


def until(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def replay(station):
    """Its recording, as fast as it will go."""
    clock = SteppedClock()
    run_station(station, pin_log(station), clock=clock, start_outputs=partial(SteppedOutputs, clock))


@contextmanager
def running(station):
    """In real time, on a thread. Gives its future."""
    ending, clock = threading.Event(), Clock()
    signals = patch("edge.station.run.ending_on_signals", lambda: nullcontext(ending.is_set))
    with signals, ThreadPoolExecutor(1) as pool:
        outputs = partial(SteppedOutputs, clock)
        future = pool.submit(run_station, station, pin_log(station), clock=clock, start_outputs=outputs)
        try:
            yield future
        finally:
            ending.set()
            future.result()
